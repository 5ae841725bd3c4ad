from datetime import timedelta

import pytest
from django.db.models import F

from annotation.errors import ConflictError, InputError
from annotation.items.additions import NewItem
from annotation.rounds.recoding import code_again
from annotation.work.hands import next_items
from annotation.work.own_work import set_flag
from goldstandard.decisions.outcomes import decide, undo
from goldstandard.models import Claim
from goldstandard.queues import hints
from tests.factories import answer, signed_in
from tests.goldstandard.conftest import call, gold_of, independent_answers, make_team, queued

CYBER, LEGAL = "Cyber Issues - Negative", "Cyber Issues - Neutral"


def test_the_queue_is_worst_first_and_takes_the_filters(db):
    team = make_team(codebook="headlines")
    team.answered(0, CYBER, LEGAL)
    team.answered(1, CYBER, "Spam")
    team.answered(2, CYBER, CYBER)
    assert queued(team.kim) == ["2", "1"]
    assert queued(team.kim, "type=2") == ["1"]
    assert queued(team.kim, "label=Spam") == ["2"]
    assert queued(team.kim, f"pair={CYBER}&pair={LEGAL}") == ["1"]
    assert queued(team.kim, f"annotator={team.cy.pk}") == []
    assert queued(team.kim, queue="spot_check") == ["3"]
    assert "closest" in call(team.kim, "get", "disputes/?label=Spm", status=400)["message"]


def test_a_flag_brings_an_agreed_item_to_the_queue(team):
    item = team.answered(0, "Wealth", "Wealth")
    set_flag(item.assignments.earliest("id").member, item_id=item.pk, flagged=True)
    assert (queued(team.kim), queued(team.kim, "flagged=1")) == ([], ["1"])


def test_pages_of_disputes_do_not_shift_as_they_are_decided(team):
    for index in range(5):
        team.answered(index, "Wealth", "Power")
    route, seen = "disputes/?limit=2", []
    while route:
        page = call(team.kim, "get", route)
        for one in page["results"]:
            seen.append(one["item"]["key"])
            decide(team.kim, item_id=one["item"]["id"], labels=["Wealth"])
        route = page["next"] and page["next"].split("/study/")[1]
    assert seen == list("12345")


@pytest.mark.parametrize("clock_moves", [1, -1])
def test_two_curators_are_not_given_the_same_item(team, clock_moves):
    for index in range(3):
        team.answered(index, "Wealth", "Power")
    assert (queued(team.kim, count=2), queued(team.lee)) == (["1", "2"], ["3"])
    Claim.objects.update(expires_at=F("expires_at") - timedelta(hours=clock_moves))
    assert queued(team.lee) == ["1", "2", "3"]


def test_a_second_queue_leaves_the_claims_of_the_first(team):
    disputed = team.answered(0, "Wealth", "Power")
    team.answered(1, "Power", "Power")
    assert (queued(team.kim), queued(team.kim, queue="spot_check")) == (["1"], ["2"])
    assert queued(team.lee) == queued(team.lee, queue="spot_check") == []
    held = [call(one, "get", f"gold/{disputed.pk}/")["held_by"] for one in (team.kim, team.lee)]
    assert held == [None, "kim"]
    queued(team.kim, without=[disputed.pk])
    assert (queued(team.lee), queued(team.lee, queue="spot_check")) == (["1"], [])
    queued(team.kim, count=0)
    assert queued(team.lee, queue="spot_check") == ["2"]


@pytest.mark.parametrize("first", ["gold", "more", "exclude", "example"])
def test_no_outcome_is_overridden_unseen_from_another_curators_page_or_ones_own(team, first):
    item = team.answered(0, "Wealth", "Power")
    made = decide(team.kim, item_id=item.pk, outcome=first, labels=["Wealth"])
    before, second = gold_of(item), {"item": item.pk, "labels": ["Power"]}
    for member, sent, who in (
        (team.lee, second, "kim got there first"),
        (team.lee, second | {"outcome": "exclude", "replaces": 0}, "kim got there first"),
        (team.kim, second | {"replaces": 0}, "on another page"),
    ):
        message = call(member, "post", "decisions/", sent, status=409)["message"]
        assert who in message
        assert not any(map(str.isdigit, message))
    assert gold_of(item) == before
    shown = call(team.lee, "get", f"gold/{item.pk}/")
    assert (shown["request"] or shown["decision"])["id"] == made.pk
    call(team.lee, "post", "decisions/", second | {"replaces": made.pk})
    assert gold_of(item) == ("decided", "Power")


