"""Storing an answer or a skip, and handing over the next item in the same transaction."""

import json
from collections.abc import Mapping, Sequence
from functools import partial
from typing import Any, NamedTuple

from django.db import connection
from django.utils import timezone

from annotation.answers.gold import settle
from annotation.answers.partial_answers import NewAnswers, join_answers, read_earlier
from annotation.answers.places import find_owed
from annotation.answers.reader import answer_keys, from_json
from annotation.answers.values import keys_to_json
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
from annotation.work.assignment_rows import AssignmentRow, GivenAnswers, write_assignments
from annotation.work.desk import Desk, Own, read_desk
from annotation.work.outboxes import time_given

Status, Kind = Assignment.Status, Assignment.Kind
_FINISHED = (Status.ANSWERED, Status.SKIPPED)


class Saved(NamedTuple):
    # False if this key had been sent before.
    stored: bool
    hand: list[payloads.Served]
    # For a training item.
    feedback: dict[str, Any] | None
    # The member's answer that stands, if they gave it after this one.
    superseded_by: Any = None


def save_answer(member: Member, *, item_id: int, **sent: Any) -> Saved:
    """Take the project's lock, and store an answer or a skip as `store_answer` takes it."""
    with locked(member.project, member):
        return store_answer(member, item_id=item_id, **sent)


def store_answer(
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
    The caller holds the project's lock, and has read the member and the project under it.
    """
    project = member.project
    given = connection.ops.adapt_datetimefield_value(time_given(given_at))
    version = min(version or project.version, project.version)
    size = hands.foreseeable_size(member, 1 + ahead)
    read = partial(
        read_desk, member, item_id, key=key, given=given, version=version, hand_size=size
    )
    desk = read(assignment)
    is_unnamed_pilot = desk and desk.own.kind == Kind.PILOT and desk.own.id != assignment
    if desk and is_unnamed_pilot and _has_ended(project, desk.own):
        # The item is the study's again. Only a first answer can have been on its way.
        desk = read(None, in_pilot=False) or (None if desk.own.status in _FINISHED else desk)
    if (desk is None or desk.own.key_is_used) and (replayed := _replay(member, key, ahead=ahead)):
        return replayed
    desk = desk or read(_hold_free_place(member, item_id))
    assert desk
    own = desk.own
    # A save that is not whole, under today's codebook, can leave a follow-up on this item.
    keys, row, is_whole = None, None, version == project.version
    if labels is not None or answers is not None:
        # A first answer that was on its way when the pause came is kept.
        is_revision = own.status == Status.ANSWERED and own.due is None
        if member.status == Member.Status.PAUSED and is_revision:
            raise InputError(PAUSED)
        new = _read_sent(project, own, version, labels=labels, answers=answers)
        keys = {id: to_key(value) for id, value in new.values.items()}
        is_whole = is_whole and new.asked is None
        if not own.has_later_answer:
            row = _answered_row(own, new, keys, version=version, seconds=seconds)
    elif own.status != Status.ANSWERED:
        row = _row(own, Status.SKIPPED, version)
    elif own.due is not None and not own.has_later_answer:
        Assignment.objects.filter(id=own.id).update(follow_up_skipped_at=timezone.now())

    with sql.writes_together():
        hand = _write_and_serve(member, desk, row, size=1 + ahead, may_foresee=is_whole)
        sql.write(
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
                hand[0]["assignment"] if hand else None,
            ],
        )
    return Saved(
        stored=True,
        hand=hand,
        feedback=_feedback(member, own.id, own.kind),
        superseded_by=keys_to_json(project.codebook, answer_keys([own.id]).get(own.id, {}))
        if own.has_later_answer
        else None,
    )


def _write_and_serve(
    member: Member, desk: Desk, row: AssignmentRow | None, *, size: int, may_foresee: bool
) -> list[payloads.Served]:
    """Store the desk's own assignment as `row` has it, settle its item, and return the next hand.

    Where the desk tells what comes next, the same statements hold that item too.
    """
    project = member.project
    counts = row is not None and row.answered_at is not None and row.kind != Kind.TRAINING
    member.answered += counts
    joins_team = counts and member.answered == 1
    dealt = hands.foresee_hand(member, desk, size=size) if may_foresee and not joins_team else None
    if row and dealt:
        holds = [vacancy.hold for vacancy, _ in dealt.free]
        _, *places = write_assignments(member, [row, *holds])
        settle(project, [one.item_id for one in (row, *holds)], "answers")
        _store_progress(member, counts, cursor=dealt.free[0][0].rank if holds else None)
        new = [(place, item) for place, (_, item) in zip(places, dealt.free, strict=True)]
        return payloads.describe_hand(project, [*dealt.held, *new])

    write_assignments(member, [row] if row else [])
    _store_progress(member, counts)
    if joins_team:
        recount_team(project)
    settle(project, [desk.own.item_id], "answers")
    return payloads.served(project, hands.fill_hand(member, size=size))


def _store_progress(member: Member, has_answered: bool, *, cursor: int | None = None) -> None:
    if has_answered or cursor is not None:
        sql.write(
            "UPDATE annotation_member SET answered = %s, annotates = annotates OR %s, "
            '"cursor" = COALESCE(%s, "cursor") WHERE id = %s',
            [member.answered, has_answered, cursor, member.pk],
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


def _has_ended(project: Project, own: Own) -> bool:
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
    own: Own,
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


def _row(own: Own, status: Assignment.Status, version: int, **columns: Any) -> AssignmentRow:
    columns = {"asked": own.asked, "changed_at": sql.now()} | columns
    return AssignmentRow(own.item_id, own.round, own.kind, status.value, version, **columns)


def _answered_row(
    own: Own, new: NewAnswers, keys: dict[int, str], *, version: int, seconds: float | None
) -> AssignmentRow:
    """Return the assignment with these answers, whose values have these keys."""
    row = _row(
        own,
        Status.ANSWERED,
        version,
        asked=json.dumps(new.asked) if new.asked else own.asked,
        # Training items are public, yet it is the answer before the feedback that is scored.
        exposed=own.status in _FINISHED if own.kind == Kind.TRAINING else bool(own.exposed),
        given=GivenAnswers(keys, new.written, new.cleared),
    )
    is_first = own.status != Status.ANSWERED
    return row._replace(answered_at=row.changed_at, seconds=seconds) if is_first else row
