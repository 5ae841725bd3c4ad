"""A project's items and gold, in the form that the models read."""

import datetime
from collections.abc import Sequence
from dataclasses import dataclass

from django.db.models import Exists, OuterRef, QuerySet

from annotation import label_sets
from annotation.codebook import LabelIds
from annotation.db import sql
from annotation.models import Assignment, Item, Project
from classifier.learn import Example
from classifier.models import Correction

BATCH = 1_000


@dataclass(frozen=True)
class Gold:
    """One entry in each list for every item that has gold."""

    item_ids: list[int]
    label_set_ids: list[int]
    examples: list[Example]
    answers: list[LabelIds]
    dates: list[datetime.date | None]
    assisted: list[bool]


def every_item(project: Project) -> QuerySet[Item]:
    """`project.items` for a pass over them all, which is ten times quicker in the order of ids."""
    return project.stored_items.filter(id__range=(0, project.last_item_id))


def gold_items(project: Project) -> QuerySet[Item]:
    """The items that models learn from and are scored on: gold of unknown valence is left out."""
    # By state, which has an index.
    items = project.items.filter(state__in=Item.STATES_WITH_GOLD, gold__isnull=False)
    return items.exclude(gold__in=label_sets.lacking_valence(project))


def saw_a_prediction() -> Exists:
    """True of an item whose gold a model may have swayed.

    Rejected suggestions count too: keeping only those would score a model on its mistakes.
    """
    answered = Assignment.objects.filter(item=OuterRef("pk"), assisted=True, status="answered")
    return Exists(answered) | Exists(Correction.objects.filter(item=OuterRef("pk")))  # type: ignore[return-value]


def read_gold(project: Project) -> Gold:
    items = gold_items(project).annotate(swayed=saw_a_prediction())
    found = sorted(items.values_list("id", "gold", "date", "swayed"))
    examples = read_examples([row[0] for row in found])
    found = [row for row in found if row[0] in examples]
    answers = label_sets.answers(project)
    return Gold(
        item_ids=[row[0] for row in found],
        label_set_ids=[row[1] for row in found],
        examples=[examples[row[0]] for row in found],
        answers=[answers[row[1]] for row in found],
        dates=[row[2] for row in found],
        assisted=[bool(row[3]) for row in found],
    )


def read_examples(item_ids: Sequence[int]) -> dict[int, Example]:
    """Those of the items that still exist, each with the sentences around it."""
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
