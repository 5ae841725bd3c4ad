"""Giving a member the items of their open pilots. The caller holds the project's lock."""

from collections import Counter
from typing import Any

from annotation.answers.exposure import SEEN_IN_BULK
from annotation.db import sql
from annotation.models import Assignment, Member, Project, Round
from annotation.work import holds

FINISHED = (Assignment.Status.ANSWERED, Assignment.Status.SKIPPED)
# True of an item `i` that no open pilot keeps from the study.
NOT_IN_A_PILOT = (
    "NOT EXISTS (SELECT 1 FROM annotation_pilotitem p JOIN annotation_round r "
    "ON r.id = p.round_id WHERE p.item_id = i.id AND r.ended_at IS NULL)"
)
# Each item `i` of an open pilot `r` that a member `m` can still answer independently.
_TO_DO = (
    "FROM annotation_round r JOIN annotation_member m ON m.project_id = r.project_id "
    "CROSS JOIN annotation_pilotitem p CROSS JOIN annotation_item i "
    "WHERE r.project_id = %s AND r.ended_at IS NULL AND p.round_id = r.id AND i.id = p.item_id "
    "AND (EXISTS (SELECT 1 FROM annotation_round_annotators n WHERE n.round_id = r.id "
    "AND n.member_id = m.id) OR (r.is_for_everyone AND m.annotates "
    "AND NOT EXISTS (SELECT 1 FROM annotation_worker w WHERE w.member_id = m.id))) "
    "AND NOT EXISTS (SELECT 1 FROM annotation_assignment a WHERE a.item_id = i.id "
    "AND a.member_id = m.id AND (a.exposed OR a.assisted OR a.status NOT IN ('held', 'released'))) "
    f"AND NOT {SEEN_IN_BULK} AND {holds.DOCUMENT_IS_OPEN}"
)


def hold_pilot_items(member: Member, *, size: int, item_id: int | None = None) -> list[int]:
    """Hold the member's next pilot items, or only this one, and return the assignments' ids."""
    if not member.project.has_pilot:
        return []
    found = sql.rows(
        "SELECT i.id, r.number, (SELECT h.id FROM annotation_assignment h WHERE h.item_id = i.id "
        f"AND h.member_id = m.id AND h.round = r.number AND h.status = 'held') {_TO_DO} "
        f"AND m.id = %s {'AND i.id = %s' if item_id else ''} ORDER BY r.number, p.turn LIMIT %s",
        [member.project.pk, member.pk, *([item_id] if item_id else []), size],
    )
    return [
        held or holds.take(member, id, round=number, kind=Assignment.Kind.PILOT)
        for id, number, held in found
    ]


def count_to_do(project: Project, member: Member | None = None) -> Counter[tuple[int, int]]:
    """Count, by a pilot's number and a member's id, the items that await that member."""
    if not project.has_pilot:
        return Counter()
    found = sql.rows(
        f"SELECT r.number, m.id, COUNT(*) {_TO_DO} {'AND m.id = %s' if member else ''} "
        "GROUP BY r.number, m.id",
        [project.pk, member.pk] if member else [project.pk],
    )
    return Counter({(number, id): count for number, id, count in found})


def pilot_progress(member: Member) -> dict[str, Any] | None:
    """Return how far the member is in the first pilot that has items for them, if any has."""
    if not (to_do := count_to_do(member.project, member)):
        return None
    (number, _), left = min(to_do.items())
    done = member.assignments.filter(
        item__draws__round__number=number, round=number, status__in=FINISHED
    ).count()
    name = Round.objects.values_list("name", flat=True).get(project=member.project, number=number)
    return {"name": name, "number": number, "answered": done, "total": done + left}
