import numpy as np
import pytest

from annotation.jobs.runner import catch_up
from benchmarks.aggregation import TEAMS, Task, score, simulate
from goldstandard.bulk import aggregation, steps
from goldstandard.decisions.outcomes import decide, undo
from goldstandard.releases.gold_rows import gold_rows
from tests.factories import answer, signed_in
from tests.goldstandard.conftest import call, gold_of, independent_answers, make_team
from tests.job_limits import lower_request_limit


@pytest.fixture
def trio(db):
    team = make_team(per_item=3)
    team.answered(0, "Wealth|Power", "Wealth", "Wealth|Nature")
    team.answered(1, "Power", "Power", "")
    team.answered(2, "Nature", "Power", "Power")
    return team


@pytest.mark.parametrize("in_background", [False, True])
def test_a_batch_is_previewed_accepted_and_undone(trio, in_background, monkeypatch):
    if in_background:
        lower_request_limit(monkeypatch, "bulk")

    def step(route, body=None):
        batch = call(trio.kim, "post", route, body)
        assert batch["status"].endswith("ing") == in_background
        catch_up(trio.project.jobs.filter(kind="bulk"))
        return f"batches/{batch['id']}/"

    measured = independent_answers(trio.project)
    route = step("batches/", {"method": "majority"})
    proposals = call(trio.kim, "get", f"{route}proposals/")["results"]
    assert [(one["labels"], one["confidence"]) for one in proposals] == [
        (["Wealth"], 0.66),
        (["Power"], 0.66),
        (["Power"], 0.66),
    ]
    call(trio.kim, "post", f"{route}accept/", {"threshold": 0.7}, status=400)
    step(f"{route}accept/", {"threshold": 0.66})
    assert [row.gold[1].origin for row in gold_rows(trio.project)] == ["majority"] * 3
    call(trio.kim, "post", f"{route}accept/", {"threshold": 0.5}, status=409)
    decide(trio.kim, item_id=trio.items[2].pk, labels=["Nature"])
    step(f"{route}undo/")
    disputed = ("disputed", None)
    assert [*map(gold_of, trio.items[:3])] == [disputed, disputed, ("decided", "Nature")]
    assert independent_answers(trio.project) == measured


def test_items_that_changed_since_the_preview_are_left_alone(trio):
    batch = steps.propose(trio.kim, method="majority")
    decide(trio.lee, item_id=trio.items[0].pk, labels=["Nature"])
    answer(trio.ana, trio.items[1], "Wealth")
    steps.accept(trio.kim, batch, threshold=0)
    assert [*map(gold_of, trio.items[:3])] == [
        ("decided", "Nature"),
        ("disputed", None),
        ("decided", "Power"),
    ]


def test_the_page_counts_and_reports_only_what_becomes_gold(trio):
    client = signed_in(trio.kim)
    page = f"/projects/study/gold/bulk/{steps.propose(trio.kim, method='majority').pk}/"
    assert "Accept 3 proposals" in client.get(page).text
    made = [decide(trio.lee, item_id=item.pk, labels=["Nature"]) for item in trio.items[:3]]
    said = client.post(page, {"percent": 60}, follow=True).text
    assert "none became gold" in said
    assert "Accept " not in said

    undo(trio.lee, decision_id=made[0].pk)
    assert "Accept 1 proposal<" in client.get(page).text
    assert "1 proposal became gold" in client.post(page, {"percent": 60}, follow=True).text
    said = client.post(page, {"percent": 60}, follow=True).text
    assert "Nothing was changed" in said
    assert "Undo this batch" in said
    decide(trio.kim, item_id=trio.items[0].pk, labels=["Nature"])
    assert "Undo this batch" not in client.get(page).text


@pytest.mark.parametrize("method", ["majority", "dawid_skene"])
def test_ties_stay_disputed(team, method):
    for index in range(8):
        team.answered(index, "Wealth", "Wealth" if index > 1 else "Power")
    batch = steps.propose(team.kim, method=method)
    assert (batch.ties, batch.proposals.count(), sum(batch.histogram)) == (2, 0, 0)


def test_three_different_labels_are_a_tie_and_not_none_applies(trio):
    trio.answered(3, "Wealth", "Power", "Nature")
    assert steps.propose(trio.kim, method="majority").ties == 1


@pytest.mark.parametrize("task", [Task(3, 1000, 3, uniform=True), Task(6, 1000, 3, multiple=True)])
def test_the_model_beats_the_majority_when_skill_differs_and_keeps_up_when_not(task):
    by_vote, by_model, _, accepted, right = score(task, TEAMS["unequal"], seed=7)
    assert by_model > by_vote + 0.05
    assert right / accepted > 0.9
    by_vote, by_model, *_ = score(task, TEAMS["equal"], seed=7)
    assert by_model > by_vote - 0.03


def test_a_large_study_is_fitted_on_a_sample_and_scored_in_parts(monkeypatch):
    votes, _, _ = simulate(Task(3, 3000, 3), TEAMS["unequal"], np.random.default_rng(0))
    unknown = np.full(3000, -1)
    whole = aggregation.dawid_skene(votes, unknown).choice
    monkeypatch.setattr(aggregation, "MAX_CELLS", 7000)
    assert (aggregation.dawid_skene(votes, unknown).choice == whole).mean() > 0.97
