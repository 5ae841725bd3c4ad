"""The gold items behind a suggestion."""

from typing import Any

from django.db.models import Exists, OuterRef, Q

from annotation import label_sets
from annotation.answers import exposure, gold_rules
from annotation.errors import InputError
from annotation.models import Assignment, Item, Member, Suggestion

MAX_EXAMPLES = 5


def suggestion_examples(member: Member, item_id: int) -> list[dict[str, Any]]:
    """Those that the member may see, nearest first. That they have seen them is recorded."""
    project = member.project
    if not member.assignments.filter(item=item_id).exclude(suggestion=None).exists():
        raise InputError(f"You were sent no suggestion for item {item_id}.", field="item")
    ids = Suggestion.objects.filter(item=item_id).values_list("examples", flat=True).first() or []
    # The gold of a duplicate gives an item's away just as well as its own.
    twins = Item.objects.filter(project=project, fingerprint=OuterRef("fingerprint"))
    held = member.assignments.filter(item=OuterRef("pk"), status=Assignment.Status.HELD)
    awaited = Q(
        blind=True, public=False, answer_count__lt=gold_rules.required_answers(project, blind=True)
    )
    hidden = exposure.may_still_be_given(member) | Exists(held) | awaited | Q(id=item_id)
    allowed = Item.objects.filter(id__in=ids, gold__isnull=False).exclude(
        Exists(twins.filter(hidden))
    )
    found = allowed.values("id", "project", "text", "target", "gold__key")
    shown = sorted(
        (one for one in found if one["project"] == project.pk), key=lambda one: ids.index(one["id"])
    )[:MAX_EXAMPLES]
    exposure.reveal(member, [one["id"] for one in shown])
    return [
        {
            "text": one["text"],
            "target": one["target"],
            "labels": label_sets.names(project, one["gold__key"]),
        }
        for one in shown
    ]
