"""Storing an answer or a skip, and handing over the next item in the same transaction."""

import json
from collections.abc import Mapping, Sequence
from typing import Any, NamedTuple

from django.db import connection
from django.utils import timezone

from annotation.answers.exposure import SEEN_AS_A_COPY, SEEN_IN_BULK
from annotation.answers.gold import settle
from annotation.answers.partial_answers import NewAnswers, join_answers, read_earlier
from annotation.answers.places import find_owed
from annotation.answers.reader import answer_keys, from_json
from annotation.answers.values import keys_to_json, store_keys
from annotation.codebook.sent_answers import by_question, read_answers
from annotation.codebook.values import to_key
from annotation.db import sql
from annotation.db.locks import locked
from annotation.errors import InputError
from annotation.models import Assignment, Member, Project
from annotation.onboarding import training_round
from annotation.team.headcount import recount_team
from annotation.web.access import PAUSED
from annotation.work import hands, payloads
from annotation.work.outboxes import time_given

Status, Kind = Assignment.Status, Assignment.Kind
_FINISHED = (Status.ANSWERED, Status.SKIPPED)
# Answers dated after now are from before the server's clock was set back, so they are not later.
_HAS_LATER_ANSWER = (
    "a.status = 'answered' AND EXISTS (SELECT 1 FROM annotation_revision r "
    "WHERE r.assignment_id = a.id AND r.answers IS NOT NULL "
    "AND r.created_at > %s AND r.created_at <= %s)"
)
_NO_PILOT = "AND a.kind <> 'pilot'"
_REPLACE_ANSWER = (
    "ON CONFLICT (assignment_id, question) DO UPDATE SET value_id = excluded.value_id, "
    "version = COALESCE(annotation_answer.version, excluded.version), "
    "changed_at = CASE WHEN annotation_answer.value_id = excluded.value_id "
    "THEN annotation_answer.changed_at ELSE excluded.changed_at END"
)


class Saved(NamedTuple):
    # False if this key had been sent before.
    stored: bool
    hand: list[payloads.Served]
    # For a training item.
    feedback: dict[str, Any] | None
    # The member's answer that stands, if they gave it after this one.
    superseded_by: Any = None


class _Own(NamedTuple):
    id: int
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


