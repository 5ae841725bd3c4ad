from annotation.models import Assignment
from goldstandard.decisions.outcomes import decide
from tests.factories import answer
from tests.goldstandard.conftest import call, independent_answers, make_team, queued


def feedback(member):
    return call(member, "get", "feedback/")["results"]


def test_it_says_what_differs_and_why_and_never_moves_reliability(team):
    item = team.answered(0, "Wealth", "Power")
    assert feedback(team.ben) == []
    decide(team.kim, item_id=item.pk, labels=["Wealth"], reason="slip", note="It is about pay.")
    measured = independent_answers(team.project)
    (one,) = feedback(team.ben)
    assert (one["answer"], one["gold"], one["note"]) == (["Power"], ["Wealth"], "It is about pay.")
    assert feedback(team.ana) == feedback(team.cy) == []
    answer(team.ben, item, "Wealth")
    assert independent_answers(team.project) == measured


def test_a_blind_items_gold_waits_for_its_last_answer(db):
    team = make_team(blind_share=1)
    item = team.answered(0, "Power")
    decide(team.kim, item_id=item.pk, labels=["Wealth"])
    assert feedback(team.ana) == []
    answer(team.ben, item, "Wealth")
    assert len(feedback(team.ana)) == 1


def test_it_waits_for_a_duplicate_that_is_still_to_come(db):
    team = make_team(items=["Taxes rose.", "Taxes rose."])
    decide(team.kim, item_id=team.answered(0, "Power", "Nature").pk, labels=["Wealth"])
    assert feedback(team.ana) == []
    team.answered(1, "Power")
    assert (len(feedback(team.ana)), feedback(team.ben)) == (1, [])


def test_it_gives_away_no_check_and_spoils_no_repeat(team):
    item = team.answered(0, "Power", "Nature")
    decide(team.kim, item_id=item.pk, labels=["Wealth"])
    item.assignments.filter(member=team.ana).update(kind="check")
    Assignment.objects.create(item=item, member=team.ben, kind="repeat", status="released")
    assert feedback(team.ana) == feedback(team.ben) == []


def test_an_objection_goes_to_the_curators_until_one_looks_again(team):
    item = team.answered(0, "Wealth", "Power")
    decide(team.kim, item_id=item.pk, labels=["Wealth"])
    objection = {"item": item.pk, "note": "It is about control."}
    call(team.cy, "post", "feedback/objections/", objection, status=400)
    assert not call(team.ben, "post", "feedback/objections/", objection)["objection"]["answered"]
    (doubt,) = call(team.lee, "post", "queue/", {"queue": "consistency"})["cases"][0]["doubts"]
    assert (doubt["note"], doubt["labels"]) == ("It is about control.", ["Power"])
    decide(team.kim, item_id=item.pk, labels=["Wealth"], note="Still pay.")
    assert queued(team.lee, queue="consistency") == []
    assert feedback(team.ben)[0]["objection"]["answered"]
