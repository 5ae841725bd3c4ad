import json
from collections import Counter
from importlib import import_module
from io import StringIO
from types import SimpleNamespace

import numpy as np
import pytest
from django.apps import apps
from django.core.management import call_command
from django.db import connection

from annotation.answers.exposure import reveal_all
from annotation.answers.saves import save_answer
from annotation.answers.values import store_value
from annotation.errors import ConflictError, InputError
from annotation.items.additions import NewItem, add_items
from annotation.models import Assignment, Job, Suggestion
from annotation.rounds.meetings import begin_meeting
from annotation.rounds.pilots import end_pilot, plan_pilot, start_pilot
from annotation.rounds.precision import expected_interval
from annotation.rounds.progress import progress_of
from annotation.rounds.recoding import code_again_job
from annotation.team.members import change_member, remove_member
from annotation.work.hands import count_left, next_items
from reliability import stats
from reliability.project.figures import project_report
from tests.annotation.rounds.teams import begin, drawn, make_team, run_pilot, slips, truth, work
from tests.factories import answer, api_client, make_member

pytestmark = pytest.mark.django_db


def command(*arguments):
    out, notices = StringIO(), StringIO()
    call_command(*arguments, stdout=out, stderr=notices)
    return out.getvalue(), notices.getvalue()


@pytest.mark.also_on_postgresql
def test_a_pilot_comes_first_without_suggestions_and_leaves_no_trace_in_the_study():
    project, _, ada, ben = make_team(70)
    question = project.codebook.question()
    value = store_value(project, question, question.answer(["Sport"]))
    Suggestion.objects.bulk_create(
        Suggestion(item=item, value_id=value, source="test") for item in project.items
    )
    next_items(ada)
    _, notices = command("start_round", "study", "First try", "--items", "12")
    assert "With 12 items and 2 people" in notices
    round = project.rounds.get()

    hand = next_items(ada, ahead=3)
    assert [(one["item"]["id"], one["suggestion"]) for one in hand] == [
        (id, None) for id in drawn(round)[:4]
    ]
    assert count_left(ada, at_most=1000) == 70
    assert work(ada, pilot_only=True) == work(ben, slips, pilot_only=True) == drawn(round)
    assert not project.golds.exists()
    assert not project.items.filter(answer_count__gt=0).exists()
    study = project_report(project)
    assert (study["answers"], study["by_annotator"]) == (0, [])

    own = json.loads(command("report", "study", "--round", "first TRY", "--json")[0])
    given = [[choose({"id": id})[0] for id in drawn(round)] for choose in (truth, slips)]
    codes = np.unique(given, return_inverse=True)[1].reshape(2, -1)
    expected = stats.alpha(stats.Answers.from_matrix(codes)).figure().value
    assert (own["paired_items"], own["alpha"]["value"]) == (12, pytest.approx(expected))
    assert study["rounds"][0]["alpha"] == own["alpha"]


def test_its_items_wait_until_it_ends_and_are_then_coded_afresh():
    project, _, ada, ben = make_team(20)
    round = run_pilot(project, ada, ben, items=6)
    assert len(work(ada)) == 14
    assert "with 12 answers" in command("end_round", "study", "Pilot 1")[1]
    with pytest.raises(ConflictError, match="ended already"):
        command("end_round", "study", "1")

    # A call that names no assignment means the study's, although the pilot's is the latest.
    answer(ben, project.items.get(id=drawn(round)[0]), *truth({"id": drawn(round)[0]}))
    assert sorted(work(ada)) == sorted(drawn(round))
    assert len(work(ben)) == 19
    assert project.items.filter(state="agreed").count() == 20
    assert project_report(project)["paired_items"] == 20
    assert project_report(project, {"round": 1})["answers"] == 12


def test_a_meeting_takes_all_the_pilots_texts_out_of_reliability_but_not_out_of_gold():
    project, admin, ada, ben = make_team(20)
    round = run_pilot(project, ada, ben, items=6)
    before = project_report(project, {"round": 1})["alpha"]
    with pytest.raises(ConflictError, match="End the pilot"):
        begin_meeting(round, [ada, ben], by=admin)
    command("end_round", "study", "Pilot 1", "--discussed")
    add_items(project, [NewItem("copy", project.items.get(id=drawn(round)[0]).text)])

    assert len(work(ada)) == len(work(ben)) == 21
    report = project_report(project)
    assert (report["paired_items"], project.items.filter(state="agreed").count()) == (14, 21)
    assert (report["progress"]["blind"], report["progress"]["blind_done"]) == (14, 14)
    assert project_report(project, {"round": 1})["alpha"] == before


def test_the_blind_sample_is_spared_and_is_topped_up_where_it_was_not():
    project, admin, ada, ben = make_team(20)
    plan = plan_pilot(project, items=8)
    assert plan.blind == 8
    assert "8 items of the blind sample" in plan.outlook()[-1]
    round = run_pilot(project, ada, ben, items=8)
    end_pilot(round, by=None)
    begin_meeting(round, [ada, ben], by=admin)
    add_items(project, [NewItem(f"new {n}", f"A later text, {n}.") for n in range(80)])
    blind = project.items.filter(blind=True)
    assert (blind.count(), blind.filter(id__in=drawn(round)).count()) == (50, 0)

    draws = list(project.items.order_by("id").values_list("blind", "chance"))
    second = run_pilot(project, ada, ben, "Pilot 2", items=8)
    end_pilot(second, by=None)
    begin_meeting(second, [ada, ben], by=admin)
    assert list(project.items.order_by("id").values_list("blind", "chance")) == draws


