"""What people have said of the tuning part's items, to hold a model's answers against."""

from collections import defaultdict
from collections.abc import Iterator
from functools import cache

from django.db.models import F, QuerySet

from annotation.answers.selection import ANSWERED
from annotation.codebook import Question, Value
from annotation.codebook.values import from_key, to_key
from annotation.models import Answer, Assignment, Gold, Item, Project
from classifier.llm import split
from classifier.models import Run
from classifier.training.examples import saw_a_prediction


def scored_questions(project: Project) -> list[Question]:
    """Return the questions that have right and wrong answers: all but free text."""
    return [question for question in project.codebook.in_use if question.kind != "text"]


def tuning_gold(project: Project) -> dict[int, dict[str, str]]:
    """Return the keys of the gold that may be shown as examples, by item and question id."""
    found: dict[int, dict[str, str]] = defaultdict(dict)
    for question, item_id, value in _read_gold(project):
        if not isinstance(value, tuple) or question.can_choose(value):
            found[item_id][str(question.id)] = to_key(value)
    return dict(found)


def references(project: Project) -> dict[int, dict[int, list[Value]]]:
    """Return, by question and tuning item, its gold or else each person's answer.

    No model swayed any.
    """
    questions = {one.id: one for one in scored_questions(project)}
    given = Assignment.objects.filter(
        ANSWERED, item__in=_tuning(project), round=F("item__round"), assisted=False
    )
    answers = Answer.objects.filter(
        assignment__in=given, question__in=[*questions], value__isnull=False
    ).order_by("assignment")
    found: dict[int, dict[int, list[Value]]] = {id: {} for id in questions}
    read = cache(lambda id, key: from_key(questions[id], key))
    for id, item_id, key in answers.values_list("question", "assignment__item", "value__key"):
        found[id].setdefault(item_id, []).append(read(id, key))
    for question, item_id, value in _read_gold(project):
        found[question.id][item_id] = [value]
    return found


def _read_gold(project: Project) -> Iterator[tuple[Question, int, Value]]:
    questions = {one.id: one for one in scored_questions(project)}
    gold = Gold.objects.filter(
        item__in=_tuning(project), question__in=[*questions], value__isnull=False
    ).exclude(saw_a_prediction())
    for id, item_id, key in gold.order_by("question").values_list("question", "item", "value__key"):
        yield questions[id], item_id, from_key(questions[id], key)


def _tuning(project: Project) -> QuerySet[Item]:
    return split.items_of(project, Run.Part.TUNING).exclude(state=Item.State.EXCLUDED)
