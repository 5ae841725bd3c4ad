"""Annotators' flags: which of them wait for a curator, and clearing them."""

from collections.abc import Sequence
from datetime import datetime

from django.db.models import Exists, OuterRef, Q, QuerySet
from django.db.models.lookups import IsNull
from django.utils import timezone

from annotation import audit
from annotation.answers import exposure
from annotation.db.locks import locked
from annotation.errors import ConflictError, InputError
from annotation.models import Assignment, Item, Member, Project
from annotation.work.own_work import sum_up_flags
from goldstandard.decisions.focus import Focus, Payload, reveal_unasked
from goldstandard.models import Decision

SHOWN_AT_THE_DESK = Q(kind__in=Assignment.KINDS_FOR_GOLD)


def find_flags(project: Project, *, waiting: bool) -> QuerySet[Assignment]:
    """Return the flags that wait for a curator, or those on items that one has decided since.

    A decision counts only if its curator was shown the flag: not one in bulk, and not for a flag
    that was raised outside the work that gold follows from, such as in training or a pilot.
    """
    decided_since = Decision.objects.filter(
        Q(created_at__gte=OuterRef("flag_given_at")) | Q(IsNull(OuterRef("flag_given_at"), True)),
        item=OuterRef("item"),
        batch=None,
        undone_at=None,
    )
    dealt_with = SHOWN_AT_THE_DESK & Exists(decided_since)
    found = Assignment.objects.filter(item__in=project.items.filter(flagged=True), flagged=True)
    return found.exclude(dealt_with) if waiting else found.filter(dealt_with)


def describe_flags(focus: Focus, flags: Sequence[Assignment]) -> list[Payload]:
    """Return the flags with their items, which now count as seen.

    A comment can give an answer away, so it is kept from a member who may still be given its item.
    """
    shown = reveal_unasked(focus.member, {flag.item_id for flag in flags})
    return [
        {
            "id": flag.pk,
            "item": focus.describe_item(flag.item),
            "state": flag.item.state if is_shown else None,
            "comment": flag.comment if is_shown else None,
            "annotator": flag.member.name
            if is_shown and exposure.names_shown(focus.project, flag.item)
            else None,
            "during": flag.kind,
            "given_at": flag.flag_given_at,
        }
        for flag in flags
        for is_shown in [flag.item_id in shown]
    ]


def with_details(flags: QuerySet[Assignment]) -> QuerySet[Assignment]:
    return flags.select_related("item__document", "member").order_by("id")


def clear_flag(curator: Member, *, flag_id: int, given_at: datetime | None = None) -> bool:
    """Take a flag down, and return whether it was up. Its comment stays with the item.

    `given_at` is that of the flag as the curator saw it, so that a newer one is not cleared unread.
    """
    project = curator.project
    with locked(project, curator):
        flag = Assignment.objects.filter(pk=flag_id, member__project=project).first()
        if flag is None:
            raise InputError(f"This project has no flag {flag_id}.", field="flag")
        if not flag.flagged:
            return False
        if given_at and flag.flag_given_at != given_at:
            raise ConflictError(
                "This flag has changed since you saw it. Read it again before you clear it.",
                field="given_at",
            )
        # The time keeps a flag that is sent again from coming back.
        flag.flagged, flag.flag_given_at = False, timezone.now()
        flag.save(update_fields=["flagged", "flag_given_at"])
        sum_up_flags(flag.item_id)
        key = Item.objects.values_list("key", flat=True).get(pk=flag.item_id)
        audit.record(project, "gold", f"Cleared a flag: item {key}", by=curator)
        return True
