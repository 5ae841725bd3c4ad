"""A curator's look at the predictions, and the corrections that turn them into gold."""

from collections.abc import Sequence
from types import EllipsisType
from typing import Any

from django.db.models import QuerySet

from annotation import label_sets
from annotation.answers import exposure
from annotation.codebook import NONE_APPLIES
from annotation.codebook.groups import labels_under
from annotation.db.locks import locked
from annotation.errors import ConflictError
from annotation.items.conditions import sets_holding
from annotation.models import Member, Project
from classifier.models import Correction, Prediction, Predictor
from goldstandard.decisions.outcomes import decide, find_item, to_replace
from goldstandard.models import Decision


def selected(
    project: Project, model: Predictor, *, label: str = "", with_gold: bool = True
) -> QuerySet[Prediction]:
    # Through `model.predictions`, a caller's `only` would cost a query for each row.
    found = Prediction.objects.filter(predictor=model)
    if label:
        ids = (
            frozenset()
            if label == NONE_APPLIES
            else labels_under(project.codebook.question(), label)
        )
        found = found.filter(label_set__in=sets_holding(label_sets.answers(project), ids))
    return found if with_gold else found.filter(item__gold=None).exclude(item__state="excluded")


def shown(
    member: Member, page: Sequence[Prediction], *, reveal: bool = False
) -> list[dict[str, Any]]:
    """The rows that the member gets to see, which is recorded.

    Unless they ask to `reveal` them, it leaves out the items that they may still be given.
    """
    project = member.project
    items = project.items.filter(id__in=[one.item_id for one in page]).select_related("document")
    visible = (items if reveal else items.exclude(exposure.may_still_be_given(member))).in_bulk()
    exposure.reveal(member, list(visible))
    decisions = to_replace(list(visible.values()))
    choosable = {
        id
        for id, answer in label_sets.answers(project).items()
        if project.codebook.question().can_choose(answer)
    }
    used = {one.label_set_id for one in page} | {item.gold_id or 0 for item in visible.values()}
    names = {
        id: label_sets.names(project, key)
        for id, key in project.label_sets.filter(id__in=used).values_list("id", "key")
    }
    return [
        {
            "item": item.pk,
            "key": item.key,
            "text": item.text,
            "target": item.target,
            "document": item.document.name if item.document else None,
            "labels": names[one.label_set_id],
            "confidence": one.confidence,
            "can_confirm": one.label_set_id in choosable,
            "gold": names.get(item.gold_id or 0),
            "decision": _described(decisions[item.pk]) if item.pk in decisions else None,
        }
        for one in page
        if (item := visible.get(one.item_id))
    ]


def correct(
    member: Member,
    *,
    item_id: int,
    labels: Sequence[str],
    replaces: int | None = None,
    gold_seen: Sequence[str] | EllipsisType | None = ...,
) -> Decision:
    """Confirm or change a prediction, which makes it gold. Sent twice, it makes one decision.

    `gold_seen` is the gold that the curator was shown, or None for none. Any other is refused.
    """
    project = member.project
    with locked(project):
        item = find_item(project, item_id)
        gold = label_sets.read(project, item.gold.key) if item.gold else None
        standing = to_replace([item]).get(item.pk)
        is_own_gold = standing and standing.author_id == member.pk and standing.label_set_id
        if standing and is_own_gold and gold == project.codebook.question().answer(labels):
            return standing
        if gold_seen is not ... and gold_seen != (
            None if gold is None else project.codebook.question().names(gold)
        ):
            raise ConflictError("This item's gold has changed since you saw it.", field="gold_seen")
        decision = decide(member, item_id=item_id, labels=labels, replaces=replaces)
        Correction.objects.get_or_create(item_id=item_id)
    return decision


def _described(decision: Decision) -> dict[str, Any]:
    author = decision.author.name if decision.author else None
    return {"id": decision.pk, "outcome": decision.outcome, "author": author}
