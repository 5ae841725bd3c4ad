"""The sentences around an item."""

from typing import Any

from django.db.models import F
from django.http import Http404

from annotation.models import Assignment, Item, Member
from annotation.work.own_work import read_given_answers

MAX_SENTENCES = 200


def read_window(member: Member, document_id: int, *, start: int, count: int) -> dict[str, Any]:
    """Return part of a document, with the member's own answers and nobody else's.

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
    latest = dict(own.order_by("id").values_list("item", "id"))
    answers, field = read_given_answers(project.codebook, own), project.codebook.answer_field
    return {
        "sentences": [{**one, field: answers.get(latest.get(one["id"], 0))} for one in sentences],
        "more": len(found) > len(sentences),
    }
