import pytest

from annotation.answers.gold import set_by_hand
from annotation.commands import project_named
from annotation.db.locks import locked
from annotation.errors import ConflictError
from annotation.jobs.runner import catch_up
from annotation.work.hands import next_items
from tests.annotation.formats.files import csv
from tests.factories import answer, make_member, make_project
from tests.job_limits import lower_request_limit
from tests.transfer.loading.helpers import everything, load
from transfer.loading import predictions, uploads, writer
from transfer.loading.loads import load_files
from transfer.loading.summaries import outcome

pytestmark = pytest.mark.django_db


@pytest.fixture
def project():
    """Item 1 has an answer, 2 has a decision, and one of the rest is held."""
    project = make_project(items=4, per_item=3)
    ana = make_member(project, "ana")
    make_member(project, "bo")
    answer(ana, project.items.get(key="1"), "Power")
    with locked(project):
        set_by_hand(project, [project.items.get(key="2").pk], {1: ()}, state="decided")
    return project


@pytest.mark.parametrize(
    "file",
    [
        csv("One. Two.", "speech.txt"),
        "item,text,annotator,label\n9,New,cy,Power\n9,New,ana,Power",
        "item,annotator,label\n1,ana,Wealth\n1,cy,Wealth\n2,ana,Power\n3,ana,Power\n4,bo,(skipped)",
        "item,label\n1,Nature\n2,Nature\n3,Nature",
        "item,model,label\n1,llm,Nature",
    ],
)
def test_undoing_puts_everything_back(project, file):
    before = everything(project)
    upload = load(project, file, replace=True)
    assert everything(project) != before or project.predictors.exists()
    uploads.remove(upload, by=None)
    assert everything(project) == before
    assert not project.predictors.exists()
    assert load(project, file, replace=True).summary == upload.summary


def predicted(project):
    return [
        (model.name, model.prediction_count, list(model.predictions.order_by("item").values()))
        for model in project.predictors.order_by("name")
    ]


def test_undoing_predictions_brings_back_those_that_they_replaced(project):
    first = load(project, "item,model,label,confidence\n1,llm,Nature,0.5\n2,llm,Power,")
    before = predicted(project)
    second = load(project, "item,text,model,label\n1,,llm,Wealth\n3,,llm,Wealth\n9,New,llm,Power")
    assert predicted(project)[0][1] == 4
    with pytest.raises(ConflictError, match="cannot be undone"):
        uploads.remove(first, by=None)
    uploads.remove(second, by=None)
    assert predicted(project) == before
    uploads.remove(first, by=None)
    assert predicted(project) == []


def test_predictions_that_are_loaded_twice_are_stored_once(project):
    file = "item,model,label,confidence\n1,llm,Nature,0.3\n2,llm,Power,"
    load(project, file)
    before = predicted(project)
    assert outcome(load(project, file).summary) == (
        "Nothing new to load. Already in the project, so not added again: "
        "2 items and 2 predictions."
    )
    assert predicted(project) == before
    surer = load(project, file.replace("0.3", "0.9")).summary
    assert (surer["predictions"], surer["predictions_known"]) == (1, 1)


def test_undoing_texts_never_takes_a_later_loads_predictions_with_them(project):
    texts = load(project, "item,text\n9,New")
    later = load(project, "item,model,label\n9,llm,Nature")
    load(project, "item,model,label\n1,llm,Nature")
    with pytest.raises(ConflictError, match="cannot be undone"):
        uploads.remove(texts, by=None)
    uploads.remove(later, by=None)
    uploads.remove(texts, by=None)
    assert project.items.count() == 4


def test_a_model_keeps_what_later_loads_gave_it(project):
    first = load(project, "item,model,label\n1,llm,Nature")
    load(project, "item,model,label\n2,llm,Nature")
    uploads.remove(first, by=None)
    assert [row.item.key for row in project.predictors.get().predictions.all()] == ["2"]


def test_a_killed_load_of_predictions_is_taken_back(project, monkeypatch):
    def die(*arguments, **options):
        raise SystemExit

    load(project, "item,model,label\n1,llm,Nature")
    before = predicted(project)
    with monkeypatch.context() as killed, pytest.raises(SystemExit):
        killed.setattr(writer.rollback, "take_back_unfinished", lambda project: None)
        killed.setattr(predictions.outside, "announce", die)
        load(project, "item,model,label\n1,llm,Power\n2,llm,Power")
    assert predicted(project) != before
    project_named(project.slug)
    assert predicted(project) == before


def test_a_worker_that_must_refuse_to_undo_says_why(project, monkeypatch):
    lower_request_limit(monkeypatch, "load")
    upload = load(project, "item,text\n9,New")
    answer(project.members.get(name="bo"), project.items.get(key="9"), "Power")
    uploads.remove(upload, by=None)
    catch_up(project.jobs.filter(kind="load"))
    upload.refresh_from_db()
    assert (upload.status, project.items.count()) == ("loaded", 5)
    assert "cannot be undone" in upload.problem["message"]


def test_an_earlier_load_can_be_undone_and_a_mere_hold_does_not_prevent_it():
    project = make_project(items=0)
    first = load(project, "text\nOne")
    next_items(make_member(project, "ana"))
    load(project, "text\nTwo")
    uploads.remove(first, by=None)
    assert [item.text for item in project.items] == ["Two"]
    assert project.item_count == 1


@pytest.mark.parametrize("work", ["answer", "decision", "later load"])
@pytest.mark.parametrize(
    ("file", "key"), [("item,text\n9,New", "9"), ("item,coder,label\n3,cy,", "3")]
)
def test_a_load_that_has_been_worked_on_stays(project, file, key, work):
    upload = load(project, file)
    item = project.items.get(key=key)
    if work == "answer":
        answer(project.members.get(name="bo"), item, "Power")
    elif work == "decision":
        with locked(project):
            set_by_hand(project, [item.pk], {1: ()}, state="decided")
    else:
        load(project, f"item,label\n{key},Power")
    before = everything(project)
    with pytest.raises(ConflictError, match="cannot be undone"):
        uploads.remove(upload, by=None)
    assert everything(project) == before


def test_a_big_load_is_undone_by_a_worker():
    project = make_project(items=0)
    upload = load(project, "text\n" + "".join(f"Text {n}\n" for n in range(2_500)))
    uploads.remove(upload, by=None)
    assert (upload.status, project.items.count()) == ("undoing", 2_500)
    catch_up(project.jobs.filter(kind="load"))
    upload.refresh_from_db()
    assert (upload.status, project.items.count()) == ("undone", 0)


@pytest.mark.parametrize("noticed_by", ["command", "worker"])
def test_what_a_killed_load_left_is_taken_back_without_another_load(
    project, monkeypatch, noticed_by
):
    def die(step, share):
        raise SystemExit

    before = everything(project)
    with monkeypatch.context() as killed, pytest.raises(SystemExit):
        killed.setattr(writer.rollback, "take_back_unfinished", lambda project: None)
        load_files(project, [csv("item,annotator,label\n3,cy,Power")], progress=die)
    assert everything(project) != before
    if noticed_by == "command":
        project_named(project.slug)
    else:
        catch_up(project.jobs.filter(kind="watch_load"))
    assert everything(project) == before
