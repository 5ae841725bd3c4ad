"""A project's items and gold, in the form that the models read."""

import datetime
from collections.abc import Sequence
from dataclasses import dataclass

from django.db.models import Exists, OuterRef, QuerySet
from django.db.models.expressions import RawSQL

from annotation.answers.reader import gold_of
from annotation.answers.values import stored_labels, uncertain_value_ids
from annotation.codebook import CANNOT_TELL, LabelIds, Question
from annotation.db import sql
from annotation.models import Assignment, Gold, Item, Project
from annotation.models.answers import ModelLabel
from classifier.learn import Example
from classifier.models import Correction

BATCH = 1_000
# An item, its value, its date, and whether a model may have swayed it.
GoldRow = tuple[int, int, datetime.date | None, bool]


@dataclass(frozen=True)
class TrainingGold:
    """One entry in each list for every item that has gold for a question."""

    item_ids: list[int]
    value_ids: list[int]
    examples: list[Example]
    answers: list[LabelIds]
    dates: list[datetime.date | None]
    assisted: list[bool]


def every_item(project: Project) -> QuerySet[Item]:
    """Select `project.items` for a pass over them all, ten times quicker in the order of ids."""
    return project.stored_items.filter(id__range=(0, project.last_item_id))


def learnable_gold(project: Project, question: Question) -> QuerySet[Gold]:
    """Select the gold that models learn from and are scored on.

    That leaves out "cannot tell" and unknown valences. Where a question is not asked, it has none.
    """
    return gold_of(project, question).exclude(value__in=uncertain_value_ids(project, question))


def count_learnable(project: Project, question: Question) -> int:
    """Count `learnable_gold`. Unless some values are uncertain, an index is enough for that."""
    if uncertain_value_ids(project, question):
        return learnable_gold(project, question).count()
    own = project.golds.filter(question=question.id, item__lte=project.last_item_id)
    return own.filter(state__in=Item.STATES_WITH_GOLD).count()


def first_learnable(project: Project, question: Question, count: int) -> RawSQL:
    """List, for `__in`, the ids of up to `count` items of `learnable_gold`."""
    gold = learnable_gold(project, question).filter(state__in=Item.STATES_WITH_GOLD)
    return sql.listed([*gold.values_list("item", flat=True)[:count]] or [0])


def saw_a_prediction() -> Exists:
    """Return a condition on gold: a model may have swayed it.

    Rejected suggestions count too: keeping only those would score a model on its mistakes.
    """
    answered = Assignment.objects.filter(item=OuterRef("item"), assisted=True, status="answered")
    corrected = Correction.objects.filter(item=OuterRef("item"), question=OuterRef("question"))
    # Wherever a curator looks at the item, its accepted label is in view.
    accepted = ModelLabel.objects.filter(item=OuterRef("item"), question=OuterRef("question"))
    return Exists(answered) | Exists(corrected) | Exists(accepted)  # type: ignore[return-value]


def read_gold(project: Project, question: Question) -> TrainingGold:
    return gold_from(project, question, gold_rows(project, question))


def gold_rows(project: Project, question: Question) -> list[GoldRow]:
    gold = learnable_gold(project, question).annotate(swayed=saw_a_prediction())
    return sorted(gold.values_list("item", "value", "item__date", "swayed"))


def gold_from(project: Project, question: Question, found: list[GoldRow]) -> TrainingGold:
    examples = read_examples([row[0] for row in found])
    found = [row for row in found if row[0] in examples]
    answers = stored_labels(project, question)
    # The first "cannot tell" may have come since the gold was selected.
    found = [row for row in found if answers[row[1]] != CANNOT_TELL]
    return TrainingGold(
        item_ids=[row[0] for row in found],
        value_ids=[row[1] for row in found],
        examples=[examples[row[0]] for row in found],
        answers=[answers[row[1]] for row in found],
        dates=[row[2] for row in found],
        assisted=[bool(row[3]) for row in found],
    )


def read_examples(item_ids: Sequence[int]) -> dict[int, Example]:
    """Return those of the items that still exist, each with the sentences around it."""
    examples = {}
    for start in range(0, len(item_ids), BATCH):
        batch = item_ids[start : start + BATCH]
        for id, *texts in sql.rows(
            "SELECT i.id, i.text, i.target, d.name, b.text, a.text FROM annotation_item i "
            "LEFT JOIN annotation_document d ON d.id = i.document_id "
            "LEFT JOIN annotation_item b ON b.document_id = i.document_id "
            'AND b."position" = i."position" - 1 '
            "LEFT JOIN annotation_item a ON a.document_id = i.document_id "
            'AND a."position" = i."position" + 1 '
            f"WHERE i.id IN ({sql.marks(batch)}) ORDER BY i.id",
            batch,
        ):
            examples[id] = Example(*(text or "" for text in texts))
    return examples