@pytest.mark.also_on_postgresql
def test_a_draw_is_even_by_a_column_and_takes_each_text_once():
    outlets = ["Post"] * 60 + ["Times"] * 20 + ["Zine"] * 2
    items = [
        NewItem(f"{n}.{copy}", f"Text {n}.", document=f"d{n % 9}", metadata={"outlet": outlet})
        for n, outlet in enumerate(outlets)
        for copy in range(2)
    ]
    project, _, _, _ = make_team(items)
    first = project.items.filter(id__in=drawn(begin(project, items=12, column="outlet")))
    assert Counter(one.metadata["outlet"] for one in first) == {"Post": 5, "Times": 5, "Zine": 2}
    second = project.items.filter(id__in=drawn(begin(project, "Two", 9, column="document")))
    assert len({one.document_id for one in second}) == 9
    assert len({one.text for one in first | second}) == 21
    with pytest.raises(InputError, match='column "paper"; there are: outlet'):
        begin(project, "Three", column="paper")
    with pytest.raises(InputError, match="has 61 texts"):
        begin(project, "Three", 62)


def test_every_item_outside_the_blind_sample_is_about_as_likely_to_be_drawn():
    project, _, _, _ = make_team(20, blind_share=0)
    times = Counter()
    for seed in range(60):
        type(project).objects.update(seed=seed)
        times.update(item.id for item in plan_pilot(project, items=10).drawn)
    assert len(times) == 20
    assert 16 <= min(times.values()) <= max(times.values()) <= 44


def test_overlapping_pilots_and_people_who_come_and_go():
    project, admin, ada, ben = make_team()
    named, everyone = begin(project, "Named", 3, annotators=[ada]), begin(project, "All", 4)
    cleo = make_member(project, "cleo")
    assert work(ada, pilot_only=True) == drawn(named) + drawn(everyone)
    assert work(cleo, pilot_only=True) == drawn(everyone)
    assert work(ben, at_most=1) == drawn(everyone)[:1]
    assert progress_of(everyone)[1:4] == (4, 9, 3)
    change_member(ben, by=None, quota=2)
    assert progress_of(everyone).left == 1
    remove_member(ben, by=None)
    assert progress_of(everyone).is_complete
    assert project_report(project, {"round": everyone.number})["answers"] == 9

    url = "/api/v1/projects/study/rounds/1/annotators/"
    assert api_client(admin).post(url, {"annotators": [cleo.pk]}).data["left"] == 3
    end_pilot(everyone, by=None)
    assert work(cleo, pilot_only=True) == drawn(named)


def test_a_pilot_that_ends_half_done_keeps_a_late_answer_and_frees_the_rest():
    project, _, ada, ben = make_team(6)
    round = begin(project, items=6)
    work(ada, at_most=2)
    (late,) = next_items(ben)
    end_pilot(round, by=None)
    save_answer(ben, item_id=late["item"]["id"], labels=["Sport"], assignment=late["assignment"])
    assert project_report(project, {"round": 1})["answers"] == 3
    assert project_report(project)["answers"] == 0
    Assignment.objects.filter(status="held").delete()
    assert sorted(drawn(begin(project, "Again", 4))) == sorted(drawn(round)[2:])


def test_an_export_shows_a_pilots_answers_so_its_reader_is_no_longer_independent():
    project, admin, ada, _ = make_team(20)
    round = begin(project, items=5, annotators=[ada, admin])
    work(ada, at_most=2)
    reveal_all(admin)
    assert work(admin, pilot_only=True) == drawn(round)[2:]


@pytest.mark.parametrize(
    ("arguments", "said"),
    [
        (["pilot 1", "--items", "2"], 'has a round "pilot 1" already'),
        (["7", "--items", "2"], "number of another round"),
        ([" ", "--items", "2"], "Give the round a name"),
        (["New", "--items", "0"], "from 1 to 2,000"),
        (["New", "--items", "2", "--annotators", "ada,zoe"], '"zoe" is not in'),
    ],
)
def test_a_mistake_is_named_and_starts_nothing(arguments, said):
    project, _, _, _ = make_team(10)
    begin(project, items=2)
    with pytest.raises(InputError, match=said):
        command("start_round", "study", *arguments)
    assert project.rounds.count() == 1


def test_two_pilots_that_were_planned_at_once_cannot_share_items():
    project, _, _, _ = make_team(10)
    plans = [plan_pilot(project, items=5) for _ in range(2)]
    start_pilot(plans[0], "One", by=None)
    with pytest.raises(ConflictError, match="try again"):
        start_pilot(plans[1], "Two", by=None)


@pytest.mark.parametrize(("items", "people", "labels"), [(30, 2, 2), (50, 4, 3), (100, 3, 10)])
def test_the_promised_interval_is_as_wide_as_simulated_pilots_give(items, people, labels):
    chance, shares = np.random.default_rng(1), 1 / np.arange(1, labels + 1)
    widths = []
    for _ in range(150):
        true, *guesses = chance.choice(labels, (people + 1, items), p=shares / shares.sum())
        given = np.where(chance.random((people, items)) < 0.7**0.5, true, guesses)
        figure = stats.alpha(stats.Answers.from_matrix(given)).figure()
        widths += [] if figure.low is None else [figure.high - figure.low]
    low, high = expected_interval(items, people, labels)
    assert high - low == pytest.approx(np.median(widths), rel=0.12)


def test_a_round_that_was_being_sent_during_an_upgrade_is_finished():
    project, _, ada, _ = make_team(1)
    item = answer(ada, project.items.get(), "Economy")
    project.rounds.create(number=1, name="Again", sending=[4])
    migration = import_module("annotation.migrations.0006_pilots")
    migration.name_the_question(apps, SimpleNamespace(connection=connection))
    code_again_job(Job.objects.create(name="again", kind="code_again", project=project))
    item.refresh_from_db()
    assert (item.round, project.rounds.get().is_sending) == (1, False)
