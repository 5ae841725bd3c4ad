"""How each person did in training, on hidden checks, and against their own earlier answers."""

from collections import defaultdict
from collections.abc import Sequence
from typing import Any, NamedTuple

from django.db.models import Count, OuterRef, Subquery

from annotation import label_sets
from annotation.models import Assignment, Member, Project, Role

Status, Kind = Assignment.Status, Assignment.Kind


class Score(NamedTuple):
    right: int = 0
    answered: int = 0


def scores(project: Project, kind: str, members: Sequence[Member]) -> dict[int, Score]:
    """By member id, the answers that equal gold or, for repeats, the member's first answer."""
    # Repeating its condition lets SQLite use the small index of the rows that are not work.
    rows = Assignment.objects.exclude(kind=Kind.WORK).filter(member__in=members, kind=kind)
    if kind == Kind.TRAINING:
        # Otherwise skipping the hard ones would be a way to pass.
        rows = rows.filter(status__in=[Status.ANSWERED, Status.SKIPPED])
    else:
        rows = rows.exclude(measured=None)
    standard = "item__gold__key"
    if kind == Kind.REPEAT:
        standard = "first"
        first = Assignment.objects.filter(
            item=OuterRef("item"),
            member=OuterRef("member"),
            round=OuterRef("round"),
            kind=Kind.WORK,
        )
        rows = rows.annotate(first=Subquery(first.values("measured__key")))
    found: dict[int, Score] = defaultdict(Score)
    pairs = rows.values_list("member", "measured__key", standard).annotate(count=Count("id"))
    for member_id, given, expected, count in pairs:
        if expected is not None:
            same = label_sets.match(project, given, expected)
            right, answered = found[member_id]
            found[member_id] = Score(right + same * count, answered + count)
    return dict(found)


def results(project: Project, members: Sequence[Member]) -> list[dict[str, Any]]:
    columns = {"training": Kind.TRAINING, "checks": Kind.CHECK, "repeats": Kind.REPEAT}
    by_kind = {name: scores(project, kind, members) for name, kind in columns.items()}
    return [
        {
            "id": member.pk,
            "name": member.name,
            "state": member.training
            if project.has_training and member.role == Role.ANNOTATOR
            else None,
            **{name: found.get(member.pk, Score())._asdict() for name, found in by_kind.items()},
        }
        for member in members
    ]
