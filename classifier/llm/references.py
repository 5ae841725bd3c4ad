"""What people have said of the tuning part's items, to hold a model's answers against."""

from collections import defaultdict

from django.db.models import F, QuerySet

from annotation.answers.reader import gold_of, with_answer
from annotation.answers.selection import ANSWERED
from annotation.codebook import Question, Value
from annotation.codebook.values import from_key, to_key
from annotation.models import Assignment, Item, Project
from classifier.llm import split
from classifier.models import Run
from classifier.training.examples import saw_a_prediction


def scored_questions(project: Project) -> list[Question]:
    """Return the questions that have right and wrong answers: all but free text."""
    return [question for question in project.codebook.in_use if question.kind != "text"]


def tuning_gold(project: Project) -> dict[int, dict[str, str]]:
    """Return the keys of the gold that may be shown as examples, by item and question id."""
    found: dict[int, dict[str, str]] = defaultdict(dict)
    for question in scored_questions(project):
        for item_id, value in _gold(project, question).items():
            if not isinstance(value, tuple) or question.can_choose(value):
                found[item_id][str(question.id)] = to_key(value)
    return dict(found)


def references(project: Project, question: Question) -> dict[int, list[Value]]:
    """Return, by tuning item, its gold or else each person's answer. No model swayed any."""
    given = Assignment.objects.filter(
        ANSWERED, item__in=_tuning(project), round=F("item__round"), assisted=False
    )
    answers = with_answer(given, question).filter(answer__value__isnull=False).order_by("id")
    found: dict[int, list[Value]] = defaultdict(list)
    for item_id, key in answers.values_list("item", "answer__value__key"):
        found[item_id].append(from_key(question, key))
    return dict(found) | {id: [value] for id, value in _gold(project, question).items()}


def _gold(project: Project, question: Question) -> dict[int, Value]:
    gold = gold_of(project, question).filter(item__in=_tuning(project)).exclude(saw_a_prediction())
    return {id: from_key(question, key) for id, key in gold.values_list("item", "value__key")}


def _tuning(project: Project) -> QuerySet[Item]:
    return split.items_of(project, Run.Part.TUNING).exclude(state=Item.State.EXCLUDED)
