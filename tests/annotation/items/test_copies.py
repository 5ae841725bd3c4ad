"""Copies of a text: their chance of being blind, who has seen them, and what they cost."""

import pytest
from django.db import connection

from annotation.answers import exposure
from annotation.answers.values import store_value
from annotation.db.locks import locked
from annotation.items.additions import NewItem, add_items
from annotation.items.blind import redraw
from annotation.models import Assignment, Suggestion
from annotation.onboarding.setup import add_training_items
from annotation.projects.project_settings import change_settings
from annotation.work import hands
from annotation.work.examples import suggestion_examples
from goldstandard.decisions.focus import Focus
from goldstandard.feedback import own_feedback
from goldstandard.queues import cases
from tests.annotation.work.gold import decide
from tests.factories import answer, make_member, make_project
from transfer.exporting.exports import Choice, Export

pytestmark = pytest.mark.django_db


def copies(text, count, prefix="copy"):
    return [NewItem(f"{prefix}{n}", text) for n in range(count)]


def draws(project, text):
    return set(project.items.filter(text=text).values_list("blind", "chance"))


def test_a_texts_chance_grows_with_its_copies_also_those_loaded_later():
    project = make_project(items=500)
    chances = []
    for load, count in enumerate((2, 4, 10)):
        add_items(project, copies("Thank you.", count, f"{load}-"))
        ((_, chance),) = draws(project, "Thank you.")
        chances.append(chance)
    assert chances == [0.2, 0.5, 1]
    assert draws(project, "Thank you.") == {(True, 1)}
    change_settings(project, by=None, blind_share=0)
    assert draws(project, "Thank you.") == {(False, 0)}


def hold(member, item):
    with locked(member.project):
        return hands.hold_item(member, item.pk, suggest=True)


def suggest(project, item, examples=()):
    question = project.codebook.question()
    wealth = store_value(project, question, question.answer(["Wealth"]))
    Suggestion.objects.create(item=item, value_id=wealth, source="x", examples=[*examples])


def counts(member, item):
    answer(member, item, "Wealth")
    return member.assignments.get(item=item).answers.get().measured_id is not None


def test_a_served_text_that_becomes_common_is_checked_by_those_who_saw_no_suggestion():
    project = make_project(items=300)
    ana, bo = make_member(project, "ana"), make_member(project, "bo")
    first = project.items.filter(blind=False).first()
    suggest(project, first)
    hold(ana, first)
    add_items(project, copies(first.text, 20))

    assert draws(project, first.text) == {(False, first.chance), (True, 1)}
    assert not Assignment.objects.get(pk=hold(bo, first)).assisted
    later = project.items.get(key="copy0")
    assert (counts(ana, later), counts(bo, later)) == (False, True)


def read_feedback(member, item):
    assert own_feedback.describe_differences(
        Focus.of(member), list(own_feedback.differences(member))
    )


def export(what):
    return lambda member, item: b"".join(Export(item.project, Choice(what), by=member).start())


def read_example_of_a_suggestion(member, item):
    other = item.project.items.get(key="2")
    hands.give_back(member, [one["assignment"] for one in hands.next_items(member)])
    suggest(item.project, other, [item.pk])
    hold(member, other)
    assert suggestion_examples(member, item.project.codebook.question(), other.pk)


def seen_before_texts_were_recorded(member, item):
    member.assignments.update(exposed=True)


WAYS = {
    "feedback": read_feedback,
    "export of gold": export("gold"),
    "export of answers": export("answers"),
    "export of predictions": lambda member, item: exposure.reveal_all(member, predictions=True),
    "curator's page": lambda member, item: cases.describe_cases(Focus.of(member), [item.pk]),
    "example of a suggestion": read_example_of_a_suggestion,
    "training item": lambda member, item: add_training_items(member, keys=[item.key]),
    "stored earlier": seen_before_texts_were_recorded,
}


@pytest.mark.parametrize("way", WAYS)
def test_having_seen_a_text_covers_copies_that_are_loaded_later(way):
    project = make_project(items=2, blind_share=0)
    ana, bo = make_member(project, "ana", "curator"), make_member(project, "bo", "curator")
    item = answer(ana, project.items.get(key="1"), "Power")
    decide(project, [item], "Wealth")
    item.refresh_from_db()
    WAYS[way](ana, item)
    change_settings(project, by=None, blind_share=1)
    later = [NewItem("a", item.text.upper()), NewItem("b", item.text, "Acme"), NewItem("c", "New")]
    add_items(project, later)

    copy, other_target, new = project.items.filter(key__in="abc").order_by("key")
    assert [counts(ana, one) for one in (copy, other_target, new)] == [False, True, True]
    assert counts(bo, copy) == (way != "training item")
    assert ana.assignments.get(item=item).answers.get().measured_id is not None


def test_an_export_covers_the_copies_that_are_there_already():
    project = make_project(items=copies("Thank you.", 2) + copies("Good day.", 2, "other"))
    ana, bo = make_member(project, "ana", "curator"), make_member(project, "bo")
    answer(bo, project.items.get(key="copy0"), "Power")
    export("answers")(ana, project.items.first())
    unanswered = project.items.filter(key__in=["copy1", "other1"]).order_by("key")
    assert [counts(ana, item) for item in unanswered] == [False, True]


def steps_of(work):
    """SQLite's own count of its work, which does not depend on how busy the machine is."""
    steps = []
    connection.connection.set_progress_handler(lambda: steps.append(1), 20)
    work()
    connection.connection.set_progress_handler(None, 0)
    return len(steps)


def costs(slug, texts):
    project = make_project(slug, items=texts)
    ana, bo = make_member(project, "ana"), make_member(project, "bo")
    exposure.reveal_all(bo)
    last = project.items.order_by("id").last()
    more = [NewItem(f"more{n}", f"{text} ") for n, text in enumerate(texts)]
    return [
        steps_of(work)
        for work in (
            lambda: hands.next_items(ana),
            lambda: answer(bo, last, "Wealth"),
            lambda: exposure.reveal(ana, [last.pk]),
            lambda: change_settings(project, by=None, blind_share=0.5),
            lambda: add_items(project, more),
            lambda: redraw(project),
        )
    ]


@pytest.mark.skipif(connection.vendor != "sqlite", reason="It reads SQLite's count of steps.")
def test_copies_cost_about_as_much_as_distinct_texts():
    distinct = costs("distinct", [f"Text {n}" for n in range(1000)])
    copied = costs("copied", ["[deleted]"] * 1000)
    assert not [pair for pair in zip(copied, distinct, strict=True) if pair[0] > 2 * pair[1] + 10]