def save_answer(
    member: Member,
    *,
    item_id: int,
    labels: Sequence[str] | None = None,
    answers: Mapping[str, Any] | None = None,
    assignment: int | None = None,
    key: str | None = None,
    seconds: float | None = None,
    version: int | None = None,
    given_at: int | None = None,
    ahead: int = 0,
) -> Saved:
    """Store `answers` by question name, or the `labels` of a lone question; with neither, a skip.

    `version` is that of the codebook which the sender had before them, if not the current one.
    `assignment` says which time that the item was served is meant, if not the latest.
    `given_at` is when it was given, as `server_time` counts, if not now. The answer given last
    stands, and one that arrives after it only joins the history.
    """
    project = member.project
    with locked(project, member):
        given = connection.ops.adapt_datetimefield_value(time_given(given_at))
        own = _find_own(member, item_id, assignment, key=key, given=given)
        if own and own.kind == Kind.PILOT and own.id != assignment and _has_ended(project, own):
            # The item is the study's again. Only a first answer can have been on its way.
            fresh = _find_own(member, item_id, None, key=key, given=given, in_pilot=False)
            own = fresh or (None if own.status in _FINISHED else own)
        if (own is None or own.key_is_used) and (replayed := _replay(member, key, ahead=ahead)):
            return replayed
        if own is None:
            held = _hold_free_place(member, item_id)
            own = _find_own(member, item_id, held, key=key, given=given)
        assert own
        version = min(version or project.version, project.version)
        keys = None
        if labels is not None or answers is not None:
            # A first answer that was on its way when the pause came is kept.
            is_revision = own.status == Status.ANSWERED and own.due is None
            if member.status == Member.Status.PAUSED and is_revision:
                raise InputError(PAUSED)
            new = _read_sent(project, own, version, labels=labels, answers=answers)
            keys = {id: to_key(value) for id, value in new.values.items()}
            if not own.has_later_answer:
                _store_answers(member, own, new, keys, version=version, seconds=seconds)
        elif own.status != Status.ANSWERED:
            sql.execute(
                "UPDATE annotation_assignment SET status = 'skipped', changed_at = %s "
                "WHERE id = %s",
                [sql.now(), own.id],
            )
        elif own.due is not None and not own.has_later_answer:
            Assignment.objects.filter(id=own.id).update(follow_up_skipped_at=timezone.now())
        settle(project, [item_id], "answers")

        hand = hands.fill_hand(member, size=1 + ahead)
        sql.execute(
            "INSERT INTO annotation_revision (assignment_id, member_id, answers, version, "
            'seconds, created_at, "key", next_id) VALUES (%s, %s, %s, %s, %s, %s, %s, %s)',
            [
                own.id,
                member.pk,
                None if keys is None else json.dumps(keys),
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
            superseded_by=keys_to_json(project.codebook, answer_keys([own.id]).get(own.id, {}))
            if own.has_later_answer
            else None,
        )


def _feedback(member: Member, assignment_id: int, kind: str) -> dict[str, Any] | None:
    return training_round.give_feedback(member, assignment_id) if kind == Kind.TRAINING else None


def _replay(member: Member, key: str | None, *, ahead: int) -> Saved | None:
    """Return the reply that this key had before, or None if it is new."""
    sent_before = sql.row(
        "SELECT r.next_id, a.id, a.kind FROM annotation_revision r "
        "JOIN annotation_assignment a ON a.id = r.assignment_id "
        'WHERE r.member_id = %s AND r."key" = %s',
        [member.pk, key],
    )
    if sent_before is None:
        return None
    next_id, id, kind = sent_before
    hand = [next_id, *hands.fill_hand(member, size=1 + ahead)] if next_id else []
    served = payloads.served(member.project, list(dict.fromkeys(hand))[: 1 + ahead])
    return Saved(False, served, _feedback(member, id, kind))


def _find_own(
    member: Member,
    item_id: int,
    assignment: int | None,
    *,
    key: str | None,
    given: Any,
    in_pilot: bool = True,
) -> _Own | None:
    """Return the member's assignment to the item: the one that is named, or else the latest."""
    found = sql.row(
        "SELECT a.id, a.status, a.kind, a.asked, a.due, "
        f"a.exposed OR {SEEN_IN_BULK} OR {SEEN_AS_A_COPY}, {_HAS_LATER_ANSWER}, "
        'EXISTS (SELECT 1 FROM annotation_revision r WHERE r.member_id = m.id AND r."key" = %s), '
        f"{'NULL' if member.project.codebook.is_plain else 'i.text'} "
        "FROM annotation_assignment a JOIN annotation_item i ON i.id = a.item_id "
        "JOIN annotation_member m ON m.id = a.member_id "
        "WHERE a.item_id = %s AND a.member_id = %s AND (a.status <> 'seen' "
        f"OR a.served_at IS NOT NULL) {'' if in_pilot else _NO_PILOT} "
        "ORDER BY a.id = %s DESC, a.id DESC LIMIT 1",
        [given, sql.now(), key, item_id, member.pk, assignment or 0],
    )
    return _Own(*found) if found else None


def _has_ended(project: Project, own: _Own) -> bool:
    number = Assignment.objects.filter(id=own.id).values("round")
    return project.rounds.filter(number__in=number, ended_at__isnull=False).exists()


def _hold_free_place(member: Member, item_id: int) -> int:
    """Let a member answer an item that they were not served, if they could have been."""
    may_work = (
        member.status == Member.Status.ACTIVE
        and not member.set_aside
        and (member.quota is None or member.answered < member.quota)
        and not training_round.is_held_back(member)
    )
    held = hands.hold_item(member, item_id) if may_work else None
    if not held:
        raise InputError(
            f"Item {item_id} is not open to you in this project; ask next/ for one.", field="item"
        )
    return held


def _read_sent(
    project: Project,
    own: _Own,
    version: int,
    *,
    labels: Sequence[str] | None,
    answers: Mapping[str, Any] | None,
) -> NewAnswers:
    """Check what was sent under this version: all questions, unless only a part is asked."""
    seen, today, first = (
        project.codebook_at(version),
        project.codebook,
        own.status != Status.ANSWERED,
    )
    earlier = {} if first or today.is_plain else read_earlier(today, own.id)
    if own.asked or (earlier and find_owed(today, earlier) & seen.by_id.keys()):
        return join_answers(
            today,
            earlier,
            by_question(seen, labels=labels, answers=answers),
            ask=seen.by_id.keys() & (from_json(own.asked if first else own.due) or ()),
            text=own.text,
            allow_retired=seen is not today,
        )
    values = read_answers(seen, today, labels=labels, answers=answers, text=own.text)
    written = [one.id for one in seen.in_use if not one.ask_if or seen.asks(one, values)]
    cleared = [] if first else [one.id for one in seen.in_use if one.id not in written]
    return NewAnswers(values, written, cleared)


def _store_answers(
    member: Member,
    own: _Own,
    new: NewAnswers,
    keys: dict[int, str],
    *,
    version: int,
    seconds: float | None,
) -> None:
    """Store the answers, whose values have these keys, and mark the assignment as answered."""
    now, first = sql.now(), own.status != Status.ANSWERED
    # Training items are public, yet it is the answer before the feedback that is scored.
    exposed = own.status in _FINISHED if own.kind == Kind.TRAINING else own.exposed
    ids = store_keys(member.project, keys)
    rows: list[sql.Parameters] = [
        (own.id, id, ids.get(id), None if exposed else ids.get(id), version, now)
        for id in new.written
    ]
    rows += [(own.id, id, None, None, None, None) for id in new.cleared]
    sql.insert_rows(
        "annotation_answer (assignment_id, question, value_id, measured_id, version, changed_at)",
        rows,
        _REPLACE_ANSWER + ("" if exposed else ", measured_id = excluded.measured_id"),
    )
    columns = {"status": Status.ANSWERED.value, "changed_at": now}
    columns |= {"exposed": True} if exposed else {}
    columns |= {"asked": json.dumps(new.asked)} if new.asked else {}
    columns |= {} if first else {"follow_up_skipped_at": None}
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
