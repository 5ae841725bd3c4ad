"""Giving members their next items. An item that is given is held for them for a while."""

from django.utils import timezone

from annotation.answers.gold import settle
from annotation.db import sql
from annotation.db.locks import locked
from annotation.models import Assignment, Member
from annotation.onboarding import probes, training_round
from annotation.rounds import serving
from annotation.team.headcount import recount_team
from annotation.work import holds, payloads, vacancies
from annotation.work.assignment_rows import write_assignments
from annotation.work.desk import FOLLOW_UPS, Desk
from annotation.work.suggestions import find_offer

MAX_AHEAD = 10
_PAST_THE_END = 2**62


def next_items(member: Member, *, ahead: int = 0) -> list[payloads.Served]:
    """Return the item that the member holds or is now given, and up to `ahead` more."""
    project = member.project
    with locked(project, member):
        if not member.annotates:
            member.annotates = True
            member.save(update_fields=["annotates"])
            recount_team(project)
        held = member.assignments.filter(status=Assignment.Status.HELD)
        held.update(served_at=timezone.now())
        holds.release_stale_holds(project)
        unaided = held.filter(assisted=False, item__blind=False, kind__in=Assignment.KINDS_FOR_GOLD)
        for item_id, round, kind, ask in unaided.values_list("item", "round", "kind", "asked"):
            if offer := find_offer(project, item_id, ask):
                row = holds.hold_row(project, item_id, round, kind, ask=ask, offer=offer)
                write_assignments(member, [row])
        return payloads.served(project, fill_hand(member, size=1 + ahead))


def give_back(member: Member, assignments: list[int]) -> None:
    """Free for others the items that the member holds and will not get to."""
    with locked(member.project, member):
        holds.release(
            member.project, member=member, pk__in=assignments, kind__in=Assignment.KINDS_FOR_GOLD
        )


def fill_hand(member: Member, *, size: int) -> list[int]:
    """Hold items for the member until they have `size`, and return the assignments' ids.

    The items of a pilot come first. Then come follow-ups, which need no hold and no quota limits.
    The caller holds the project's lock.
    """
    if member.status != Member.Status.ACTIVE or member.set_aside:
        return []
    if training_round.is_held_back(member):
        training = training_round.hold_training_items(member, size=size)
        if training_round.is_held_back(member):
            return training
    pilot = serving.hold_pilot_items(member, size=within_quota(member, size))
    found = sql.rows(
        "SELECT id, TRUE FROM annotation_assignment WHERE member_id = %s AND status = 'held' "
        f"UNION ALL SELECT id, FALSE FROM (SELECT id {FOLLOW_UPS} ORDER BY id LIMIT %s) AS due",
        [member.pk, member.pk, size],
    )
    hand = pilot + sorted(id for id, is_held in found if is_held and id not in pilot)
    follow_ups = [] if pilot else sorted(id for id, is_held in found if not is_held)
    size = within_quota(member, size - len(follow_ups))
    if len(hand) < size and (probe := probes.hold_probe(member)):
        hand.append(probe)
    hand += _hold_next(member, size - len(hand))
    if len(hand) < size and holds.release_stale_holds(member.project):
        hand += _hold_next(member, size - len(hand))
    return follow_ups + hand[:size]


def foreseeable_size(member: Member, size: int) -> int:
    """Return how many items `foresee_hand` may give: none, unless ordinary work comes next."""
    is_ordinary = (
        member.status == Member.Status.ACTIVE
        and not member.set_aside
        and not member.project.has_pilot
        and not training_round.is_held_back(member)
    )
    return within_quota(member, size) if is_ordinary else 0


def foresee_hand(member: Member, desk: Desk, *, size: int) -> Desk | None:
    """Return the desk with just what `fill_hand` would give once its own assignment is finished.

    None means that the desk cannot tell.
    """
    size = foreseeable_size(member, size)
    # A save for an earlier round could open its item to the member again, behind their cursor.
    if not size or desk.has_follow_ups or not desk.own.is_of_current_round:
        return None
    if size <= len(desk.held):
        return desk._replace(held=desk.held[:size], free=[])
    free = [pair for pair in desk.free if pair[0].hold.item_id != desk.own.item_id]
    is_full = size == len(desk.held) + len(free)
    return desk if is_full and not probes.is_due(member) else None


def hold_item(member: Member, item_id: int, *, suggest: bool = False) -> int | None:
    """Hold this item if it has a place for the member, and return the assignment's id."""
    if pilot := serving.hold_pilot_items(member, size=1, item_id=item_id):
        return pilot[0]
    held = _hold(member, vacancies.find_on_item(member, item_id, suggest=suggest))
    return held[0] if held else None


def count_left(member: Member, *, at_most: int) -> int:
    """Return how many items the member could answer now, follow-ups included."""
    if member.set_aside:
        return 0
    held = member.assignments.filter(status=Assignment.Status.HELD)
    new = held.exclude(kind__in=[Assignment.Kind.TRAINING, Assignment.Kind.PILOT]).count()
    new += serving.count_to_do(member.project, member).total()
    new = within_quota(member, new + vacancies.count_vacancies(member, at_most=at_most))
    return min(new + sql.rows(f"SELECT COUNT(*) {FOLLOW_UPS}", [member.pk])[0][0], at_most)


def within_quota(member: Member, wanted: int) -> int:
    """Return how many of this many new items the member's quota allows."""
    return wanted if member.quota is None else min(wanted, max(member.quota - member.answered, 0))


def _hold_next(member: Member, count: int) -> list[int]:
    if count <= 0:
        return []
    found = vacancies.find_next(member, count)
    cursor = found[-1].rank if len(found) == count else _PAST_THE_END
    sql.execute('UPDATE annotation_member SET "cursor" = %s WHERE id = %s', [cursor, member.pk])
    return _hold(member, found)


def _hold(member: Member, found: list[vacancies.Vacancy]) -> list[int]:
    """Give the member these places, and return the assignments' ids."""
    places = write_assignments(member, [one.hold for one in found])
    settle(member.project, [one.hold.item_id for one in found])
    return [place.id for place in places]
