"""What a project has already for the items of a load."""

from collections.abc import Collection

from django.db.models import QuerySet

from annotation.answers.gold import BATCH
from annotation.answers.model_labels import model_labels_of
from annotation.answers.reader import with_answer
from annotation.answers.values import stored_values
from annotation.codebook import Question, Value
from annotation.db import sql
from annotation.models import Assignment, Gold, Project
from transfer.loading import predictions
from transfer.loading.plan import Predicted

# An item's id and an annotator's name.
Place = tuple[int, str]


def first_coding(item_ids: list[int]) -> QuerySet[Assignment]:
    """Return the assignments that a loaded answer could clash with."""
    on_items = Assignment.objects.filter(item__in=sql.listed(item_ids or [0]), round=0)
    return on_items.exclude(kind=Assignment.Kind.REPEAT)


def stored_answers(
    project: Project, question: Question, item_ids: Collection[int], column: str = "value"
) -> dict[Place, Value]:
    """Return each person's latest, or "measured", value in the first round."""
    batches = [first_coding(batch) for batch in sql.batches(item_ids, BATCH)]
    return _values_of(project, question, batches, column)


def recoded_answers(
    project: Project, question: Question, item_ids: Collection[int]
) -> dict[Place, Value]:
    """Return each person's latest value in a later round, which is the one that an export holds."""
    if not item_ids or not project.rounds.exists():
        return {}
    later = Assignment.objects.filter(round__gt=0).exclude(kind=Assignment.Kind.PILOT)
    later = later.order_by("round")
    batches = [later.filter(item__in=batch) for batch in sql.batches(item_ids, BATCH)]
    return _values_of(project, question, batches, "value")


def _values_of(
    project: Project, question: Question, batches: list[QuerySet[Assignment]], column: str
) -> dict[Place, Value]:
    values = stored_values(project, question) if batches else {}
    return {
        (item_id, name): values[value_id]
        for batch in batches
        for item_id, name, value_id in with_answer(batch, question)
        .filter(status=Assignment.Status.ANSWERED)
        .values_list("item", "member__name", f"answer__{column}")
        if value_id in values
    }


def stored_gold(
    project: Project, question: Question, item_ids: Collection[int]
) -> dict[int, tuple[str, Value | None]]:
    """Return the state and value of the question on each item where it is not open."""
    values = stored_values(project, question) if item_ids else {}
    return {
        id: (state, values.get(value_id))
        for batch in sql.batches(item_ids, BATCH)
        for id, state, value_id in Gold.objects.filter(
            item__in=sql.listed(batch), question=question.id
        ).values_list("item", "state", "value")
    }


def stored_predictions(
    project: Project, question: Question, name: str, item_ids: Collection[int]
) -> set[Predicted]:
    outside = project.predictors.filter(number=None, stored=True, question=question.id)
    if (model := outside.filter(name=name).first()) is None:
        return set()
    labels = stored_values(project, question)
    return {
        Predicted(item_id, labels[value_id], sure, reason)
        for batch in sql.batches(item_ids, BATCH)
        for item_id, value_id, sure, reason in predictions.of_items(model.pk, batch).values_list(
            "item", "value", "confidence", "reason"
        )
    }


def model_labelled(project: Project, question: Question) -> set[int]:
    """Return the items that have a model's accepted label for the question."""
    return set(model_labels_of(project, question).values_list("item", flat=True))
