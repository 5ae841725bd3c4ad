"""All that a save must know before it writes, read with one statement."""

from collections.abc import Sequence
from typing import Any, NamedTuple

from annotation.answers.exposure import SEEN_AS_A_COPY, SEEN_IN_BULK
from annotation.db import sql
from annotation.models import Member
from annotation.work import payloads, suggestions, vacancies

# The assignments of a member that await more answers.
FOLLOW_UPS = "FROM annotation_assignment WHERE member_id = %s AND due IS NOT NULL AND due <> '[]'"
# Answers dated after now are from before the server's clock was set back, so they are not later.
_HAS_LATER_ANSWER = (
    "a.status = 'answered' AND EXISTS (SELECT 1 FROM annotation_revision r "
    "WHERE r.assignment_id = a.id AND r.answers IS NOT NULL "
    "AND r.created_at > %s AND r.created_at <= %s)"
)
_NO_PILOT = "AND a.kind <> 'pilot'"
# Only a save that takes a place moves the cursor, so the others would repeat one long search.
_HAS_ROOM = (
    f"NOT EXISTS (SELECT 1 {FOLLOW_UPS}) AND (SELECT COUNT(*) FROM annotation_assignment "
    "WHERE member_id = %s AND status = 'held' AND item_id <> %s) < %s"
)


class Own(NamedTuple):
    """The assignment that a save is for."""

    id: int
    item_id: int
    round: int
    is_of_current_round: bool
    status: str
    kind: str
    # These two are columns of JSON, as they are stored.
    asked: str | None
    due: str | None
    exposed: bool
    # Whether the answer that stands was given after the one being saved.
    has_later_answer: bool
    key_is_used: bool
    # The item's, if passages are to be checked against it.
    text: str | None


class Desk(NamedTuple):
    own: Own
    has_follow_ups: bool
    # The other items that the member holds, oldest first.
    held: Sequence[tuple[payloads.Place, payloads.ItemRow]]
    # The next free place, if there is one and the hand has room for it.
    free: Sequence[tuple[vacancies.Vacancy, payloads.ItemRow]]


# A row has `Own`, whether there are follow-ups, a `Place`, its item, and the columns of a vacancy.
_OWN = len(Own._fields)
_PLACE = _OWN + 1
_ITEM = _PLACE + len(payloads.Place._fields)
_VACANCY = _ITEM + payloads.ITEM_WIDTH


def read_desk(
    member: Member,
    item_id: int,
    assignment: int | None,
    *,
    key: str | None,
    given: Any,
    version: int,
    hand_size: int,
    in_pilot: bool = True,
) -> Desk | None:
    """Return the member's desk, or None if they were never served the item.

    Its own assignment is the one that is named, or else their latest to the item.
    The save has this `key`, and was `given` at that time under that `version` of the codebook.
    No free place is sought for a member who has follow-ups, or holds `hand_size` other items.
    """
    project = member.project
    questions = project.codebook.questions + project.codebook_at(version).questions
    with_text = any(one.kind == "passages" for one in questions)
    own = (
        "SELECT a.id, a.item_id, a.round, a.round = i.round, a.status, a.kind, a.asked, a.due, "
        f"a.exposed OR {SEEN_IN_BULK} OR {SEEN_AS_A_COPY}, {_HAS_LATER_ANSWER}, "
        'EXISTS (SELECT 1 FROM annotation_revision r WHERE r.member_id = m.id AND r."key" = %s), '
        f"{'i.text' if with_text else 'NULL'}, EXISTS (SELECT 1 {FOLLOW_UPS}) "
        "FROM annotation_assignment a JOIN annotation_item i ON i.id = a.item_id "
        "JOIN annotation_member m ON m.id = a.member_id "
        "WHERE a.item_id = %s AND a.member_id = %s AND (a.status <> 'seen' "
        f"OR a.served_at IS NOT NULL) {'' if in_pilot else _NO_PILOT} "
        "ORDER BY a.id = %s DESC, a.id DESC LIMIT 1"
    )
    of_own = [given, sql.now(), key, member.pk, item_id, member.pk, assignment or 0]
    of_room = [member.pk, member.pk, item_id, hand_size]
    free, of_free = vacancies.next_items_query(member, 1, _HAS_ROOM, of_room)
    found = sql.rows(
        f"SELECT own.*, {payloads.place_columns('a.')}, {payloads.ITEM_COLUMNS}, "
        f"{vacancies.COLUMNS} FROM ({own}) AS own LEFT JOIN (SELECT id, item_id "
        "FROM annotation_assignment WHERE member_id = %s AND status = 'held' "
        f"UNION ALL SELECT 0, id FROM ({free}) AS free) AS hand ON hand.id <> own.id "
        "LEFT JOIN annotation_assignment a ON a.id = hand.id "
        f"LEFT JOIN annotation_item i ON i.id = hand.item_id {payloads.ITEM_JOINS} "
        f"{suggestions.joined('hand.id = 0')}",
        [*of_own, member.pk, *of_free],
        prepare=True,
    )
    if not found:
        return None
    held = [
        (payloads.Place(*row[_PLACE:_ITEM]), row[_ITEM:_VACANCY]) for row in found if row[_PLACE]
    ]
    held.sort(key=lambda pair: pair[0].id)
    vacancy = []
    if rows := [row for row in found if row[_VACANCY] and not row[_PLACE]]:
        place = vacancies.read_vacancy(project, [row[_VACANCY:] for row in rows], suggest=True)
        vacancy.append((place, rows[0][_ITEM:_VACANCY]))
    return Desk(Own(*found[0][:_OWN]), found[0][_OWN], held, vacancy)