def test_a_request_stands_in_the_way_until_it_is_met_even_beside_gold(team):
    item = team.answered(0, "Wealth", "Power")
    gold = decide(team.kim, item_id=item.pk, labels=["Wealth"])
    decide(team.lee, item_id=item.pk, outcome="more", replaces=gold.pk)
    with pytest.raises(ConflictError, match="lee got there first, and asked for one more"):
        decide(team.kim, item_id=item.pk, labels=["Power"], replaces=gold.pk)
    answer(team.cy, item, "Power")
    decide(team.kim, item_id=item.pk, labels=["Power"], replaces=gold.pk)
    assert gold_of(item) == ("decided", "Power")


def test_a_stale_page_does_not_decide_an_item_that_was_sent_for_coding_again(team):
    item = team.answered(0, "Wealth", "Power")
    seen = call(team.kim, "get", f"gold/{item.pk}/")["revision"]
    code_again(team.project, label="Wealth", name="", by=None)
    with pytest.raises(ConflictError):
        decide(team.kim, item_id=item.pk, labels=["Power"], revision=seen)


def test_the_log_offers_undo_only_where_it_works_and_says_what_stands(team):
    item, client = team.answered(0, "Wealth", "Power"), signed_in(team.kim)
    log = "/projects/study/gold/decisions/"
    first = decide(team.lee, item_id=item.pk, labels=["Wealth"])
    second = decide(team.kim, item_id=item.pk, labels=["Power"], replaces=first.pk)
    page = client.get(log).text
    assert (page.count('name="undo"'), page.count("Superseded")) == (1, 1)
    assert f'name="undo" value="{second.pk}"' in page

    def after_undoing(decision):
        return client.post(log, {"undo": decision.pk}, follow=True).text

    assert "Undone. Item 1 has the gold set by lee." in after_undoing(second)
    assert "undone already. Item 1 has the gold set by lee." in after_undoing(second)
    assert "Undone. Item 1 is disputed." in after_undoing(first)


def test_the_second_curator_is_shown_the_first_decision_before_replacing_it(team):
    item = team.answered(0, "Wealth", "Power")
    call(team.kim, "post", "decisions/", {"item": item.pk, "labels": ["Wealth"], "note": "Money."})
    second = {"item": item.pk, "labels": ["Power"]}
    assert "kim" in call(team.lee, "post", "decisions/", second, status=409)["message"]
    assert gold_of(item) == ("decided", "Wealth")
    first = call(team.lee, "get", f"gold/{item.pk}/")["decision"]
    assert (first["curator"], first["note"]) == ("kim", "Money.")
    call(team.lee, "post", "decisions/", second | {"replaces": first["id"]})
    assert gold_of(item) == ("decided", "Power")


def test_a_decision_is_refused_if_the_answers_changed_unseen_and_a_retry_stores_nothing(team):
    item = team.answered(0, "Wealth", "Power")
    sent = {"item": item.pk, "labels": ["Wealth"], "key": "k"}
    stale = call(team.kim, "get", f"gold/{item.pk}/")["revision"]
    answer(team.ana, item, "Nature")
    call(team.kim, "post", "decisions/", sent | {"revision": stale}, status=409)
    sent["revision"] = call(team.kim, "get", f"gold/{item.pk}/")["revision"]
    assert len({call(team.kim, "post", "decisions/", sent)["id"] for _ in range(2)}) == 1


def test_names_are_hidden_until_the_decision(team):
    item = team.answered(0, "Wealth", "Power")

    def names():
        return [one["annotator"] for one in call(team.kim, "get", f"gold/{item.pk}/")["answers"]]

    assert names() == [None, None]
    call(team.kim, "patch", "", {"show_names": True}, status=403)
    made = decide(team.kim, item_id=item.pk, labels=["Wealth"])
    assert names() == ["ben", "ana"]
    undo(team.kim, decision_id=made.pk)
    team.project.members.filter(name="lee").update(role="admin")
    call(team.lee, "patch", "", {"show_names": True})
    assert names() == ["ben", "ana"]


@pytest.mark.parametrize("outcome", ["gold", "more", "exclude", "example"])
@pytest.mark.parametrize("second", ["Power", "Wealth"])
def test_every_outcome_is_logged_can_be_undone_and_leaves_reliability_alone(team, outcome, second):
    item = team.answered(0, "Wealth", second)
    before, measured = gold_of(item), independent_answers(team.project)
    made = decide(team.kim, item_id=item.pk, outcome=outcome, labels=["Nature"])
    after = {"more": ("open", None), "exclude": ("excluded", None)}
    assert gold_of(item) == after.get(outcome, ("decided", "Nature"))
    assert independent_answers(team.project) == measured
    call(team.kim, "post", f"decisions/{made.pk}/undo/")
    assert gold_of(item) == before
    assert team.project.audit_entries.filter(topic="gold").count() == 2
    assert call(team.kim, "get", "decisions/")["results"][0]["undone_at"]


