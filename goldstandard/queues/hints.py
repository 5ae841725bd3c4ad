"""The seam through which a model gives curators precedents and gold that looks wrong.

Call these from a background job, outside any transaction. Each replaces what the question had.
"""

from collections.abc import Iterable
from typing import Any, NamedTuple

from django.db import transaction
from django.db.models import Max, Q, QuerySet

from annotation.answers.gold import BATCH
from annotation.answers.values import store_value
from annotation.codebook import LabelIds, Question
from annotation.db import sql
from annotation.db.locks import locked
from annotation.db.purge import purge
from annotation.models import Gold, Item, Project
from goldstandard.models import Precedent, Ruling, Suspect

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


def wanting_precedents(project: Project, question: Question, limit: int = 20_000) -> QuerySet[Item]:
    """Return the question's disputes, and its gold in doubt, that curators will come to first."""
    disputes = project.golds.filter(question=question.id, state=Item.State.DISPUTED)
    worst = disputes.order_by("-severity", "item")[:limit]
    doubts = project.suspects.filter(question=question.id)
    strongest = doubts.order_by("-score", "id")[:MAX_DOUBTS_WITH_PRECEDENTS]
    return Item.objects.filter(Q(id__in=worst.values("item")) | Q(id__in=strongest.values("item")))


def store_precedents(
    project: Project, question: Question, found: Iterable[tuple[int, int, float]]
) -> None:
    """Store triples of an item's id, the id of a like item with gold, and a similarity up to 1.

    Five for an item are plenty. Items that a curator decided are worth more than agreed ones.
    """
    old = limit_to_existing(project.precedents.filter(question=question.id))
    for batch in sql.batches(found, BATCH):
        with transaction.atomic():
            sql.insert_many(
                Precedent,
                ("project_id", "question", "item_id", "other_id", "score"),
                [
                    (project.pk, question.id, int(item), int(other), float(score))
                    for item, other, score in batch
                ],
            )
    purge(old)


def store_suspects(project: Project, question: Question, flags: Iterable[Flag]) -> None:
    """Store a model's doubts, but for gold that a curator has already looked at a second time."""
    old = limit_to_existing(
        project.suspects.filter(question=question.id, reason__in=FOUND_BY_A_MODEL)
    )
    for batch in sql.batches(flags, BATCH):
        with locked(project):
            gold = _find_unreviewed_gold(question, [flag.item_id for flag in batch])
            answers = {flag.answer for flag in batch}
            stored = {
                one: store_value(project, question, one) for one in answers if one is not None
            }
            Suspect.objects.bulk_create(
                Suspect(
                    project=project,
                    item_id=flag.item_id,
                    question=question.id,
                    reason=flag.reason,
                    score=flag.score,
                    gold_id=gold[flag.item_id],
                    other_id=flag.other_id,
                    value_id=None if flag.answer is None else stored[flag.answer],
                )
                for flag in batch
                if flag.item_id in gold
            )
    purge(old)


def limit_to_existing(rows: QuerySet[Any]) -> QuerySet[Any]:
    """Return these rows, and none that are added later."""
    return rows.filter(id__lte=rows.aggregate(last=Max("id", default=0))["last"])


def _find_unreviewed_gold(question: Question, item_ids: list[int]) -> dict[int, int]:
    reviews = Ruling.objects.filter(
        decision__item__in=item_ids,
        decision__undone_at=None,
        question=question.id,
        value__isnull=False,
        previous_gold__isnull=False,
    )
    golds = Gold.objects.filter(item__in=item_ids, question=question.id, value__isnull=False)
    unreviewed = golds.exclude(item__in=reviews.values("decision__item"))
    return dict(unreviewed.values_list("item", "value"))
