"""The one reader of answers and gold: it joins a question's rows to assignments and items."""

import json
from collections import defaultdict
from collections.abc import Collection
from typing import Any, TypeVar

from django.db.models import FilteredRelation, Model, Q, QuerySet

from annotation.answers.bases import on_each_basis
from annotation.codebook import Question
from annotation.db import sql
from annotation.models import Answer, Assignment, Gold, Member, Project

Row = TypeVar("Row", bound=Model)

# These are conditions on assignments that `with_answer` has joined to a question.
# Its author gave an answer before they saw gold or anyone else's.
HAS_MEASURED = Q(status=Assignment.Status.ANSWERED, answer__measured__isnull=False)
# Training, checks, repeats and tie-breaks are on no basis.
MEASURED = HAS_MEASURED & Q(kind=Assignment.Kind.WORK)
# A pilot's assignments keep their kind when their member is set aside.
IN_A_PILOT = Q(kind=Assignment.Kind.PILOT) & ~Q(member__in=Member.objects.filter(set_aside=True))
# For the figures of one round, which may be a pilot.
MEASURED_IN_ROUND = HAS_MEASURED & (Q(kind=Assignment.Kind.WORK) | IN_A_PILOT)
ON_BASIS = on_each_basis(
    blind=Q(item__blind=True), assisted=Q(assisted=True), imported=Q(imported=True)
)


def with_answer(assignments: QuerySet[Assignment], question: Question) -> QuerySet[Any]:
    """Join the answer to this question, for lookups such as `answer__value`."""
    own = FilteredRelation("answers", condition=Q(answers__question=question.id))
    return assignments.alias(answer=own)


def with_gold(rows: QuerySet[Row], question: Question, *, item: str = "") -> QuerySet[Any]:
    """Join the gold of this question, for lookups such as `gold__value` and `gold__state`.

    `item` names the column that leads to an item, unless the rows are items themselves.
    """
    path = f"{item}__golds" if item else "golds"
    return rows.alias(gold=FilteredRelation(path, condition=Q((f"{path}__question", question.id))))


def measured_answers(
    project: Project, question: Question, *bases: str, round: int | None = None
) -> QuerySet[Any]:
    """Return the assignments whose answer is on any of these bases.

    They are of this `round`, or of all that are no pilots.
    """
    return with_answer(Assignment.objects.all(), question).filter(
        MEASURED if round is None else MEASURED_IN_ROUND & Q(round=round),
        Q(*(ON_BASIS[basis] for basis in bases), _connector=Q.OR),
        member__in=list(project.members.values_list("id", flat=True)),
    )


def gold_of(project: Project, question: Question) -> QuerySet[Gold]:
    """Return the question's rows of gold that have a value, on the items that people can see."""
    return project.golds.filter(
        question=question.id, value__isnull=False, item__lte=project.last_item_id
    )


def answer_keys(
    assignment_ids: Collection[int], column: str = "value"
) -> dict[int, dict[int, str]]:
    """Return, by assignment and question id, the keys of the latest or the "measured" values."""
    answers = Answer.objects.filter(assignment__in=sql.listed([*assignment_ids] or [0]))
    return _by_question(answers.values_list("assignment", "question", f"{column}__key"))


def gold_keys(item_ids: Collection[int]) -> dict[int, dict[int, str]]:
    """Return, by item and question id, the keys of the gold values."""
    golds = Gold.objects.filter(item__in=sql.listed([*item_ids] or [0]))
    return _by_question(golds.values_list("item", "question", "value__key"))


def from_json(column: str | None) -> Any:
    """Return the value of a JSON column that plain SQL has read."""
    return None if column is None else json.loads(column)


def _by_question(rows: QuerySet[Any, Any]) -> dict[int, dict[int, str]]:
    found: dict[int, dict[int, str]] = defaultdict(dict)
    for id, question, key in rows:
        if key is not None:
            found[id][question] = key
    return dict(found)
