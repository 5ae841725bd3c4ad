"""Where pilots meet the blind sample, estimates, serving, crowds and people set aside."""

import pytest

from annotation.answers.saves import save_answer
from annotation.crowd.admission import NoRoomError, check_room
from annotation.errors import InputError
from annotation.guide.study import Study
from annotation.items.additions import NewItem, add_items
from annotation.jobs.runner import catch_up
from annotation.projects.project_settings import change_settings
from annotation.rounds.meetings import begin_meeting
from annotation.rounds.pilots import end_pilot
from annotation.team.loaded_names import absorb
from annotation.team.members import change_member
from annotation.work.hands import next_items
from annotation.work.own_work import set_flag
from classifier.models import ModelOptions
from classifier.prevalence import report_figures
from classifier.raters.versions import change_options
from goldstandard.decisions.outcomes import decide
from reliability.project.figures import project_report
from reliability.rounds.disagreements import list_topics
from tests.annotation.crowd.people import make_crowd
from tests.annotation.rounds.teams import TOPICS, begin, drawn, make_team, run_pilot, work
from tests.factories import CLIMATE, answer, api_client, make_member, make_project
from tests.study import exported
from tests.transfer.loading.helpers import load
from tests.trust import projects
from transfer.loading.rollback import undo

pytestmark = pytest.mark.django_db


def discuss(round, *people):
    end_pilot(round, by=None)
    begin_meeting(round, people, by=None)


def texts(start, count):
    return [NewItem(str(n), f"A text, number {n}.") for n in range(start, start + count)]


@pytest.mark.parametrize("is_first", [True, False])
def test_the_other_loads_speak_for_one_that_a_pilot_used_up(is_first):
    project, _, ada, ben = make_team(texts(0, 20 if is_first else 60), blind_share=0.5)
    catch_up(project.jobs.filter(kind="note_items"))
    if not is_first:
        work(ada, lambda item: ["Sport"])
        add_items(project, texts(100, 20))
        catch_up(project.jobs.filter(kind="note_items"))
    discuss(run_pilot(project, ada, ben, items=20), ada, ben)
    if is_first:
        add_items(project, texts(100, 60))
        catch_up(project.jobs.filter(kind="note_items"))
        work(ada, lambda item: ["Sport"])
    project.refresh_from_db()
    assert report_figures(project, project.codebook.question())["Sport"]["value"] == 1
    model = projects.predict(project, label=lambda item: "Health")
    assert projects.exported(project, model=model.name).corrected.mean() == pytest.approx(1)


def test_corrected_labels_allow_for_the_blind_items_that_a_pilot_took():
    project, _, ada, ben = make_team(texts(0, 40))
    discuss(run_pilot(project, ada, ben, items=20), ada, ben)
    work(ada, lambda item: ["Sport"])
    projects.predict(project, label=lambda item: "Health")
    data = projects.exported(project)
    assert (data.checked.sum(), data.corrected.mean()) == (20, pytest.approx(1))


def test_an_item_that_everyone_skipped_is_discussed_too():
    project, _, ada, ben = make_team(6)
    round = begin(project, items=2)
    for member in (ada, ben):
        save_answer(member, item_id=next_items(member)[0]["item"]["id"])
        work(member, pilot_only=True)
    discuss(round, ada, ben)
    work(ada), work(ben)
    assert project_report(project)["paired_items"] == 4


def test_a_pilots_export_and_item_lists_leave_out_who_its_report_leaves_out():
    project, admin, ada, ben = make_team(12)
    run_pilot(project, ada, ben, items=6)
    work(spam := make_member(project, "spam"), lambda item: ["Sport"], at_most=8)
    change_member(spam, by=admin, set_aside=True)
    assert project_report(project, {"round": 1})["answers"] == 12
    for wide in (False, True):
        assert b"spam" not in exported(project, "answers", round=1, wide=wide)
    query = {"round": 1, "among": spam.pk, "label": "Sport"}
    for more in ({}, {"basis": "unassisted"}):
        found = api_client(admin).get("/api/v1/projects/study/items/", query | more).json()
        assert found["results"] == []
    assert Study(admin).main_answers == 0


