"""The grounds for doubting gold that still hold."""

from collections.abc import Sequence

from django.db.models import F, Q, QuerySet

from annotation import audit, label_sets
from annotation.db.purge import purge
from annotation.errors import InputError
from annotation.models import Item, Member, Project
from annotation.words import counted
from goldstandard.decisions import descriptions
from goldstandard.models import Suspect

Reason = Suspect.Reason
# These can come by the thousand from one reworded sentence.
DISMISSIBLE = (Reason.REDEFINED, Reason.UNMERGED)
# This ground is read from the gold itself, so it has no rows.
NO_VALENCE, NO_VALENCE_TITLE = "valence", "Its valence is unknown"


def standing(project: Project, among: Sequence[int] | None = None) -> QuerySet[Suspect]:
    """One lapses when its item is decided or its gold changes, and returns if that is undone."""
    clashing = Q(other__gold__isnull=False) & ~descriptions.same_answer(
        project, "gold", "other__gold"
    )
    # With the project in the query, SQLite would walk all of its suspects to find these few.
    return (project.suspects if among is None else Suspect.objects.filter(item__in=among)).filter(
        Q(item__decided_at=None) | Q(item__decided_at__lte=F("created_at")),
        Q(other=None) | clashing,
        gold=F("item__gold"),
    )


def with_details(suspects: QuerySet[Suspect]) -> QuerySet[Suspect]:
    return suspects.select_related("label_set", "member", "other__gold", "other__document")


def describe(member: Member, suspects: Sequence[Suspect]) -> list[descriptions.Payload]:
    project = member.project
    named = project.show_names
    shown = descriptions.revealed(member, (one.other_id for one in suspects if one.other_id))
    others = [one.other for one in suspects if one.other and one.other_id in shown]
    described = {one["item"]["id"]: one for one in descriptions.describe_gold(project, others)}
    return [
        {
            "item": one.item_id,
            "reason": one.reason,
            "title": one.get_reason_display(),
            "score": one.score,
            "note": one.note,
            "annotator": one.member.name if one.member and named else None,
            "labels": descriptions.names(project, one.label_set),
            "other": described.get(one.other_id),
        }
        for one in suspects
    ]


def of_unknown_valence(project: Project, item: Item) -> list[descriptions.Payload]:
    """The doubt about gold that lacks a valence, as `describe` would give it. Otherwise none."""
    if not (
        item.gold
        and project.codebook.question().lacks_valence(label_sets.read(project, item.gold.key))
    ):
        return []
    note = "It became gold before its label took a valence. Choose one, or have it coded again."
    doubt = {"item": item.pk, "reason": NO_VALENCE, "title": NO_VALENCE_TITLE, "note": note}
    return [doubt | {"score": 1.0, "annotator": None, "labels": None, "other": None}]


def dismiss(member: Member, *, reason: str) -> int:
    """Keep all the gold that a reworded definition, or an undone merge, put in doubt."""
    if reason not in DISMISSIBLE:
        raise InputError(f"Only {' and '.join(DISMISSIBLE)} can be dismissed.", field="reason")
    doubts = member.project.suspects.filter(reason=reason)
    count = doubts.count()
    purge(doubts)
    detail = f"Kept the gold of {counted(count, 'item')} after: {Reason(reason).label.lower()}"
    audit.record(member.project, "gold", detail, by=member)
    return count
