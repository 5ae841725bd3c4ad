"""Questions that are named like a table's own columns, and a lone question that has a name."""

import pytest
from django.core.management import call_command

from annotation.answers.saves import save_answer
from annotation.formats import ReadOptions, Source
from tests.factories import CLIMATE, gold_of, make_member, make_project
from transfer.loading.loads import load_files

pytestmark = pytest.mark.django_db


def asking(*names):
    return {"questions": [{"name": name, "labels": ["A", "B"]} for name in names]}


def load(project, text):
    load_files(project, [Source("a.csv", text.encode())], ReadOptions())
    project.refresh_from_db()


def test_exports_load_back_whatever_the_questions_are_called(tmp_path):
    names = ["text", "label", "item", "annotator", "question", "model", "target", "blind"]
    project = make_project(codebook=asking(*names), items=1)
    for person in ("ana", "bo"):
        member, item = make_member(project, person), project.items.get()
        save_answer(member, item_id=item.pk, answers=dict.fromkeys(names, "A"))
    for what in ("answers", "gold"):
        copy, file = make_project(what, codebook=asking(*names), items=0), tmp_path / "table.csv"
        call_command("export", "study", what=what, output=file)
        call_command("load", what, file)
        copy.refresh_from_db()
        assert [gold_of(copy.items.get(), name) for name in names] == [["A"]] * len(names)


def test_a_column_of_a_questions_labels_is_that_questions():
    project = make_project(codebook=asking("hateful", "target", "model"), items=1)
    load(project, "item,annotator,hateful,target,model\n1,ana,A,B,A\n1,bo,A,B,A\n")
    item = project.items.get()
    assert (gold_of(item, "target"), gold_of(item, "model"), item.target) == (["B"], ["A"], "")
    load(project, "item,text,target\n2,Shares fall.,Acme\n")
    assert project.items.get(key="2").target == "Acme"


def test_the_column_that_names_a_lone_question_is_no_metadata():
    project = make_project(codebook=asking("topic"), items=1)
    load(project, "item,annotator,question,label\n1,ana,topic,A\n1,bo,topic,A\n")
    item = project.items.get()
    assert gold_of(item) == ["A"]
    assert not item.metadata


@pytest.mark.parametrize("note", ["(cannot tell)", "One line\r\nand another"])
def test_an_exported_note_loads_as_the_same_note(note, tmp_path, capsys):
    project, file = make_project(codebook=CLIMATE, items=1), tmp_path / "table.csv"
    answers = {"relevant": ["No"], "sources": 0, "note": note}
    save_answer(make_member(project, "ana"), item_id=project.items.get().pk, answers=answers)
    call_command("export", "study", what="answers", output=file)
    call_command("load", "study", file)
    assert capsys.readouterr().out.startswith("Nothing new to load.")
