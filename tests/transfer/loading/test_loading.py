import datetime
import threading

import pytest
from django.db import connection

from annotation.answers.gold import set_by_hand
from annotation.answers.saves import save_answer
from annotation.codebook import question_spec
from annotation.db.locks import locked
from annotation.errors import InputError
from annotation.formats import Source
from annotation.models import Answer, Assignment, Revision
from annotation.work.hands import next_items
from tests.annotation.formats.files import csv, jsonl
from tests.factories import answer, make_member, make_project
from tests.needs import shared
from tests.study import command_line
from tests.transfer.loading.helpers import everything, gold, load
from transfer.loading.loads import load_files
from transfer.loading.summaries import outcome

pytestmark = pytest.mark.django_db
ANSWERS = (
    "item,text,annotator,label\n1,A,ana,Power\n1,A,bo,Power\n2,B,ana,Power\n2,B,bo,\n3,C,bo,Nature"
)


@pytest.fixture
def project():
    return make_project(items=0)


def test_items_keep_their_ids_order_dates_and_other_columns(project):
    load(project, 'id,text,doc,date,outlet\n007,"=1+1\nمرحبا 😀",d,31 Jan 2024,Post\n8,Two,d,,')
    assert list(
        project.items.order_by("id").values_list("key", "text", "position", "date", "metadata")
    ) == [
        ("007", "=1+1\nمرحبا 😀", 0, datetime.date(2024, 1, 31), {"outlet": "Post"}),
        ("8", "Two", 1, None, None),
    ]


def test_answers_fill_places_settle_items_and_leave_the_blind_sample(project):
    ana = make_member(project, "Ana")
    load(project, ANSWERS)
    assert list(project.items.order_by("key").values_list("state", "vacancies", "blind")) == [
        ("agreed", 0, False),
        ("disputed", 0, False),
        ("open", 1, False),
    ]
    members = project.members.order_by("name").values_list("name", "user", "answered")
    assert list(members) == [("Ana", ana.user_id, 2), ("bo", None, 3)]
    assert Assignment.objects.filter(imported=True).count() == Revision.objects.count() == 5


@pytest.mark.parametrize(
    "file",
    [
        ANSWERS,
        "text\nSame\nSame\nOther",
        "text,label\nA,Power",
        "text,coder1,coder2\nA,Power,Nature",
        csv("One. Two. One.", "speech.txt"),
    ],
)
def test_the_same_file_twice_adds_nothing_and_says_so(project, file):
    load(project, file)
    before = everything(project)
    assert "Nothing new to load. Already in the project" in outcome(load(project, file).summary)
    assert everything(project) == before


def test_an_unknown_label_far_down_stores_nothing_and_is_named(project):
    rows = "".join(f"{n},Text {n},ana,Power\n" for n in range(8_998))
    before = everything(project)
    with pytest.raises(InputError, match=r'row 9000: "Welth" is not a label.*closest is "Wealth"'):
        load(project, "text\nFine", f"item,text,annotator,label\n{rows}x,Last,ana,Welth")
    assert everything(project) == before
    assert not project.uploads.exists()


@pytest.mark.parametrize(
    ("file", "message"),
    [
        ("item,text\n1,Changed", "already loaded with another text"),
        ("item,text\n5,A\n5,B", "row 3: .* two texts, here and in row 2"),
        ("item,text\n5,", "row 2: the text is empty"),
        ("item,label\n9,Power", '"9" is not in the project'),
        ("a,b\nx,y", "no text column"),
        ("item,annotator,label\n1,ana,Wealth", '"ana" has already answered this item "Power"'),
        ("item,annotator,label\n1,,Wealth\n2,cy,Power", "does not say whose"),
        (f"item,text\n{'x' * 300},A", "limit of 255 characters"),
        ("item,model,label,confidence\n1,llm,Power,7", "not a number from 0 to 1"),
    ],
)
def test_a_clash_is_refused_and_stores_nothing(project, file, message):
    load(project, ANSWERS)
    before = everything(project)
    with pytest.raises(InputError, match=message):
        load(project, file)
    assert everything(project) == before


def test_labels_join_texts_of_the_same_load_by_id_or_of_an_earlier_one_by_text(project):
    load(project, "item,label\nb,Power", "item,text\na,One\nb,Two")
    load(project, "text,label\nOne,Nature")
    assert gold(project) == {"a": "Nature", "b": "Power"}
    assert project.item_count == 2


def test_an_id_with_two_targets_needs_the_target_to_be_joined(project):
    load(project, "id,text,target\n1,A buys B,A\n1,A buys B,B\n2,C falls,C")
    load(project, "id,label\n2,Power", "id,target,label\n1,B,Wealth")
    assert set(project.golds.values_list("item__target", flat=True)) == {"B", "C"}
    with pytest.raises(InputError, match="several targets"):
        load(project, "id,label\n1,Power")


def test_gold_replaces_a_curators_decision_only_when_told_to(project):
    load(project, "item,text\n1,A\n2,B")
    with locked(project):
        set_by_hand(project, [project.items.get(key="1").pk], {1: ()}, state="decided")
    file = "item,label\n1,Power\n2,Power"
    assert "Kept 1 curator's decision" in outcome(load(project, file).summary)
    assert gold(project) == {"1": "(none)", "2": "Power"}
    load(project, file, replace=True)
    assert gold(project) == {"1": "Power", "2": "Power"}


