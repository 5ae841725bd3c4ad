"""Storing an answer or a skip, and handing over the next item in the same transaction."""

from collections.abc import Sequence
from datetime import UTC, datetime
from typing import Any, NamedTuple

from django.db import connection

from annotation import label_sets
from annotation.answers.exposure import SEEN_AS_A_COPY, SEEN_IN_BULK
from annotation.answers.gold import settle
from annotation.codebook import LabelIds
from annotation.codebook.question import category_id
from annotation.db import sql
from annotation.db.locks import locked
from annotation.errors import InputError
from annotation.models import Assignment, Member, Project
from annotation.onboarding import practice
from annotation.team.headcount import recount_team
from annotation.web.access import PAUSED
from annotation.work import hands, payloads
from annotation.work.outboxes import server_time

Status, Kind = Assignment.Status, Assignment.Kind
_FINISHED = (Status.ANSWERED, Status.SKIPPED)
# Answers dated after now are from before the server's clock was set back, so they are not later.
_LATER_ANSWER = (
    "CASE WHEN a.status = 'answered' AND EXISTS (SELECT 1 FROM annotation_revision r "
    "WHERE r.assignment_id = a.id AND r.label_set_id IS NOT NULL "
    "AND r.created_at > %s AND r.created_at <= %s) "
    'THEN (SELECT s."key" FROM annotation_labelset s WHERE s.id = a.label_set_id) END'
)


class Saved(NamedTuple):
    # False if this key had been sent before.
    stored: bool
    hand: list[payloads.Served]
    # For a training item.
    feedback: dict[str, Any] | None
    # The labels of the member's answer that stands, if they gave it after this one.
    superseded_by: list[str] | None = None


class _Own(NamedTuple):
    id: int
    status: str
    kind: str
    version: int
    exposed: bool
    # The label set's key, if the answer that stands was given after the one being saved.
    later_answer: str | None


def save_answer(
    member: Member,
    *,
    item_id: int,
    labels: Sequence[str] | None,
    assignment: int | None = None,
    key: str | None = None,
    seconds: float | None = None,
    version: int | None = None,
    given_at: int | None = None,
    ahead: int = 0,
) -> Saved:
    """Store an answer, or a skip if `labels` is None.

    `version` is that of the codebook which the sender had before them, if not the current one.
    `assignment` says which time that the item was served is meant, if not the latest.
    `given_at` is when it was given, as `server_time` counts, if not now. The answer given last
    stands, and one that arrives after it only joins the history.
    """
    project = member.project
    with locked(project, member):
        if sent_before := sql.row(
            "SELECT r.next_id, a.id, a.kind FROM annotation_revision r "
            "JOIN annotation_assignment a ON a.id = r.assignment_id "
            'WHERE r.member_id = %s AND r."key" = %s',
            [member.pk, key],
        ):
            next_id, id, kind = sent_before
            replayed = _replay(member, next_id=next_id, ahead=ahead)
            return Saved(False, replayed, _feedback(member, id, kind))

        given = _time_given(given_at)
        own = _own_assignment(member, item_id, assignment, given=given)
        version = min(version or project.version, project.version)
        label_set_id = None
        if labels is not None:
            # A first answer that was on its way when the pause came is kept.
            if member.status == Member.Status.PAUSED and own.status == Status.ANSWERED:
                raise InputError(PAUSED)
            label_set_id = label_sets.store(project, _read_answer(project, labels, version))
            if own.later_answer is None:
                _store_answer(member, own, label_set_id, version=version, seconds=seconds)
        elif own.status != Status.ANSWERED:
            sql.execute(
                "UPDATE annotation_assignment SET status = 'skipped', changed_at = %s "
                "WHERE id = %s",
                [sql.now(), own.id],
            )
        settle(project, [item_id], "answers")

        hand = hands.fill_hand(member, size=1 + ahead)
        sql.execute(
            "INSERT INTO annotation_revision (assignment_id, member_id, label_set_id, version, "
            'seconds, created_at, "key", next_id) VALUES (%s, %s, %s, %s, %s, %s, %s, %s)',
            [
                own.id,
                member.pk,
                label_set_id,
                version,
                seconds,
                given,
                key,
                hand[0] if hand else None,
            ],
        )
        return Saved(
            stored=True,
            hand=payloads.served(project, hand),
            feedback=_feedback(member, own.id, own.kind),
            superseded_by=label_sets.names(project, own.later_answer),
        )


