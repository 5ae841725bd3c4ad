"""Items mixed into a member's work unannounced: checks against gold, and their own items again."""

import random
from collections.abc import Callable, Iterator

from annotation.answers.exposure import SEEN_IN_BULK
from annotation.db import sql
from annotation.models import Assignment, Item, Member
from annotation.work import holds

Kind = Assignment.Kind
_Search = Callable[[Member], tuple[int, ...] | None]

# Best first. One person's unchecked answer is no standard for another's.
TRUSTED_GOLD = (Item.State.DECIDED, Item.State.IMPORTED, Item.State.AGREED, Item.State.PRINCIPAL)
# An item comes again only after this many others, when its answer has been forgotten.
REPEAT_GAP = 30
# The search runs inside a save, so it looks at no more rows than this.
_SEARCHED = 1_000


def is_due(member: Member) -> bool:
    """Whether `hold_probe` has anything to do. It costs no query."""
    return any(_due_now(member))


def hold_probe(member: Member) -> int | None:
    """Hold a check or a repeat if one is due. The caller holds the project's lock."""
    for kind, every, due_field, find in _due_now(member):
        due = getattr(member, due_field)
        # At uneven distances, so that nobody can count their way to the next.
        setattr(
            member, due_field, member.answered + every + random.randint(-(every // 2), every // 2)
        )
        member.save(update_fields=[due_field])
        if due and (found := find(member)):
            return holds.take(member, found[0], round=found[1], kind=kind)
    return None


def _due_now(member: Member) -> Iterator[tuple[Kind, int, str, _Search]]:
    project = member.project
    for kind, every, due_field, find in (
        (Kind.CHECK, project.check_every, "next_check", _find_unseen_gold),
        (Kind.REPEAT, project.repeat_every, "next_repeat", _find_old_answer),
    ):
        if every and member.answered >= getattr(member, due_field):
            yield kind, every, due_field, find


def _find_unseen_gold(member: Member) -> tuple[int, ...] | None:
    project = member.project
    for state in TRUSTED_GOLD:
        if found := sql.row(
            "SELECT i.id, i.round FROM annotation_member m CROSS JOIN (SELECT * FROM "
            "annotation_item WHERE project_id = %s AND state = %s ORDER BY severity LIMIT %s) i "
            "WHERE m.id = %s AND i.id <= %s AND i.vacancies = 0 AND NOT i.doubted "
            f"AND NOT {SEEN_IN_BULK} AND {holds.DOCUMENT_IS_OPEN} AND NOT EXISTS (SELECT 1 FROM "
            "annotation_assignment a WHERE a.item_id = i.id AND (a.member_id = m.id "
            "OR (a.status = 'held' AND a.kind <> 'check'))) ORDER BY i.fingerprint LIMIT 1",
            [project.pk, state.value, _SEARCHED, member.pk, project.last_item_id],
        ):
            return found
    return None


def _find_old_answer(member: Member) -> tuple[int, ...] | None:
    """Find an item that they answered unaided under today's codebook, and saw no more of."""
    return sql.row(
        "SELECT i.id, i.round FROM (SELECT * FROM annotation_assignment WHERE member_id = %s "
        "AND status = 'answered' ORDER BY id DESC LIMIT %s OFFSET %s) a "
        "JOIN annotation_item i ON i.id = a.item_id AND i.round = a.round "
        "JOIN annotation_member m ON m.id = a.member_id "
        "WHERE a.kind = 'work' AND a.version = %s AND a.asked IS NULL "
        "AND i.state <> 'excluded' "
        f"AND NOT (a.exposed OR a.assisted OR a.imported OR {SEEN_IN_BULK}) "
        "AND NOT EXISTS (SELECT 1 FROM annotation_assignment r WHERE r.item_id = i.id "
        "AND r.member_id = m.id AND r.kind = 'repeat') ORDER BY i.fingerprint LIMIT 1",
        [member.pk, _SEARCHED, REPEAT_GAP, member.project.version],
    )