def test_a_replaced_answer_keeps_its_history_and_what_reliability_counts():
    project = make_project(items=1)
    answer(make_member(project, "ana"), project.items.get(), "Power")
    first = Answer.objects.get().value_id
    load(project, "item,annotator,label\n1,ana,Wealth", replace=True)
    stored = Answer.objects.get()
    assert stored.measured_id == first != stored.value_id
    assert stored.assignment.revisions.count() == 2


def test_blind_assisted_and_independent_label_are_kept(project):
    header = "item,text,annotator,label,blind,assisted,independent_label\n"
    load(project, header + "1,A,ana,Power,1,0,Wealth\n2,B,ana,Power,0,1,\n3,C,ana,Power,0,0,")
    revised, assisted, exposed = Answer.objects.order_by("assignment__item__key")
    assert [one.assignment.item.blind for one in (revised, assisted, exposed)] == [
        True,
        False,
        False,
    ]
    assert revised.measured_id not in (None, revised.value_id)
    assert (assisted.assignment.assisted, assisted.measured_id) == (True, assisted.value_id)
    assert exposed.measured_id is None
    assert not Assignment.objects.filter(imported=True).exists()


def test_a_skip_is_stored_as_a_skip(project):
    line = {"text": "A", "_input_hash": 1, "accept": [], "_annotator_id": "ana", "answer": "ignore"}
    load(project, jsonl(line, line | {"_annotator_id": "bo", "answer": "accept"}))
    statuses = dict(Assignment.objects.values_list("member__name", "status"))
    assert statuses == {"ana": "skipped", "bo": "answered"}


def test_predictions_are_an_outside_models_and_never_gold(project):
    load(project, "item,text,model,label,confidence\n1,A,llm,Power,85%")
    assert project.predictors.get(name="llm").predictions.get().confidence == 0.85
    assert gold(project) == {}


def test_an_interrupted_load_leaves_nothing(project):
    load(project, ANSWERS)
    before = everything(project)

    def interrupt(step, share):
        if step == "Storing labels":
            raise KeyboardInterrupt

    file = csv("item,text,document,annotator,label\n3,C,,cy,Power\n4,D,doc,cy,Power")
    with pytest.raises(KeyboardInterrupt):
        load_files(project, [file], progress=interrupt)
    assert everything(project) == before


@pytest.mark.django_db(transaction=True)
def test_people_annotate_between_batches_and_see_none_of_the_load():
    project = make_project(items=5, per_item=1)
    ana, served = make_member(project, "ana"), []

    def annotate():
        item = next_items(ana)[0]["item"]
        served.append((item["text"][:4], save_answer(ana, item_id=item["id"], labels=[]).stored))
        connection.close()

    def between_batches(step, share):
        thread = threading.Thread(target=annotate)
        thread.start()
        thread.join(20)

    file = csv("text\n" + "".join(f"New {n}\n" for n in range(9_000)))
    load_files(project, [file], progress=between_batches)
    assert served == [("This", True)] * 4
    assert project.items.count() == 9_005


def test_real_headlines_load_as_texts_or_as_gold_according_to_the_codebook():
    lines = shared("data", "sentfin", "headline-target.csv").read_bytes().splitlines()[:501]
    source = Source("headlines.csv", b"\n".join(lines))
    summary = load(make_project("a", codebook="headlines", items=0), source).summary
    assert (summary["items"], summary["gold"]) == (500, 0)
    assert "valence" in summary["notices"][0]
    valences = question_spec.from_names(["positive", "neutral", "negative"])
    assert load(make_project("b", codebook=valences, items=0), source).summary["gold"] == 500


@pytest.mark.django_db(transaction=True)
def test_the_commands_load_refuse_and_undo(tmp_path, capsys):
    (tmp_path / "a.csv").write_text(ANSWERS)
    command_line(capsys, "create_project", "study", "--codebook", "values")
    loaded = command_line(capsys, "load", "study", tmp_path / "a.csv")
    assert loaded[:2] == (0, "Loaded 3 items and 5 answers.\n")
    status, _, said = command_line(capsys, "load", "study", tmp_path / "b.csv")
    assert (status, said.count("\n")) == (1, 1)
    status, printed, _ = command_line(capsys, "undo_load", "study")
    assert status == 0 and "a.csv" in printed


def test_whoever_uploads_gold_is_not_served_its_blind_items():
    project = make_project(items=0)
    admin = make_member(project, "lee", "admin")
    load_files(project, [csv("item,text,label\n1,One,Power\n2,Two,")], by=admin)
    assert [served["item"]["key"] for served in next_items(admin, ahead=5)] == ["2"]
    assert len(next_items(make_member(project, "ana"), ahead=5)) == 2


def test_an_answer_whose_basis_says_that_it_does_not_count_is_not_measured():
    project = make_project(items=1)
    header = "item,annotator,label,blind,assisted,independent_label,basis,steered"
    load(project, f"{header}\n1,ana,Power,0,0,Power,exposed,0\n1,bo,Power,0,0,Power,unassisted,0")
    measured = Assignment.objects.filter(answers__measured__isnull=False)
    assert [one.member.name for one in measured] == ["bo"]
