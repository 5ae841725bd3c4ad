"""Loading passages into a project, and starting one from them."""

import csv as csv_module
import io

import pytest
from django.core.files.uploadedfile import SimpleUploadedFile
from django.core.management import call_command
from django.urls import reverse

from annotation.errors import ChoiceError, InputError
from annotation.jobs.runner import catch_up
from annotation.models import Project
from tests.annotation.formats.files import csv, jsonl
from tests.annotation.formats.test_passages import HEAD, NAMES, ROWS, TEXTS, span, task
from tests.factories import api_client, make_member, make_project, signed_in
from tests.needs import shared
from tests.study import exported, records
from tests.transfer.loading.helpers import everything, gold, load
from transfer.loading.rollback import undo
from transfer.loading.summaries import outcome

pytestmark = pytest.mark.django_db
TONE = {"name": "tone", "labels": ["Warm", "Cold"]}


def study(*questions):
    return make_project(codebook={"questions": list(questions or [NAMES])}, items=0)


def quotes(project, question="names", what="answers"):
    rows = records(exported(project, what, question=question))
    return [(row.get("annotator"), row["quote"], row["label"]) for row in rows]


def test_a_load_is_counted_repeated_replaced_and_undone():
    project = study()
    load(project, TEXTS)
    before = everything(project)
    first = load(project, HEAD + ROWS)
    assert outcome(first.summary).startswith("Loaded 4 answers and 4 passages.")
    assert first.summary["label_counts"][0] == {"name": "Name", "count": 3}
    assert load(project, TEXTS, HEAD + ROWS).summary["answers_known"] == 4
    with pytest.raises(InputError, match=r'row 2: "bob" has already answered .*"Name \(1\)"'):
        load(project, HEAD + "1,bob,0,3,Name")
    second = load(project, HEAD + "1,bob,0,3,Name\n1,bob,14,18,Place", replace=True)
    assert list(gold(project)) == ["1"]
    undo(second, None)
    assert ("bob", "Bo", "Name") in quotes(project)
    undo(first, None)
    assert everything(project) == before


def test_offsets_fit_a_text_that_was_loaded_before():
    project, text = study(), "\ufeff  One 😀\r\ntwo three"
    load(project, jsonl({"item": 1, "text": text}, {"item": 2, "text": " 一二三"}))
    load(project, HEAD + "1,ann,10,13,Name\n2,ann,1,2,Name")
    # This file has the text in another spelling, and its offsets count that one.
    other = {"item": 1, "text": "\ufeff One 😀\ntwo three", "annotator": "bob"}
    load(project, jsonl(other | {"spans": [[12, 17, "Name"]]}))
    assert [words for _, words, _ in quotes(project)] == ["two", "three", "一"]
    with pytest.raises(InputError, match=r"row 2: .* past the end"):
        load(project, HEAD + "1,cy,14,20,Name")
    load(project, jsonl({"text": text}))
    assert project.items.count() == 2


def test_offsets_count_a_text_file_as_it_is():
    project = study()
    speech = csv("\ufeff Ada met\r\nBo in Rome.\r\n", "speech.txt")
    load(project, speech, HEAD + "speech:1,ann,10,12,Name", split="none")
    assert quotes(project) == [("ann", "Bo", "Name")]


def test_passages_load_beside_other_questions():
    project = study(TONE, NAMES | {"ask_if": {"tone": ["Warm"]}})
    both = "item,annotator,start,end,label,tone\n1,ann,0,3,Name,Warm\n1,ann,8,10,Name,Warm\n"
    load(project, TEXTS, both + "2,ann,,,,Cold")
    by_row = "item,annotator,question,start,end,label\n1,bob,tone,,,Warm\n1,bob,names,,,"
    load(project, by_row)
    assert quotes(project) == [("ann", "Ada", "Name"), ("ann", "Bo", "Name"), ("bob", "", "")]
    assert gold(project, "tone") == {"1": "Warm", "2": "Cold"}
    with pytest.raises(InputError, match="asked only if"):
        load(project, HEAD + "2,ann,0,6,Name")


def test_a_tools_spans_and_choices_find_their_questions():
    project = study(TONE, NAMES)
    choice = {"from_name": "sentiment", "value": {"choices": ["Warm"]}}
    export = task([span(5, 8, "Ada"), choice], [choice])
    load(project, export)
    assert quotes(project) == [("1", "Ada", "Name"), ("2", "", "")]
    assert gold(project, "tone") == {"1": "Warm"}
    plain = make_project("plain", codebook={"labels": ["Warm", "Cold"]}, items=0)
    assert "1 left out as spans" in load(plain, export).summary["notices"][0]
    with pytest.raises(InputError, match='need a question of the kind "passages"'):
        load(plain, TEXTS, HEAD + ROWS)


def test_of_two_questions_the_labels_or_the_user_choose():
    project = study(NAMES, NAMES | {"name": "people", "labels": ["Name", "Role"]})
    load(project, TEXTS, HEAD + ROWS)
    with pytest.raises(ChoiceError, match="which of"):
        load(project, HEAD + "1,ann,0,3,Name")
    load(project, HEAD + "1,ann,8,10,Name", question="people")
    assert (len(quotes(project)), quotes(project, "people")) == (5, [("ann", "Bo", "Name")])


def test_the_page_previews_and_the_api_takes_rows():
    project = study()
    admin = make_member(project, "ada", "admin")
    files = [SimpleUploadedFile(one.name, one.data) for one in (TEXTS, csv(HEAD + ROWS))]
    reply = api_client(admin).post(
        "/api/v1/projects/study/loads/", {"files": files, "preview": True}, format="multipart"
    )
    catch_up(project.jobs.filter(kind="load"))
    page = signed_in(admin).get(reverse("loads:detail", args=["study", reply.data["id"]])).text
    assert "Load 2 items, 4 answers and 4 passages" in page
    assert "Start (found)" in page
    rows = [{"item": 9, "text": " Hi Bo", "annotator": "a", "start": 4, "end": 6, "label": "Name"}]
    reply = api_client(admin).post("/api/v1/projects/study/loads/", {"rows": rows})
    assert reply.data["summary"]["passages"] == 1
    assert quotes(project) == [("a", "Bo", "Name")]


def test_a_real_study_starts_a_project_and_comes_out_as_it_went_in():
    files = [shared("data", "novel-people", name) for name in ("texts.csv", "passages.csv")]
    call_command(
        "start_project", "novels", *map(str, files), stdout=io.StringIO(), stderr=io.StringIO()
    )
    project = Project.objects.get()
    assert not project.codebook.question().overlap
    given = list(csv_module.DictReader(io.StringIO(files[1].read_text())))
    out = [{key: row[key] for key in given[0]} for row in records(exported(project, "answers"))]
    assert sorted(map(str, out)) == sorted(map(str, given))
