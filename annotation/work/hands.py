"""Giving members their next items. An item that is given is held for them for a while."""

import json
from typing import NamedTuple

from django.utils import timezone

from annotation.answers import gold_rules
from annotation.answers.exposure import SEEN_IN_BULK
from annotation.answers.gold import settle
from annotation.answers.reader import from_json
from annotation.db import sql
from annotation.db.locks import locked
from annotation.models import Assignment, Member, Project
from annotation.onboarding import practice, probes
from annotation.team.headcount import recount_team
from annotation.work import holds, payloads

MAX_AHEAD = 10
_PAST_THE_END = 2**62
_FOLLOW_UPS = "FROM annotation_assignment WHERE member_id = %s AND due IS NOT NULL AND due <> '[]'"


class Vacancy(NamedTuple):
    item_id: int
    rank: int
    round: int
    blind: bool
    answer_count: int
    min_answers: int
    # The ids of the questions that it is for, if not all.
    ask: list[int] | None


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
            _attach_suggestion(project, id, item_id, ask)
        return payloads.served(project, fill_hand(member, size=1 + ahead))


def give_back(member: Member, assignments: list[int]) -> None:
    """Free for others the items that the member holds and will not get to."""
    with locked(member.project, member):
        holds.release(
            member.project, member=member, pk__in=assignments, kind__in=Assignment.KINDS_FOR_GOLD
        )


def fill_hand(member: Member, *, size: int) -> list[int]:
    """Hold items for the member until they have `size`, and return the assignments' ids.

    Follow-ups come first. They need no hold, and no quota limits them.
    The caller holds the project's lock.
    """
    if member.status != Member.Status.ACTIVE:
        return []
    if practice.is_held_back(member):
        training = practice.hold_training_items(member, size=size)
        if practice.is_held_back(member):
            return training
    found = sql.rows(
        "SELECT id, TRUE FROM annotation_assignment WHERE member_id = %s AND status = 'held' "
        f"UNION ALL SELECT id, FALSE FROM (SELECT id {_FOLLOW_UPS} ORDER BY id LIMIT %s) AS due",
        [member.pk, member.pk, size],
    )
    hand = sorted(id for id, is_held in found if is_held)
    follow_ups = sorted(id for id, is_held in found if not is_held)
    size -= len(follow_ups)
    if member.quota is not None:
        size = min(size, max(member.quota - member.answered, 0))
    if len(hand) < size and (probe := probes.hold_probe(member)):
        hand.append(probe)
    while len(hand) < size:
        vacancy = _next_vacancy(member)
        if vacancy is None and holds.release_stale_holds(member.project):
            vacancy = _next_vacancy(member)
        if vacancy is None:
            break
        hand.append(hold(member, vacancy))
    return follow_ups + hand[:size]


def find_vacancy(member: Member, condition: str, parameters: list[int]) -> Vacancy | None:
    """Find the first item `i` that meets the condition and that this member may be given."""
    source, parameters = _open_items(member, condition, parameters)
    found = sql.row(
        'SELECT i.id, i."rank", i.round, i.blind, i.answer_count, i.min_answers, i.ask '
        f"{source} LIMIT 1",
        parameters,
    )
    return Vacancy._make((*found[:-1], from_json(found[-1]))) if found else None


def count_left(member: Member, *, at_most: int) -> int:
    """Return how many items the member could answer now, follow-ups included."""
    held = member.assignments.filter(status=Assignment.Status.HELD)
    new = held.exclude(kind=Assignment.Kind.TRAINING).count()
    new += count_vacancies(member, at_most=at_most)
    if member.quota is not None:
        new = min(new, max(member.quota - member.answered, 0))
    return min(new + sql.rows(f"SELECT COUNT(*) {_FOLLOW_UPS}", [member.pk])[0][0], at_most)


def count_vacancies(member: Member, *, at_most: int) -> int:
    source, parameters = _open_items(member, 'i."rank" >= %s', [member.cursor])
    counted = f"SELECT COUNT(*) FROM (SELECT 1 {source} LIMIT %s) AS found"
    return sql.rows(counted, [*parameters, at_most])[0][0]


def _open_items(member: Member, condition: str, parameters: list[int]) -> tuple[str, list[int]]:
    """Return a query from its FROM onwards, and its parameters."""
    project = member.project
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


def hold(member: Member, vacancy: Vacancy, *, suggest: bool = True) -> int:
    """Give the member this place, and return the assignment's id."""
    project = member.project
    required = gold_rules.required_answers(project, blind=vacancy.blind)
    tiebreak = vacancy.min_answers > vacancy.answer_count >= required
    kind = Assignment.Kind.TIEBREAK if tiebreak else Assignment.Kind.WORK
    id = holds.take(member, vacancy.item_id, round=vacancy.round, kind=kind, ask=vacancy.ask)
    if vacancy.ask:
        # The next place can be for fewer questions.
        settle(project, [vacancy.item_id])
    else:
        sql.execute(
            "UPDATE annotation_item SET vacancies = vacancies - 1 WHERE id = %s", [vacancy.item_id]
        )
    if suggest and not vacancy.blind:
        _attach_suggestion(project, id, vacancy.item_id, vacancy.ask)
    return id


def _next_vacancy(member: Member) -> Vacancy | None:
    vacancy = find_vacancy(
        member,
        'i."rank" >= (SELECT "cursor" FROM annotation_member WHERE id = %s)',
        [member.pk],
    )
    cursor = vacancy.rank if vacancy else _PAST_THE_END
    sql.execute('UPDATE annotation_member SET "cursor" = %s WHERE id = %s', [cursor, member.pk])
    return vacancy


def _attach_suggestion(
    project: Project, assignment_id: int, item_id: int, ask: list[int] | None
) -> None:
    """Record the item's suggestion, if it has one, as the one that this member is sent."""
    if suggestion := payloads.read_suggestion(project, item_id, ask):
        value_ids, sent = suggestion
        # Copies loaded later can have made the text blind, and the suggestion is theirs too.
        attached = sql.execute(
            "UPDATE annotation_assignment SET assisted = TRUE, suggestion = %s "
            "WHERE id = %s AND status <> 'answered' AND NOT EXISTS (SELECT 1 FROM "
            "annotation_item i JOIN annotation_item twin ON twin.project_id = i.project_id "
            "AND twin.fingerprint = i.fingerprint AND twin.blind = TRUE WHERE i.id = %s)",
            [json.dumps(sent), assignment_id, item_id],
        )
        sql.insert_rows(
            "annotation_answer (assignment_id, question, suggested_id)",
            [(assignment_id, *pair) for pair in value_ids.items() if attached],
            "ON CONFLICT (assignment_id, question) DO UPDATE "
            "SET suggested_id = excluded.suggested_id",
        )
        if attached and not project.model_influenced:
            project.model_influenced = True
            project.save(update_fields=["model_influenced"])
