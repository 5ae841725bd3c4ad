"""An accepted label takes its item out of the queue, is never gold, and gives way to people."""

import csv
import io

import pytest

from annotation.answers.model_labels import count_standing
from annotation.answers.saves import save_answer
from annotation.db.locks import locked
from annotation.db.purge import purge
from annotation.formats import ReadOptions, Source, reader
from annotation.items import blind
from annotation.items.states import count_states
from annotation.models import Item, Project
from annotation.models.answers import ModelLabel
from annotation.work import hands
from classifier.acceptance import curves, steps
from classifier.raters.outside import delete_model, store_predictions
from classifier.training.examples import read_gold
from goldstandard.decisions.outcomes import decide
from goldstandard.decisions.rulings import revert_decisions
from goldstandard.releases.freeze import create_release
from goldstandard.releases.gold_rows import release_rows
from tests.classifier.acceptance.study import accept, answer_sample, checked_project, is_sure
from tests.classifier.corpus import topic_of, topic_project
from tests.factories import answer, api_client, gold_of, make_member, make_project
from transfer.archive.archive_loader import unpack
from transfer.exporting.exports import Choice, Export
from transfer.loading import uploads
from transfer.loading.loads import load_files

pytestmark = pytest.mark.django_db

NEWS = {
    "name": "News",
    "questions": [
        {"name": "relevant", "labels": ["Yes", "No"]},
        {"name": "tone", "ask_if": {"relevant": ["Yes"]}, "labels": ["Good", "Bad"]},
    ],
}


def exported(project, what, **options):
    return b"".join(Export(project, Choice(what, **options), by=None).start())


def rows_of(data):
    return {row["item"]: row for row in csv.DictReader(io.StringIO(data.decode()))}


def keys_in(project, state):
    return set(project.items.filter(state=state).values_list("key", flat=True))


@pytest.mark.also_on_postgresql
def test_accepted_labels_leave_the_queue_are_no_gold_and_can_be_undone():
    project, model = checked_project()
    question, curator = model.asked, make_member(project, "cleo", "curator")
    sample = set(project.items.filter(blind=True).values_list("key", flat=True))
    sure = {item.key for item in project.items.filter(blind=False) if is_sure(item)}
    accept(model)
    assert keys_in(project, "model") == sure
    assert not project.items.filter(state="model", vacancies__gt=0).exists()
    assert keys_in(project, "open") == {i.key for i in project.items.filter(vacancies__gt=0)}
    project.refresh_from_db()
    assert project.model_influenced

    assert len(read_gold(project, question).item_ids) == len(sample)
    assert set(rows_of(exported(project, "gold"))) == sample
    assert {row.item for row in release_rows(create_release(curator, name="one"))} == sample
    counts = api_client(curator).get("/api/v1/projects/study/").json()["counts"]
    assert counts["gold"] == len(sample)

    delete_model(curator, model)
    assert steps.undo(project, question, by=curator) == len(sure)
    assert not keys_in(project, "model")
    assert not project.items.filter(blind=False).exclude(labelled_at=None).exists()
    assert not project.items.filter(blind=False, vacancies=0).exists()


def test_people_overrule_a_model_label():
    project, model = checked_project(per_item=1)
    dora, curator = make_member(project, "dora"), make_member(project, "cleo", "curator")
    held, decided, *_ = (item for item in project.items.filter(blind=False) if is_sure(item))
    with locked(project):
        hands.hold_item(dora, held.pk)
    accept(model)
    wrong = next(topic for topic in ("Sport", "Money") if topic != topic_of(held))
    assert (answer(dora, held, wrong).state, gold_of(held)) == ("single", [wrong])

    decision = decide(curator, item_id=decided.pk, question=model.asked, labels=["Weather"])
    assert gold_of(decided) == ["Weather"]
    gold = read_gold(project, model.asked)
    assert gold.assisted[gold.item_ids.index(decided.pk)]
    with locked(project):
        revert_decisions(project, [decision])
    assert (Item.objects.get(pk=decided.pk).state, gold_of(decided)) == ("model", None)


