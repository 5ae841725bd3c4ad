"""A curator's look at the predictions, and the corrections that turn them into gold."""

from collections.abc import Sequence
from typing import Any

from django.db.models import QuerySet

from annotation import label_sets
from annotation.codebook import NONE_APPLIES
from annotation.codebook.naming import labels_under
from annotation.items.conditions import sets_holding
from annotation.locking import locked
from annotation.models import Member, Project
from annotation.work import exposure
from classifier.models import Correction, Prediction, Predictor
from goldstandard.decisions import decide
from goldstandard.models import Decision


def selected(
    project: Project, model: Predictor, *, label: str = "", with_gold: bool = True
) -> QuerySet[Prediction]:
    # Through `model.predictions`, a caller's `only` would cost a query for each row.
    found = Prediction.objects.filter(predictor=model)
    if label:
        ids = frozenset() if label == NONE_APPLIES else labels_under(project.codebook, label)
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
            "gold": names.get(item.gold_id or 0),
        }
        for one in page
        if (item := visible.get(one.item_id))
    ]


def correct(
    member: Member, *, item_id: int, labels: Sequence[str], replaces: int | None = None
) -> Decision:
    """Confirm or change a prediction, which makes it gold."""
    with locked(member.project):
        decision = decide(member, item_id=item_id, labels=labels, replaces=replaces)
        Correction.objects.get_or_create(item_id=item_id)
    return decision
