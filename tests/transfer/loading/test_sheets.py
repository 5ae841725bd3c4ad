"""Researchers' sheets, loaded into a project."""

import pytest

from annotation.errors import InputError
from annotation.models import Assignment
from tests.annotation.formats.files import csv
from tests.factories import make_project
from tests.transfer.loading.helpers import gold, load

pytestmark = pytest.mark.django_db
ANA = csv("id,text,label\n1,One,Power\n2,Two,Wealth", "ana.csv")
BO = csv("id,text,label\n2,Two,Nature\n1,One,Power", "bo.csv")


@pytest.fixture
def project():
    return make_project(items=0)


def answered():
    return sorted(Assignment.objects.values_list("item__key", "member__name"))


@pytest.mark.parametrize("together", [True, False])
def test_a_file_for_each_annotator_holds_their_answers(project, together):
    if together:
        load(project, ANA, BO)
    else:
        load(project, ANA, annotator_name="ana")
        load(project, BO, annotator_name="bo")
    assert answered() == [("1", "ana"), ("1", "bo"), ("2", "ana"), ("2", "bo")]


def test_a_second_file_never_replaces_loaded_gold_unasked(project):
    load(project, ANA)
    with pytest.raises(InputError, match=r"--annotator-name.*--replace"):
        load(project, BO)
    assert gold(project) == {"1": "Power", "2": "Wealth"}
    load(project, BO, replace=True)
    assert gold(project) == {"1": "Power", "2": "Nature"}


def test_files_of_different_items_are_gold(project):
    load(project, ANA, csv("id,text,label\n3,Three,Nature", "test.csv"))
    assert (len(gold(project)), answered()) == (3, [])


@pytest.mark.parametrize("header", ["text,coder1,coder2,label", "text,Ana,Bo,Final decision"])
def test_answers_and_a_final_decision_load_together_without_empty_texts(project, header):
    rows = "One,Power,Wealth,Wealth\n,Power,Power,Power\nTwo,Power,Nature,"
    summary = load(project, f"{header}\n{rows}").summary
    assert (summary["items"], summary["answers"]) == (2, 4)
    assert list(gold(project).values()) == ["Wealth"]
    assert any("1 item skipped for an empty text" in notice for notice in summary["notices"])


def test_counts_of_votes_are_not_loaded_as_gold(project):
    rows = "".join(f"T {n},{n % 4},{3 - n % 4}\n" for n in range(8))
    with pytest.raises(InputError, match="counts of votes"):
        load(project, f"text,Power,Wealth\n{rows}")