def test_an_item_that_becomes_blind_goes_to_people():
    project, model = checked_project()
    accept(model)
    with locked(project):
        project.blind_share = 1
        project.save(update_fields=["blind_share"])
        blind.share_changed(project)
    assert not keys_in(project, "model")
    assert not project.items.filter(answer_count=0, vacancies=0).exists()


def test_an_analysis_file_marks_them_and_loads_back_marked():
    project, model = checked_project()
    accept(model)
    data = exported(project, "analysis", predictions=True)
    rows, accepted = rows_of(data), keys_in(project, "model")
    assert {key for key in rows if rows[key]["label_source"] == "model-labelled"} == accepted
    assert all(rows[i.key]["label"] == topic_of(i) for i in project.items.filter(state="model"))
    filled = {rows[key]["label_source"] for key in keys_in(project, "open")}
    assert filled == {"model-labelled (not accepted)"}
    gold = keys_in(project, "agreed")
    assert sum(map(bool, reader.read_rows(Source("a.csv", data)).label.cells())) == len(gold)

    again = load_files(project, [Source("a.csv", data)]).summary
    assert (again["gold"], again["model_labels"]) == (0, 0)
    copy = topic_project(300, gold=0, slug="copy", blind_share=0)
    upload = load_files(copy, [Source("a.csv", data)])
    assert (keys_in(copy, "model"), keys_in(copy, "imported")) == (accepted, gold)
    uploads.remove(upload, by=None, wait=True)
    assert copy.items.filter(state="open").count() == 300


def test_an_archive_keeps_them_and_a_deleted_project_does_not():
    project, model = checked_project(120)
    accept(model, 0.2)
    moved = unpack(io.BytesIO(exported(project, "archive")), name="a.intercoder", slug="moved")
    assert exported(moved, "analysis") == exported(project, "analysis")
    assert moved.acceptances.get().predictor == moved.predictors.get()
    purge(Project.objects.filter(pk=project.pk))
    assert ModelLabel.objects.count() == len(keys_in(moved, "model")) > 0


def truth(item):
    return {"relevant": "Yes", "tone": "Good"} if int(item.key) % 3 else {"relevant": "No"}


@pytest.mark.also_on_postgresql
def test_with_several_questions_an_item_leaves_once_all_are_covered():
    project = make_project(codebook=NEWS, items=240, blind_share=0.5, per_item=1)
    answer_sample(project, truth)
    relevant, tone = project.codebook.questions
    items = list(project.items.all())
    filters, tones = (
        store_predictions(project, question, "LLM", [(i.pk, said(i), 0.9) for i in items])
        for question, said in (
            (relevant, lambda item: relevant.answer([truth(item)["relevant"]])),
            (tone, lambda item: tone.answer(["Good"])),
        )
    )
    assert "waits until that one is settled" in curves.draw_curve(tones).reason
    rest = [item for item in items if not item.blind]
    asked = [item for item in rest if "tone" in truth(item)]
    accept(filters)
    assert keys_in(project, "open") == {item.key for item in asked}
    assert count_states(project, [tone])[tone.id]["open"] == len(asked)

    # Whoever gets the item is asked the filter too, and their answer wins.
    save_answer(
        make_member(project, "dora"), item_id=asked[0].pk, answers={"relevant": ["No"]}, ahead=-1
    )
    assert gold_of(asked[0], "relevant") == ["No"]
    accept(tones, 0.2)
    assert count_standing(project, tone) == len(asked) - 1
    assert not project.items.filter(vacancies__gt=0, blind=False).exists()

    data = exported(project, "analysis")
    row = rows_of(data)[asked[1].key]
    assert (row["tone"], row["tone_source"]) == ("Good", "model-labelled")
    alone = reader.read_rows(Source("a.csv", data), ReadOptions(label="tone"))
    assert sum(map(bool, alone.label.cells())) == len(read_gold(project, tone).item_ids)
    copy = make_project("copy", codebook=NEWS, items=0, blind_share=0)
    load_files(copy, [Source("a.csv", data)])
    assert keys_in(copy, "model") == keys_in(project, "model")

    steps.undo(project, relevant, by=None)
    assert not keys_in(project, "model")
