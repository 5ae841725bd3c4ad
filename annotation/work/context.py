"""The sentences around an item."""

from typing import Any

from django.db.models import F
from django.http import Http404

from annotation import label_sets
from annotation.models import Assignment, Item, Member

MAX_SENTENCES = 200


def document_window(member: Member, document_id: int, *, start: int, count: int) -> dict[str, Any]:
    """Part of a document, with the member's own labels and nobody else's.

    An annotator may read only documents from which they have been given an item.
    """
    project = member.project
    in_document = Item.objects.filter(document=document_id, id__lte=project.last_item_id)
    given = in_document.filter(assignments__member=member)
    if not project.documents.filter(id=document_id).exists() or not (
        member.is_curator or given.exists()
    ):
        raise Http404("There is no such document among those that you have been given.")
    window = in_document.filter(position__range=(start, start + count)).order_by("position")
    found = list(window.values("id", "position", "text"))
    sentences = [sentence for sentence in found if sentence["position"] < start + count]
    ids = [one["id"] for one in sentences]
    # An item that is to be coded again, or is held as a repeat, shows no earlier answer.
    own = Assignment.objects.filter(member=member, item__in=ids, round=F("item__round"))
    keys = dict(own.order_by("id").values_list("item", "label_set__key"))
    return {
        "sentences": [
            {**one, "labels": label_sets.names(project, keys.get(one["id"]))} for one in sentences
        ],
        "more": len(found) > len(sentences),
    }