@pytest.mark.parametrize("labels", [["Nature"], []])
def test_an_example_goes_into_the_codebook_and_out_again(team, labels):
    item, project = team.answered(0, "Wealth", "Power"), team.kim.project

    def is_there():
        codebook = project.codebook
        return (
            item.text in f"{codebook.question().find('Nature').node.examples}{codebook.guidelines}"
        )

    made = decide(team.kim, item_id=item.pk, outcome="example", labels=labels)
    assert is_there()
    undo(team.kim, decision_id=made.pk)
    assert not is_there()


def test_one_more_answer_breaks_no_tie_by_itself_and_does_not_count_for_reliability(db):
    team = make_team(items=1)
    item = team.answered(0, "Wealth", "Power")
    measured = independent_answers(team.project)
    decide(team.kim, item_id=item.pk, outcome="more")
    assert next_items(team.cy)[0]["item"]["id"] == item.pk
    assert answer(team.cy, item, "Wealth").state == "disputed"
    assert independent_answers(team.project) == measured
    with pytest.raises(InputError, match="Nobody is left"):
        decide(team.kim, item_id=item.pk, outcome="more")


def test_excluding_a_blind_item_does_not_take_it_out_of_the_sample(db):
    team = make_team(items=1, blind_share=1)
    item = team.answered(0, "Wealth")
    decide(team.kim, item_id=item.pk, outcome="exclude")
    assert (answer(team.ben, item, "Wealth").state, item.vacancies) == ("excluded", 0)
    assert len(independent_answers(team.project)) == 2


def test_only_the_latest_decision_can_be_undone(team):
    item = team.answered(0, "Wealth", "Power")
    first, second = (decide(team.kim, item_id=item.pk, labels=[one]) for one in ("Power", "Nature"))
    with pytest.raises(ConflictError):
        undo(team.kim, decision_id=first.pk)
    undo(team.kim, decision_id=second.pk)
    assert gold_of(item) == ("decided", "Power")


def test_a_curator_who_annotates_must_ask_to_see_an_item_that_may_come_to_them(db):
    team = make_team(items=1)
    team.project.members.filter(name="kim").update(annotates=True)
    item = team.answered(0, "Wealth")
    call(team.kim, "get", f"gold/{item.pk}/", status=409)
    assert queued(team.kim, "state=open") == []
    call(team.kim, "get", f"gold/{item.pk}/?reveal=true")
    assert next_items(team.kim) == []


def test_precedents_come_from_the_model_and_at_once_from_an_equal_text(db):
    team = make_team(items=["Taxes rose.", "taxes  rose.", "Taxes went up."])
    first, second, third = (team.answered(index, "Wealth", "Power") for index in range(3))
    alike = [(second.pk, third.pk, 0.8), (third.pk, first.pk, 0.06)]
    hints.store_precedents(team.project, team.project.codebook.question(), alike)
    assert call(team.kim, "get", f"gold/{second.pk}/")["precedents"] == []
    decide(team.kim, item_id=first.pk, labels=["Wealth"], reason="slip")
    decide(team.kim, item_id=third.pk, labels=["Power"])
    found = call(team.kim, "get", f"gold/{second.pk}/")["precedents"]
    assert [(one["gold"], one["score"], one["decision"]["reason"]) for one in found] == [
        (["Wealth"], 1, "slip"),
        (["Power"], 0.8, ""),
    ]
    assert call(team.kim, "get", f"gold/{third.pk}/")["precedents"] == []


def test_a_principal_annotator_gives_gold_that_a_curator_can_overrule(db):
    team = make_team(items=[NewItem("a", "One."), NewItem("b", "Two.")])
    team.project.principal = team.ben
    team.project.save(update_fields=["principal"])
    team.answered(0, "Wealth", "Wealth")
    item = team.answered(1, "Power", "Wealth")
    assert gold_of(item) == ("principal", "Wealth")
    assert (queued(team.kim), queued(team.kim, queue="spot_check")) == ([], ["b", "a"])
    decide(team.kim, item_id=item.pk, labels=["Power"])
    assert gold_of(item) == ("decided", "Power")


def test_another_projects_ids_are_refused(team):
    other = make_team(slug="other")
    item = other.answered(0, "Wealth", "Power")
    made = decide(other.kim, item_id=item.pk, labels=[])
    call(team.kim, "post", "decisions/", {"item": item.pk, "labels": []}, status=400)
    call(team.kim, "post", f"decisions/{made.pk}/undo/", status=404)
    call(team.kim, "get", f"gold/{item.pk}/", status=404)
    assert queued(team.kim, "state=gold", holding=[item.pk]) == []
    call(team.ana, "get", "disputes/", status=403)


def test_a_project_made_anew_with_the_same_ids_gets_none_of_the_old_unsent_decisions(team):
    def outbox():
        return signed_in(team.kim).get("/projects/study/gold/").context["setup"]["outbox"]

    before = outbox()
    team.project.created_at += timedelta(days=1)
    team.project.save(update_fields=["created_at"])
    assert outbox() != before
