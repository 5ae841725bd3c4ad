"""Giving members their next items. An item that is given is held for them for a while."""

from typing import NamedTuple

from django.utils import timezone

from annotation.answers import gold_rules
from annotation.answers.exposure import SEEN_IN_BULK
from annotation.answers.gold import settle
from annotation.answers.reader import from_json
from annotation.db import sql
from annotation.db.locks import locked
from annotation.models import Assignment, Member
from annotation.onboarding import probes, training_round
from annotation.rounds import serving
from annotation.team.headcount import recount_team
from annotation.work import holds, payloads
from annotation.work.suggestions import find_offer, record_offer

MAX_AHEAD = 10
_PAST_THE_END = 2**62
_FOLLOW_UPS = "FROM annotation_assignment WHERE member_id = %s AND due IS NOT NULL AND due <> '[]'"


class _Vacancy(NamedTuple):
    item_id: int
    rank: int
    round: int
    blind: bool
    answer_count: int
    min_answers: int
    # `Item.ask` as it is stored.
    ask: str | None
    # Whether the member has never had the item.
    is_new: bool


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
        for id, item_id, ask in unaided.values_list("id", "item", "asked"):
            if offer := find_offer(project, item_id, ask):
                held.filter(id=id).update(assisted=True, suggestion=offer.sent)
                record_offer(project, id, offer)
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
        f"UNION ALL SELECT id, FALSE FROM (SELECT id {_FOLLOW_UPS} ORDER BY id LIMIT %s) AS due",
        [member.pk, member.pk, size],
    )
    hand = pilot + sorted(id for id, is_held in found if is_held and id not in pilot)
    follow_ups = [] if pilot else sorted(id for id, is_held in found if not is_held)
    size = within_quota(member, size - len(follow_ups))
    if len(hand) < size and (probe := probes.hold_probe(member)):
        hand.append(probe)
    while len(hand) < size:
        vacancy = _claim_next_vacancy(member)
        if vacancy is None and holds.release_stale_holds(member.project):
            vacancy = _claim_next_vacancy(member)
        if vacancy is None:
            break
        hand.append(_hold(member, vacancy, suggest=True))
    return follow_ups + hand[:size]


def hold_item(member: Member, item_id: int, *, suggest: bool = False) -> int | None:
    """Hold this item if it has a place for the member, and return the assignment's id."""
    if pilot := serving.hold_pilot_items(member, size=1, item_id=item_id):
        return pilot[0]
    vacancy = _claim_vacancy(member, "i.id = %s", [item_id])
    return _hold(member, vacancy, suggest=suggest) if vacancy else None


def count_left(member: Member, *, at_most: int) -> int:
    """Return how many items the member could answer now, follow-ups included."""
    if member.set_aside:
        return 0
    held = member.assignments.filter(status=Assignment.Status.HELD)
    new = held.exclude(kind__in=[Assignment.Kind.TRAINING, Assignment.Kind.PILOT]).count()
    new += serving.count_to_do(member.project, member).total()
    new = within_quota(member, new + _count_vacancies(member, at_most=at_most))
    return min(new + sql.rows(f"SELECT COUNT(*) {_FOLLOW_UPS}", [member.pk])[0][0], at_most)


def within_quota(member: Member, wanted: int) -> int:
    """Return how many of this many new items the member's quota allows."""
    return wanted if member.quota is None else min(wanted, max(member.quota - member.answered, 0))


def _count_vacancies(member: Member, *, at_most: int) -> int:
    source, parameters = _open_items(member, 'i."rank" >= %s', [member.cursor])
    counted = f"SELECT COUNT(*) FROM (SELECT 1 {source} LIMIT %s) AS found"
    return sql.rows(counted, [*parameters, at_most])[0][0]


def _open_items(member: Member, condition: str, parameters: list[int]) -> tuple[str, list[int]]:
    """Return a query from its FROM onwards, and its parameters."""
    project = member.project
    if project.has_pilot:
        condition += f" AND {serving.NOT_IN_A_PILOT}"
    if project.principal_id not in (None, member.pk):
        # The last place on an item is kept for the principal annotator.
        condition += (
            " AND (i.vacancies > 1 OR i.min_answers > 0 OR EXISTS (SELECT 1 FROM "
            "annotation_assignment p WHERE p.item_id = i.id AND p.member_id = %s "
            "AND p.round = i.round AND p.status <> 'released') OR NOT EXISTS (SELECT 1 FROM "
            "annotation_member p WHERE p.id = %s AND p.status = 'active'))"
        )
        parameters = [*parameters, project.principal_id, project.principal_id]
    return (
        "FROM annotation_member m CROSS JOIN annotation_item i "
        # "+ 0" keeps the planner on the index of free places.
        "WHERE m.id = %s AND i.project_id = %s AND i.vacancies > 0 AND i.id + 0 <= %s "
        f"AND {condition} AND (i.round > 0 OR NOT {SEEN_IN_BULK}) "
        "AND NOT EXISTS (SELECT 1 FROM annotation_assignment a WHERE a.item_id = i.id "
        "AND a.member_id = m.id AND a.round = i.round AND a.status <> 'released') "
        f'AND {holds.DOCUMENT_IS_OPEN} ORDER BY i."rank"',
        [member.pk, project.pk, project.last_item_id, *parameters],
    )


def _claim_vacancy(member: Member, condition: str, parameters: list[int]) -> _Vacancy | None:
    """Take a place on the first item `i` that meets the condition and is open to the member."""
    source, parameters = _open_items(member, condition, parameters)
    found = sql.row(
        "UPDATE annotation_item SET vacancies = vacancies - 1 "
        f"WHERE id = (SELECT i.id {source} LIMIT 1) "
        'RETURNING id, "rank", round, blind, answer_count, min_answers, ask, NOT EXISTS (SELECT 1 '
        "FROM annotation_assignment own WHERE own.item_id = annotation_item.id "
        "AND own.member_id = %s)",
        [*parameters, member.pk],
    )
    return _Vacancy(*found) if found else None


def _claim_next_vacancy(member: Member) -> _Vacancy | None:
    vacancy = _claim_vacancy(
        member,
        'i."rank" >= (SELECT "cursor" FROM annotation_member WHERE id = %s)',
        [member.pk],
    )
    cursor = vacancy.rank if vacancy else _PAST_THE_END
    sql.execute('UPDATE annotation_member SET "cursor" = %s WHERE id = %s', [cursor, member.pk])
    return vacancy


def _hold(member: Member, vacancy: _Vacancy, *, suggest: bool) -> int:
    """Give the member the place that was claimed for them, and return the assignment's id."""
    project, ask = member.project, from_json(vacancy.ask)
    required = gold_rules.required_answers(project, blind=vacancy.blind)
    is_tiebreak = vacancy.min_answers > vacancy.answer_count >= required
    offer = find_offer(project, vacancy.item_id, ask) if suggest and not vacancy.blind else None
    id = holds.take(
        member,
        vacancy.item_id,
        round=vacancy.round,
        kind=Assignment.Kind.TIEBREAK if is_tiebreak else Assignment.Kind.WORK,
        ask=ask,
        suggestion=offer.sent if offer else None,
        is_new=vacancy.is_new,
    )
    if offer:
        record_offer(project, id, offer)
    if ask:
        # The next place can be for fewer questions.
        settle(project, [vacancy.item_id])
    return id
