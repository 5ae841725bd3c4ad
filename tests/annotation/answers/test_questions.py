"""Answers to several questions, and the gold that follows from them."""

import pytest
from django.db import connection
from django.test.utils import CaptureQueriesContext

from annotation.answers.gold import NewGold, set_by_hand, write_gold
from annotation.answers.values import erase_unused_texts, stored_values
from annotation.db.locks import locked
from annotation.db.purge import purge
from annotation.models import Answer
from tests.factories import CLIMATE, answer, api_client, gold_of, make_member, make_project

pytestmark = pytest.mark.django_db

YES = {"relevant": ["Yes"], "frames": ["Economy"], "tone": ["4"], "sources": 2}
NO = {"relevant": ["No"], "sources": 0}


def team(size=2, codebook=CLIMATE, slug="study"):
    project = make_project(slug, codebook=codebook, items=3, per_item=size, blind_share=0)
    members = [make_member(project, f"{slug}{number}") for number in range(size)]
    return project, project.items.order_by("rank").first(), members


def states(item):
    names = {one.id: one.name for one in item.project.codebook.questions}
    return {names[id]: state for id, state in item.golds.values_list("question", "state")}


def decide(item, **answers):
    project = item.project
    with locked(project):
        set_by_hand(project, [item.pk], project.codebook.parse(answers), state="decided")
    item.refresh_from_db()


def test_agreed_questions_have_gold_while_another_is_disputed():
    _, item, (a, b) = team()
    assert answer(a, item, **YES, note="Odd.").state == "open"
    assert answer(b, item, **YES | {"tone": ["2"], "sources": "2.0"}).state == "disputed"
    agreed = dict.fromkeys(["relevant", "frames", "sources"], "agreed")
    assert states(item) == agreed | {"tone": "disputed"}
    assert (gold_of(item, "frames"), gold_of(item, "sources")) == (["Economy"], 2)
    decide(item, tone=["3"])
    assert (item.state, item.vacancies, gold_of(item, "tone")) == ("decided", 0, ["3"])


def test_the_gold_of_a_filter_settles_what_depends_on_it():
    _, item, (a, b, c) = team(3)
    answer(a, item, **YES)
    answer(b, item, **YES | {"tone": ["1"]})
    answer(c, item, **NO | {"sources": 2})
    assert states(item) == {"relevant": "disputed", "sources": "agreed"}
    decide(item, relevant=["Yes"])
    assert (states(item)["frames"], states(item)["tone"]) == ("agreed", "disputed")
    decide(item, relevant=["No"])
    assert (item.state, states(item)) == ("decided", {"relevant": "decided", "sources": "agreed"})


@pytest.mark.parametrize("first", [YES, NO])
def test_fewer_than_two_answers_behind_a_decided_filter_go_to_the_curator(first):
    _, item, (a, b) = team()
    answer(a, item, **first | {"sources": 0})
    answer(b, item, **NO)
    decide(item, relevant=["Yes"])
    assert (item.state, item.vacancies, states(item)["tone"]) == ("disputed", 0, "disputed")


def test_a_question_that_is_no_longer_asked_loses_its_answer():
    _, item, (a, b) = team()
    answer(a, item, **YES)
    answer(a, item, **NO)
    assert answer(b, item, **NO).state == "agreed"
    assert Answer.objects.exclude(value=None, measured=None).count() == 4


def test_changing_one_answer_puts_no_decision_on_another_question_in_doubt():
    _, item, (a, b) = team()
    answer(a, item, **YES)
    answer(b, item, **YES | {"tone": ["(cannot tell)"]})
    decide(item, tone=["4"])
    assert not answer(b, item, **YES | {"tone": ["(cannot tell)"]}, note="Hard.").doubted
    assert answer(b, item, **YES | {"tone": ["1"]}).doubted
    before = item.golds.values_list("item", "question", "state", "value", "decided_at").get(
        question=3
    )
    decide(item, tone=["4"])
    assert not item.doubted
    with locked(item.project):
        write_gold(item.project, [NewGold(*before)])
    assert item.golds.get(question=3).doubted


def test_an_exclusion_covers_every_question_until_it_is_taken_back():
    project, item, (a, b) = team()
    answer(a, item, **YES)
    answer(b, item, **YES)
    with locked(project):
        write_gold(project, [NewGold(item.pk, 1, "excluded")])
        assert set(states(item).values()) == {"excluded"}
        write_gold(project, [NewGold(item.pk, 1, "open")])
    assert set(states(item).values()) == {"agreed"}


@pytest.mark.parametrize(
    ("sent", "cause"),
    [
        ({"answers": NO | {"tone": ["4"]}}, '"tone" is asked only if relevant is Yes'),
        ({"answers": {"relevant": ["Yes"], "sources": 1}}, '"frames" needs an answer'),
        ({"answers": NO | {"sources": -1}}, "sources: -1 is below"),
        ({"answers": NO | {"sources": "many"}}, '"many" is not a number'),
        ({"answers": NO | {"sources": True}}, "sources: An answer is"),
        ({"answers": NO | {"relevant": ["Yes", "No"]}}, "takes one label"),
        ({"answers": NO | {"relevant": ["(cannot tell)"]}}, "is not a label"),
        ({"answers": NO | {"source": 1}}, 'the closest is "sources"'),
        ({"answers": NO | {"note": "x" * 10_001}}, "at most 10,000"),
        ({"labels": ["Yes"]}, "several questions"),
        ({}, "required"),
    ],
)
def test_the_server_refuses_what_the_codebook_does_not_ask(sent, cause):
    _, item, (a, _) = team()
    reply = api_client(a).post("/api/v1/projects/study/answers/", {"item": item.pk, **sent})
    assert reply.status_code == 400
    assert cause in str(reply.data).replace("\\", "")
    assert not Answer.objects.exists()


def test_a_save_takes_as_many_statements_for_twenty_questions_as_for_one():
    counts = []
    for size in (1, 20):
        questions = [{"name": f"q{n}", "labels": ["Yes", "No"]} for n in range(size)]
        project, _, members = team(codebook={"questions": questions}, slug=f"of{size}")
        for item in project.items.order_by("rank")[:2]:
            for member in members:
                with CaptureQueriesContext(connection) as statements:
                    answer(member, item, **{one["name"]: ["Yes"] for one in questions})
        counts.append(len(statements))
    assert counts[0] == counts[1]


def test_a_text_is_erased_once_no_answer_or_gold_has_it():
    project, item, (a, _) = team()
    other = project.items.exclude(pk=item.pk).first()
    for note in ("Kept for an undo", "Revised away", "Deleted"):
        answer(a, item, **NO, note=note)
    answer(a, other, **NO, note="In use")
    decide(other, note="Gold")
    purge(project.items.filter(pk=item.pk))
    erase_unused_texts(project, keep=[project.values.get(key__contains="undo").pk])
    texts = stored_values(project, project.codebook.question("note")).values()
    assert set(texts) == {"", "Kept for an undo", "In use", "Gold"}
    answer(a, other, **NO, note="Deleted")
    assert a.assignments.get(item=other).answers.get(question=5).value.key.endswith("Deleted")
