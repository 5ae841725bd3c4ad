"""A valence that nobody gave is unknown everywhere, and never Neutral."""

import pytest

from annotation.answers.saves import save_answer
from annotation.codebook import spec
from annotation.errors import InputError
from annotation.formats import Source
from annotation.onboarding.setup import add_training_items
from annotation.rounds.recoding import code_again
from annotation.work.hands import next_items
from goldstandard.bulk import steps
from goldstandard.decisions.outcomes import decide
from tests.factories import answer, make_member, make_project
from tests.goldstandard.conftest import call, gold_of, make_team, queued, revise
from tests.study import exported, records
from transfer.loading.loads import load_files

pytestmark = pytest.mark.django_db

LABELS = ["Taxes", "Jobs", {"name": "Trade", "valence": True}]
UNKNOWN = "Taxes - Unknown"


def team_of(**options):
    return make_team(codebook=spec.from_spec({"labels": LABELS}), **options)


def set_valence(project, valence=True, name="Taxes"):
    revise(project, lambda labels: labels[name].update(valence=valence))


def test_old_gold_has_an_unknown_valence_until_it_is_decided_or_coded_again():
    team = team_of()
    first, second = (team.answered(index, "Taxes", "Taxes") for index in range(2))
    team.answered(2, "Jobs", "Jobs")
    set_valence(team.project)
    assert gold_of(first) == ("agreed", UNKNOWN)
    assert queued(team.kim, queue="consistency") == ["1", "2"]
    (doubt,) = call(team.kim, "get", f"gold/{first.pk}/")["doubts"]
    assert doubt["reason"] == "valence"
    for label, found in {"Taxes": ["1", "2"], UNKNOWN: ["1", "2"], "Taxes - Neutral": []}.items():
        assert queued(team.kim, f"state=gold&label={label}") == found
    with pytest.raises(InputError, match='"Taxes" needs a valence'):
        decide(team.kim, item_id=first.pk, labels=[UNKNOWN])

    decide(team.kim, item_id=first.pk, labels=["Taxes - Negative"])
    assert queued(team.kim, queue="consistency", ground="valence") == ["2"]
    assert call(team.ana, "get", "feedback/")["results"] == []
    decide(team.kim, item_id=first.pk, labels=["Jobs"])
    assert [one["answer"] for one in call(team.ana, "get", "feedback/")["results"]] == [[UNKNOWN]]

    code_again(team.project, label="Taxes", name="", by=None)
    for member in (team.ben, team.cy):
        while next_items(member, ahead=10) and member.assignments.filter(status="held"):
            held = member.assignments.filter(status="held").first()
            answer(member, held.item, "Taxes - Positive")
    assert gold_of(second) == ("agreed", "Taxes - Positive")
    assert queued(team.kim, queue="consistency", ground="valence") == []


def test_an_unknown_valence_agrees_with_no_valence_and_is_never_proposed():
    team = team_of(per_item=3)
    item = team.answered(0, "Taxes", "Taxes")
    set_valence(team.project)
    assert answer(team.cy, item, "Taxes - Neutral").state == "disputed"
    assert item.severity == 0
    assert not steps.propose(team.kim, method="majority").proposals.exists()


def test_a_merge_invents_no_valence_and_removing_one_loses_none():
    team = team_of()
    bare = team.answered(0, "Taxes", "Taxes")
    split = team.answered(1, "Trade - Positive", "Trade - Negative")
    revise(team.project, lambda by: by["Taxes"].update(merged_into=by["Trade"]["id"]))
    assert gold_of(bare) == ("agreed", "Trade - Unknown")
    set_valence(team.project, False, "Trade")
    assert [gold_of(bare), gold_of(split)] == [("agreed", "Trade")] * 2
    meanwhile = team.answered(2, "Trade", "Trade")
    set_valence(team.project, True, "Trade")
    assert [gold_of(split), gold_of(meanwhile)] == [
        ("disputed", None),
        ("agreed", "Trade - Unknown"),
    ]


def test_training_on_gold_of_unknown_valence_asks_only_for_its_category():
    team = team_of()
    items = [team.answered(index, "Taxes", "Taxes") for index in range(2)]
    add_training_items(make_member(team.project, "boss", "admin"), keys=["1", "2"])
    set_valence(team.project)
    next_items(team.cy, ahead=1)
    rights = [
        save_answer(team.cy, item_id=item.pk, labels=[label]).feedback["right"]
        for item, label in zip(items, ["Taxes - Negative", "Jobs"], strict=True)
    ]
    assert rights == [True, False]


@pytest.mark.parametrize("what", ["answers", "gold"])
def test_exports_say_unknown_and_load_back(what):
    team = team_of()
    team.answered(0, "Taxes", "Taxes")
    set_valence(team.project)
    copy = make_project("copy", codebook=team.project.codebook.question(), items=0)
    load_files(copy, [Source("export.csv", exported(team.project, what))])
    copy.refresh_from_db()
    for project in (team.project, copy):
        assert {row["label"] for row in records(exported(project, what))} == {UNKNOWN}