def _time_given(given_at: int | None) -> Any:
    """Return the time as the database takes it. It is never in the future."""
    if given_at is None or given_at >= server_time():
        return sql.now()
    return connection.ops.adapt_datetimefield_value(datetime.fromtimestamp(given_at / 1000, UTC))


def _read_answer(project: Project, labels: Sequence[str], version: int) -> LabelIds:
    """Return the ids that the names had in the codebook which the sender had before them.

    So an answer that was on its way during a merge comes back when the merge is undone, and one
    whose label was retired meanwhile is not thrown away.
    """
    today = project.codebook
    if version == project.version:
        return today.answer(labels)
    then = project.codebook_at(version)
    if all(map(then.has, labels)):
        answer = then.answer(labels, allow_retired=True)
        if all(category_id(id) in today.categories for id in answer):
            # The rules may have changed too, such as how many labels an answer takes.
            today.answer(today.names(answer), allow_retired=True)
            return answer
    return today.answer(labels, allow_retired=True)


def _feedback(member: Member, assignment_id: int, kind: str) -> dict[str, Any] | None:
    return practice.feedback(member, assignment_id) if kind == Kind.TRAINING else None


def _replay(member: Member, *, next_id: int | None, ahead: int) -> list[payloads.Served]:
    if next_id is None:
        return []
    later = [id for id in hands.fill_hand(member, size=1 + ahead) if id != next_id]
    return payloads.served(member.project, [next_id, *later][: 1 + ahead])


def _own_assignment(member: Member, item_id: int, assignment: int | None, *, given: Any) -> _Own:
    """The member's latest assignment to the item. A free place that is open to them will do."""
    find = (
        f"SELECT a.id, a.status, a.kind, a.version, "
        f"a.exposed OR {SEEN_IN_BULK} OR {SEEN_AS_A_COPY}, {_LATER_ANSWER} "
        "FROM annotation_assignment a JOIN annotation_item i ON i.id = a.item_id "
        "JOIN annotation_member m ON m.id = a.member_id "
        "WHERE a.item_id = %s AND a.member_id = %s AND (a.status <> 'seen' "
        "OR a.served_at IS NOT NULL) ORDER BY a.id = %s DESC, a.id DESC LIMIT 1"
    )
    parameters = [given, sql.now(), item_id, member.pk, assignment or 0]
    if found := sql.row(find, parameters):
        return _Own(*found)
    may_work = (
        member.status == Member.Status.ACTIVE
        and (member.quota is None or member.answered < member.quota)
        and not practice.held_back(member)
    )
    vacancy = may_work and hands.find_vacancy(member, "i.id = %s", [item_id])
    if not vacancy:
        raise InputError(
            f"Item {item_id} is not open to you in this project; ask next/ for one.", field="item"
        )
    hands.hold(member, vacancy, suggest=False)
    return _Own(*sql.rows(find, parameters)[0])


def _store_answer(
    member: Member, own: _Own, label_set_id: int, *, version: int, seconds: float | None
) -> None:
    now, first = sql.now(), own.status != Status.ANSWERED
    columns = {"status": Status.ANSWERED.value, "label_set_id": label_set_id, "changed_at": now}
    # Training items are public, yet it is the answer before the feedback that is scored.
    exposed = own.status in _FINISHED if own.kind == Kind.TRAINING else own.exposed
    columns |= {"exposed": True} if exposed else {"measured_id": label_set_id}
    if first:
        columns |= {"answered_at": now, "version": version, "seconds": seconds}
    sql.execute(
        f"UPDATE annotation_assignment SET {', '.join(f'{name} = %s' for name in columns)} "
        "WHERE id = %s",
        [*columns.values(), own.id],
    )
    if first and own.kind != Kind.TRAINING:
        member.answered += 1
        sql.execute(
            "UPDATE annotation_member SET answered = answered + 1, annotates = TRUE WHERE id = %s",
            [member.pk],
        )
        if member.answered == 1:
            recount_team(member.project)
