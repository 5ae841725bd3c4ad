"""Answers that reach the server after something else has happened."""

from datetime import timedelta

import pytest
from django.utils import timezone

from annotation.answers.values import keys_to_json
from annotation.codebook.spec import from_spec
from annotation.models import Member, Revision
from annotation.work.outboxes import server_time
from tests.annotation.editor.test_publishing import edit
from tests.annotation.work.screen import stored
from tests.factories import api_client, gold_of, make_member, make_project

pytestmark = pytest.mark.django_db
API = "/api/v1/projects/study/"


@pytest.fixture
def ann():
    project = make_project(codebook=from_spec({"labels": ["A", "B", "C"]}), items=["Text"])
    return make_member(project, "ann")


def post(member, *labels, path="answers", ago=None, **fields):
    if ago is not None:
        fields["given_at"] = server_time() - ago * 1000
    body = {"item": member.project.items.get().pk, "labels": labels, **fields}
    return api_client(member).post(f"{API}{path}/", body)


@pytest.mark.parametrize("arrival", ["ABC", "ACB", "BAC", "BCA", "CAB", "CBA"])
def test_the_answer_given_last_stands_in_any_order_of_arrival(ann, arrival):
    for at, label in enumerate(arrival):
        reply = post(ann, label, ago={"A": 30, "B": 20, "C": 10}[label]).json()
        latest = max(arrival[: at + 1])
        assert reply.get("superseded_by") == (None if label == latest else [latest])
    own = ann.assignments.get()
    assert (stored(ann), gold_of(own.item)) == ({"Text": ["C"]}, ["C"])
    assert own.answers.get().measured_id == own.answers.get().value_id
    history = Revision.objects.order_by("created_at").values_list("answers", flat=True)
    assert [keys_to_json(ann.project.codebook, keys) for keys in history] == [["A"], ["B"], ["C"]]


def test_a_time_in_the_future_gives_an_answer_no_lead(ann):
    post(ann, "A", ago=-3600)
    post(ann, "B")
    assert stored(ann) == {"Text": ["B"]}


def test_answers_can_be_changed_after_the_servers_clock_was_set_back(ann):
    post(ann, "A")
    Revision.objects.update(created_at=timezone.now() + timedelta(hours=1))
    post(ann, "B", ago=1)
    assert stored(ann) == {"Text": ["B"]}


def test_a_skip_never_takes_the_place_of_an_answer(ann):
    post(ann, path="skips", ago=10)
    post(ann, "A", ago=20)
    assert stored(ann) == {"Text": ["A"]}


def test_an_answer_from_before_a_merge_comes_back_when_it_is_undone(ann):
    api_client(ann).post(f"{API}next/")
    edit(ann.project, 2, merged_into=1)
    assert post(ann, "B", version=1).status_code == 201
    assert stored(ann) == {"Text": ["A"]}
    edit(ann.project, 2, merged_into=None)
    assert stored(ann) == {"Text": ["B"]}


def test_an_answer_from_before_a_valence_is_kept_without_one(ann):
    edit(ann.project, 2, valence=True)
    assert post(ann, "B", version=1).status_code == 201
    assert stored(ann) == {"Text": ["B - Unknown"]}


def test_after_a_pause_a_first_answer_is_kept_but_nothing_can_be_changed(ann):
    api_client(ann).post(f"{API}next/")
    Member.objects.update(status=Member.Status.PAUSED)
    assert post(ann, "A").status_code == 201
    for refused in (post(ann, "B"), post(ann, path="my-flags")):
        assert "paused you" in refused.json()["message"]
    assert stored(ann) == {"Text": ["A"]}


@pytest.mark.parametrize("newer", [{"comment": "Newer"}, {"flagged": False}])
def test_a_flag_that_arrives_late_leaves_a_newer_one_alone(ann, newer):
    post(ann, "A")
    flagged = post(ann, path="my-flags", ago=10, **newer).json()["flagged"]
    for older in ({"comment": "Older"}, {"flagged": False}):
        assert post(ann, path="my-flags", ago=20, **older).json() == {"flagged": flagged}
        stands = ann.assignments.values_list("flagged", "item__flagged", "comment").get()
        assert stands == (flagged, flagged, newer.get("comment", ""))
    ann.assignments.update(flag_given_at=timezone.now() + timedelta(hours=1))
    post(ann, path="my-flags", comment="After the clock was set back")
    assert ann.assignments.get().comment == "After the clock was set back"
