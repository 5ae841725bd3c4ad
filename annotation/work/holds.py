"""Holding an item for a member, and letting it go. The caller holds the project's lock."""

import json
from datetime import timedelta

from django.db.models import Q

from annotation import clock
from annotation.answers.gold import settle
from annotation.db import sql
from annotation.models import Assignment, Member, Project
from annotation.work.assignment_rows import AssignmentRow, write_assignments
from annotation.work.suggestions import Offer

HOLD = timedelta(minutes=15)

# True of an item `i` unless its document is kept for people other than the member `m`.
# With "= 1", PostgreSQL expects it of few items, and sorts them all instead of using the index.
DOCUMENT_IS_OPEN = (
    "COALESCE((SELECT MAX(CASE WHEN d.member_id = m.id THEN 1 ELSE 0 END) FROM "
    "annotation_document_assignees d WHERE d.document_id = i.document_id), 1) <> 0"
)


def take(member: Member, item_id: int, *, round: int, kind: Assignment.Kind) -> int:
    """Hold for the member an item that needs no free place, and return the assignment's id."""
    return write_assignments(member, [hold_row(member.project, item_id, round, kind)])[0].id


def hold_row(
    project: Project,
    item_id: int,
    round: int,
    kind: str,
    *,
    ask: list[int] | None = None,
    offer: Offer | None = None,
) -> AssignmentRow:
    """Return the row that holds an item, to be answered for `ask` or for all questions."""
    return AssignmentRow(
        item_id,
        round,
        str(kind),
        "held",
        project.version,
        asked=json.dumps(ask) if ask else None,
        suggestion=json.dumps(offer.sent) if offer else None,
        served_at=sql.now(),
        suggested=offer.value_ids if offer else {},
    )


def release_stale_holds(project: Project) -> bool:
    """Return to the pool the items that people took and left."""
    return release(project, ~Q(served_at__range=clock.last(HOLD)))


def release(project: Project, *conditions: Q, **which: object) -> bool:
    """Let go of the holds that meet the conditions, and return whether there were any."""
    holds = Assignment.objects.filter(
        *conditions, member__in=project.members.all(), status=Assignment.Status.HELD, **which
    )
    item_ids = list(holds.values_list("item", flat=True))
    if item_ids:
        holds.update(status=Assignment.Status.RELEASED)
        settle(project, item_ids)
    return bool(item_ids)