def test_nobody_is_let_into_a_crowd_for_items_that_a_pilot_keeps():
    project, admin, *_ = make_team(4)
    crowd, round = make_crowd(admin), begin(project, items=4)
    with pytest.raises(NoRoomError, match="no work left"):
        check_room(crowd)
    end_pilot(round, by=None)
    check_room(crowd)


def test_uncertain_first_moves_the_documents_that_only_a_pilot_has_touched():
    items = [NewItem(str(n), f"Text {n}.", document=f"d{n // 2}") for n in range(12)]
    project, admin, ada, _ = make_team(items, blind_share=0)
    ModelOptions.objects.create(project=project, retrain=False)
    round = begin(project, items=6, column="document")
    for id in drawn(round):
        save_answer(ada, item_id=id, labels=["Sport"], ahead=-1)
    end_pilot(round, by=None)
    change_options(admin, order="informative")
    rows = "".join(f"{n},LLM,Sport,{n / 20}\n" for n in range(12))
    load(project, f"item,model,label,confidence\n{rows}")
    catch_up()
    assert [int(one.key) for one in project.items.order_by("rank")] == [*range(12)]


def test_nobody_who_is_set_aside_is_made_principal_or_asked_for_an_answer():
    project, admin, ada, ben = make_team(2)
    change_member(spam := make_member(project, "spam"), by=admin, set_aside=True)
    with pytest.raises(InputError, match="set aside"):
        change_settings(project, by=admin, principal=spam)
    item = project.items.first()
    answer(ada, item, "Sport"), answer(ben, item, "Health")
    with pytest.raises(InputError, match="Nobody is left"):
        decide(admin, item_id=item.pk, outcome="more")


@pytest.mark.django_db(transaction=True)
def test_a_name_from_a_discussed_pilot_can_be_given_to_someone_who_was_there():
    project, _, ada, ben = make_team(8)
    discuss(run_pilot(project, ada, ben, items=4), ada, ben)
    other = make_project("other", codebook=TOPICS, items=8)
    load(other, exported(project, "answers", round=1).decode())
    boss = make_member(other, "boss", "admin")
    begin_meeting(round := other.rounds.get(), [], by=boss)
    absorb(other.members.get(name="ada"), into=boss, by=boss)
    assert sorted(round.attendees.values_list("name", flat=True)) == ["ben", "boss"]
    assert (boss.seen_texts.count(), project_report(other, {"round": 1})["answers"]) == (4, 8)


@pytest.mark.django_db(transaction=True)
@pytest.mark.parametrize("codebook", [TOPICS, CLIMATE])
def test_a_pilots_table_brings_its_skips_and_notes_to_the_meeting(codebook):
    project, _, ada, ben = make_team(6, codebook=codebook)
    first, second, _ = drawn(round := begin(project, items=3))
    given = ["Sport"] if codebook is TOPICS else {"relevant": ["No"], "sources": 0}
    save_answer(ada, item_id=first)
    for member in (ada, ben):
        work(member, lambda item: given, pilot_only=True)
    set_flag(ada, item_id=first, flagged=True, comment="=Is it a joke?\nI cannot say.")
    set_flag(ben, item_id=second, flagged=True, comment="Two topics")
    end_pilot(round, by=None)
    file = exported(project, "answers", round=1, skips=True).decode()

    other = make_project("other", codebook=codebook, items=0)
    upload = load(other, file)
    assert upload.summary["skips"] == 1
    assert len(list_topics(other.rounds.get())) == 2
    assert other.members.get(name="ada").answered == 2
    assert not other.items.exclude(metadata=None).exists()
    again = exported(other, "answers", round=1, skips=True).decode()
    assert sorted(again.splitlines()) == sorted(file.splitlines())
    assert load(other, file).summary["skips"] == 0
    undo(upload, by=None)
    assert not other.rounds.exists()


@pytest.mark.django_db(transaction=True)
def test_a_history_loads_back_without_pilots_and_answers_set_aside():
    project, admin, ada, ben = make_team(8)
    discuss(run_pilot(project, ada, ben, items=4), ada, ben)
    work(ada, at_most=2), work(ben, at_most=3)
    change_member(ben, by=admin, set_aside=True)
    other = make_project("other", codebook=TOPICS, items=8)
    assert load(other, exported(project, "history").decode()).summary["answers"] == 2
