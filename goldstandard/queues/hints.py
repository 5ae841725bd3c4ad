"""The seam through which a model gives curators precedents and gold that looks wrong.

Call these from a background job, outside any transaction. Each replaces what was there.
"""

from collections.abc import Iterable
from typing import Any, NamedTuple

from django.db import transaction
from django.db.models import Max, Q, QuerySet

from annotation import label_sets
from annotation.answers.gold import BATCH
from annotation.codebook import LabelIds
from annotation.db import sql
from annotation.db.locks import locked
from annotation.db.purge import purge
from annotation.models import Item, Project
from goldstandard.models import Decision, Precedent, Suspect

MAX_DOUBTS_WITH_PRECEDENTS = 300
FOUND_BY_A_MODEL = (Suspect.Reason.TWIN, Suspect.Reason.MODEL)


class Flag(NamedTuple):
    item_id: int
    # "twin", with `other_id`; or "model", with the model's `answer`.
    reason: str
    # From 0 to 1: the chance that this item's gold is wrong. The queue is in this order.
    score: float
    other_id: int | None = None
    answer: LabelIds | None = None


def wanting_precedents(project: Project, limit: int = 20_000) -> QuerySet[Item]:
    """The disputes, and the gold in doubt, that curators will come to first."""
    disputes = project.items.filter(state=Item.State.DISPUTED).order_by("-severity", "id")[:limit]
    doubts = project.suspects.order_by("-score", "id")[:MAX_DOUBTS_WITH_PRECEDENTS]
    return Item.objects.filter(Q(id__in=disputes.values("id")) | Q(id__in=doubts.values("item")))


def store_precedents(project: Project, found: Iterable[tuple[int, int, float]]) -> None:
    """Each is (an item's id, the id of a like item with gold, similarity from 0 to 1).

    Five for an item are plenty. Items that a curator decided are worth more than agreed ones.
    """
    old = so_far(project.precedents.all())
    for batch in sql.batches(found, BATCH):
        with transaction.atomic():
            sql.insert_many(
                Precedent,
                ("project_id", "item_id", "other_id", "score"),
                [(project.pk, int(item), int(other), float(score)) for item, other, score in batch],
            )
    purge(old)


def store_suspects(project: Project, flags: Iterable[Flag]) -> None:
    """Gold that a curator has already looked at a second time is not flagged again."""
    old = so_far(project.suspects.filter(reason__in=FOUND_BY_A_MODEL))
    for batch in sql.batches(flags, BATCH):
        with locked(project):
            gold = _unreviewed_gold(project, [flag.item_id for flag in batch])
            answers = {flag.answer for flag in batch}
            stored = {one: label_sets.store(project, one) for one in answers if one is not None}
            Suspect.objects.bulk_create(
                Suspect(
                    project=project,
                    item_id=flag.item_id,
                    reason=flag.reason,
                    score=flag.score,
                    gold_id=gold[flag.item_id],
                    other_id=flag.other_id,
                    label_set_id=None if flag.answer is None else stored[flag.answer],
                )
                for flag in batch
                if flag.item_id in gold
            )
    purge(old)


def so_far(rows: QuerySet[Any]) -> QuerySet[Any]:
    """These rows, and none that are added later."""
    return rows.filter(id__lte=rows.aggregate(last=Max("id", default=0))["last"])


def _unreviewed_gold(project: Project, item_ids: list[int]) -> dict[int, int | None]:
    reviews = Decision.objects.filter(
        item__in=item_ids, undone_at=None, label_set__isnull=False, previous_gold__isnull=False
    )
    items = Item.objects.filter(id__in=item_ids).exclude(gold=None)
    return dict(items.exclude(id__in=reviews.values("item")).values_list("id", "gold"))
