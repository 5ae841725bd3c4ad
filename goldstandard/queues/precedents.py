"""The items with gold that are most like those before a curator."""

from collections import defaultdict
from collections.abc import Sequence
from typing import Any

from django.db.models import Exists, F, OuterRef, Subquery, Window
from django.db.models.functions import RowNumber

from annotation.answers import exposure
from annotation.models import Gold, Item
from goldstandard.decisions.descriptions import describe_gold
from goldstandard.decisions.focus import Focus, Payload
from goldstandard.models import Precedent

MAX_PRECEDENTS = 4
# Texts that are less alike than this share a word or two by chance.
MIN_SIMILARITY = 0.2
_MAX_EQUAL_TEXTS = 5 * MAX_PRECEDENTS


def describe_precedents(focus: Focus, items: Sequence[Item]) -> dict[int, list[Payload]]:
    """Return the best few for each item, by its id. They now count as seen.

    A model stored those that are alike. Equal texts are looked up here, so that a decision counts
    from the moment that it is made.
    """
    golds = Gold.objects.filter(
        item=OuterRef("pk"), question__in=focus.question_ids, value__isnull=False
    )
    latest = golds.exclude(decided_at=None).order_by("-decided_at").values("decided_at")[:1]
    with_gold = Item.objects.filter(Exists(golds)).annotate(decided_at=Subquery(latest))
    with_gold = with_gold.exclude(exposure.may_still_be_given(focus.member))

    scores: dict[int, dict[int, float]] = defaultdict(dict)
    alike = Precedent.objects.filter(
        item__in=items, question__in=focus.question_ids, score__gte=MIN_SIMILARITY
    )
    for id, other_id, score in alike.order_by("score").values_list("item", "other", "score"):
        scores[id][other_id] = score
    newest_first = Window(RowNumber(), "fingerprint", F("decided_at").desc(nulls_last=True))
    equal = with_gold.filter(project=focus.project, fingerprint__in={i.fingerprint for i in items})
    equal = equal.annotate(place=newest_first).filter(place__lte=_MAX_EQUAL_TEXTS + 1)
    for other_id, fingerprint in equal.values_list("id", "fingerprint"):
        for item in items:
            if item.fingerprint == fingerprint and item.pk != other_id:
                scores[item.pk][other_id] = 1.0

    wanted = {id for found in scores.values() for id in found}
    others = with_gold.select_related("document").in_bulk(wanted)
    best = {item.pk: _choose_best(item, scores[item.pk], others) for item in items}
    shown = {other.pk: other for found in best.values() for other, _ in found}
    exposure.reveal(focus.member, list(shown))
    described = dict(zip(shown, describe_gold(focus, list(shown.values())), strict=True))
    return {
        id: [described[other.pk] | {"score": score} for other, score in found]
        for id, found in best.items()
    }


def _choose_best(
    item: Item, scores: dict[int, float], others: dict[int, Any]
) -> list[tuple[Item, float]]:
    """Prefer the same text and target, then a curator's decision, then likeness, then the newer."""

    def rate(id: int) -> tuple[bool, bool, float, float]:
        other = others[id]
        return (
            scores[id] == 1 and other.target == item.target,
            other.decided_at is not None and other.state != Item.State.IMPORTED,
            scores[id],
            other.decided_at.timestamp() if other.decided_at else 0,
        )

    ranked = sorted((id for id in scores if id in others), key=rate, reverse=True)
    return [(others[id], scores[id]) for id in ranked[:MAX_PRECEDENTS]]
