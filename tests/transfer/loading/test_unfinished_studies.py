"""The exports of a study load back whole, also where its answers are older than a filter."""

import pytest
from django.core.management import call_command

from annotation.codebook import spec
from annotation.editor.versions import publish
from annotation.formats import ReadOptions, Source
from annotation.models import Answer
from tests.factories import CLIMATE, answer, gold_of, make_member, make_project
from transfer.loading.loads import load_files

pytestmark = pytest.mark.django_db


def copy_through(what, tmp_path):
    copy, file = make_project("copy", codebook=CLIMATE, items=0), tmp_path / "table.csv"
    call_command("export", "study", what=what, output=file)
    call_command("load", "copy", file)
    copy.refresh_from_db()
    return copy


def stored_answers(project):
    found = Answer.objects.filter(assignment__item__project=project).exclude(value=None)
    return sorted(found.values_list("assignment__item__key", "question", "value__key"))


def test_answers_from_before_their_condition(tmp_path):
    always = [{k: v for k, v in one.items() if k != "ask_if"} for one in CLIMATE["questions"]]
    project = make_project(codebook={"questions": always}, items=2)
    ana, item = make_member(project, "ana"), project.items.get(key="1")
    answer(ana, item, relevant=["No"], frames=[], tone=["2"], sources=1)
    load_files(project, [Source("a.csv", b"item,annotator,tone\n2,bo,3\n")], ReadOptions())
    publish(project, spec.from_spec(CLIMATE, project.codebook), by=None)
    assert len(stored_answers(project)) == 5
    assert stored_answers(copy_through("answers", tmp_path)) == stored_answers(project)


def test_gold_whose_filter_has_none_yet(tmp_path):
    project = make_project(codebook=CLIMATE, items=2)
    for text in (b"item,tone\n1,3\n", b"item,relevant\n2,No\n"):
        load_files(project, [Source("a.csv", text)], ReadOptions())
    assert gold_of(copy_through("gold", tmp_path).items.get(key="1"), "tone") == ["3"]
