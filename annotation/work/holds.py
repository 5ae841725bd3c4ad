"""Holding an item for a member, and letting it go. The caller holds the project's lock."""

import json
from datetime import timedelta
from typing import Any

from django.db.models import Q

from annotation import clock
from annotation.answers.gold import settle
from annotation.db import sql
from annotation.models import Assignment, Member, Project

HOLD = timedelta(minutes=15)

# True of an item `i` unless its document is kept for people other than the member `m`.
# With "= 1", PostgreSQL expects it of few items, and sorts them all instead of using the index.
DOCUMENT_IS_OPEN = (
    "COALESCE((SELECT MAX(CASE WHEN d.member_id = m.id THEN 1 ELSE 0 END) FROM "
    "annotation_document_assignees d WHERE d.document_id = i.document_id), 1) <> 0"
)


def take(
    member: Member,
    item_id: int,
    *,
    round: int,
    kind: Assignment.Kind,
    ask: list[int] | None = None,
    suggestion: dict[str, Any] | None = None,
    is_new: bool = False,
) -> int:
    """Hold the item for the member to answer `ask` or all questions; return the assignment's id.

    `is_new` says that they are known not to have held it in this round before.
    """
    place = [item_id, member.pk, round]
    sent = [ask and json.dumps(ask), bool(suggestion), suggestion and json.dumps(suggestion)]
    if not is_new and (
        again := sql.row(
            "UPDATE annotation_assignment SET status = 'held', kind = %s, served_at = %s, "
            "asked = %s, assisted = assisted OR %s, suggestion = COALESCE(%s, suggestion) "
            "WHERE item_id = %s AND member_id = %s AND round = %s AND (kind = 'repeat') = %s "
            "RETURNING id",
            [kind.value, sql.now(), *sent, *place, kind == Assignment.Kind.REPEAT],
        )
    ):
        return again[0]
    # What they saw in an earlier round, a suggestion included, they have still seen.
    ((id,),) = sql.rows(
        "INSERT INTO annotation_assignment (item_id, member_id, round, kind, status, version, "
        "served_at, asked, assisted, suggestion, exposed) "
        "VALUES (%s, %s, %s, %s, 'held', %s, %s, %s, %s, %s, EXISTS (SELECT 1 FROM "
        "annotation_assignment WHERE item_id = %s AND member_id = %s AND (exposed OR assisted))) "
        "RETURNING id",
        [*place, kind.value, member.project.version, sql.now(), *sent, *place[:2]],
    )
    return id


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
