import pytest

from goldstandard.decisions.outcomes import decide, undo
from goldstandard.queues.hints import Flag, store_suspects
from tests.factories import answer
from tests.goldstandard.conftest import call, gold_of, queued, revise

pytestmark = pytest.mark.only_on_sqlite


@pytest.fixture
def doubted(team):
    return lambda **body: queued(team.kim, queue="consistency", **body)


def test_flags_come_strongest_first_and_kept_gold_is_not_flagged_again(team, doubted):
    first, second = (team.answered(index, "Wealth", "Wealth") for index in range(2))
    power = team.project.codebook.question().answer(["Power"])
    flags = [Flag(first.pk, "model", 0.8, answer=power), Flag(second.pk, "model", 0.9, answer=())]
    store_suspects(team.project, team.project.codebook.question(), flags)
    assert doubted() == ["2", "1"]
    assert [one["labels"] for one in call(team.kim, "get", "suspects/")["results"]] == [
        [],
        ["Power"],
    ]
    kept = decide(team.kim, item_id=second.pk, labels=["Wealth"])
    assert doubted() == ["1"]
    undo(team.kim, decision_id=kept.pk)
    assert doubted() == ["2", "1"]
    decide(team.kim, item_id=second.pk, labels=["Wealth"])
    store_suspects(team.project, team.project.codebook.question(), flags)
    assert doubted() == ["1"]


def test_mending_one_twin_clears_both(team, doubted):
    a, b = team.answered(0, "Wealth", "Wealth"), team.answered(1, "Power", "Power")
    store_suspects(
        team.project,
        team.project.codebook.question(),
        [Flag(a.pk, "twin", 0.9, b.pk), Flag(b.pk, "twin", 0.5, a.pk)],
    )
    assert doubted() == ["1", "2"]
    decide(team.kim, item_id=a.pk, labels=["Power"])
    assert doubted() == []


def test_a_later_answer_flags_gold_and_leaves_it_standing(team, doubted):
    item = team.answered(0, "Wealth", "Power")
    decide(team.kim, item_id=item.pk, labels=["Wealth"])
    assert doubted() == []
    answer(team.ana, item, "Nature")
    assert (gold_of(item), doubted(), doubted(ground="model")) == (("decided", "Wealth"), ["1"], [])
    decide(team.kim, item_id=item.pk, labels=["Wealth"])
    assert doubted() == []


def test_a_retired_label_puts_its_gold_in_doubt_until_it_is_back(team, doubted):
    team.answered(0, "Wealth|Power", "Wealth|Power")
    team.answered(1, "Power", "Power")
    revise(team.project, lambda labels: labels["Wealth"].update(retired=True))
    assert doubted(ground="retired") == ["1"]
    revise(team.project, lambda labels: labels["Wealth"].update(retired=False))
    assert doubted() == []


def test_a_new_definition_puts_only_earlier_gold_in_doubt_and_can_be_dismissed(team, doubted):
    team.answered(0, "Wealth", "Wealth")
    team.answered(1, "Power", "Power")
    revise(team.project, lambda labels: labels["Wealth"].update(definition="Only cash."))
    team.answered(2, "Wealth", "Wealth")
    revise(team.project, lambda labels: labels["Power"].update(name="Might"))
    assert doubted() == ["1"]
    assert call(team.kim, "post", "suspects/dismiss/", {"reason": "redefined"}) == {"dismissed": 1}
    assert doubted() == []


def test_undoing_a_merge_puts_the_gold_made_meanwhile_in_doubt(team, doubted):
    team.answered(0, "Power", "Power")
    mixed = team.answered(1, "Wealth", "Power")
    revise(team.project, lambda by: by["Wealth"].update(merged_into=by["Power"]["id"]))
    assert gold_of(mixed) == ("agreed", "Power")
    assert call(team.ben, "get", "feedback/")["results"] == []
    team.answered(2, "Power", "Power")
    revise(team.project, lambda labels: labels["Wealth"].pop("merged_into"))
    assert (doubted(ground="unmerged"), gold_of(mixed)) == (["3"], ("disputed", None))
