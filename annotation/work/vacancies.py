"""Finding the free places that are open to a member, in the order of serving."""

from collections.abc import Sequence
from itertools import groupby
from typing import Any, NamedTuple

from annotation.answers import gold_rules
from annotation.answers.exposure import SEEN_IN_BULK
from annotation.answers.reader import from_json
from annotation.db import sql
from annotation.models import Assignment, Member, Project
from annotation.rounds import serving
from annotation.work import holds, suggestions
from annotation.work.assignment_rows import AssignmentRow

Kind = Assignment.Kind
# Of an item `i`, with a row for each of its suggestions.
COLUMNS = (
    f'i.id, i."rank", i.round, i.blind, i.answer_count, i.min_answers, i.ask, {suggestions.COLUMNS}'
)


class Vacancy(NamedTuple):
    rank: int
    # What is to be written if the member takes it.
    hold: AssignmentRow


def find_next(member: Member, count: int) -> list[Vacancy]:
    """Return the first few places from the member's cursor on."""
    return _find(member, *next_items_query(member, count), suggest=True)


def find_on_item(member: Member, item_id: int, *, suggest: bool) -> list[Vacancy]:
    """Return the item's free place, if it has one for the member."""
    source, parameters = _open_items(member, "i.id = %s", [item_id])
    return _find(member, f"SELECT i.id {source}", parameters, suggest=suggest)


def next_items_query(
    member: Member, count: int, only_if: str = "TRUE", of_condition: Sequence[int] = ()
) -> tuple[str, list[int]]:
    """Return a query for the ids of the items of `find_next`, and its parameters.

    Unless the condition `only_if` holds, it has no cursor to start from, and reads no item.
    """
    cursor = f'SELECT "cursor" FROM annotation_member WHERE id = %s AND {only_if}'
    source, parameters = _open_items(member, f'i."rank" >= ({cursor})', [member.pk, *of_condition])
    return f"SELECT i.id {source} LIMIT {count:d}", parameters


def count_vacancies(member: Member, *, at_most: int) -> int:
    source, parameters = _open_items(member, 'i."rank" >= %s', [member.cursor])
    counted = f"SELECT COUNT(*) FROM (SELECT 1 {source} LIMIT %s) AS found"
    return sql.rows(counted, [*parameters, at_most])[0][0]


def read_vacancy(project: Project, rows: Sequence[Sequence[Any]], *, suggest: bool) -> Vacancy:
    """Return the place on the item that these rows of `COLUMNS` are of."""
    item_id, rank, round, blind, answer_count, min_answers, stored_ask = rows[0][:7]
    ask, offer = from_json(stored_ask), None
    if suggest and not blind:
        offer = suggestions.read_offer(project, [row[7:] for row in rows], ask)
    is_tiebreak = min_answers > answer_count >= gold_rules.required_answers(project, blind=blind)
    kind = Kind.TIEBREAK if is_tiebreak else Kind.WORK
    return Vacancy(rank, holds.hold_row(project, item_id, round, kind, ask=ask, offer=offer))


def _find(member: Member, ids: str, parameters: list[int], *, suggest: bool) -> list[Vacancy]:
    found = sql.rows(
        f"SELECT {COLUMNS} FROM ({ids}) AS free CROSS JOIN annotation_item i "
        f'{suggestions.joined("TRUE")} WHERE i.id = free.id ORDER BY i."rank", i.id',
        parameters,
    )
    return [
        read_vacancy(member.project, list(rows), suggest=suggest)
        for _, rows in groupby(found, key=lambda row: row[0])
    ]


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
