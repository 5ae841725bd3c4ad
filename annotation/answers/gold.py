"""The one writer of gold, and of the columns of an item that follow from it.

Whatever changes an item or its answers calls `settle`, which stores what the rules say. Gold that
does not follow from the answers goes through `write_gold`.
"""

import json
from collections import defaultdict
from collections.abc import Iterable, Mapping, Sequence
from datetime import datetime
from typing import Any, NamedTuple

from django.db import connection
from django.utils import timezone

from annotation.answers.facts import StoredItem, open_case, read_cases
from annotation.answers.gold_rules import Facts, Finding, Summary, judge_item
from annotation.answers.values import store_values
from annotation.codebook import Value
from annotation.codebook.values import from_key
from annotation.db import sql
from annotation.db.locks import locked
from annotation.jobs.due import changed, want_if_large
from annotation.jobs.kinds import Change
from annotation.models import Item, Job, Project

State = Item.State
BATCH = 2_000
_BY_MODEL = Finding(State.MODEL)
_SUMMARY_COLUMNS = {"labelled_at": "COALESCE(labelled_at, %s)"} | dict.fromkeys(
    Summary._fields, "%s"
)


class NewGold(NamedTuple):
    """The gold of one question of an item, as someone set it or as it was before."""

    item_id: int
    question: int
    state: str
    value_id: int | None = None
    decided_at: datetime | None = None


class _Plan(NamedTuple):
    """What is to be written for an item, with values ready for the database."""

    # None if the item's own row stays as it is.
    summary: tuple[Any, ...] | None
    golds: list[tuple[Any, ...]]
    # The ids of the questions that lose their row of gold.
    dropped: set[int]
    # By an assignment's place, its new follow-up.
    due: dict[int, str | None]
    reopens: bool
    moves_gold: bool


def settle(project: Project, item_ids: Sequence[int], *also: Change, afresh: bool = False) -> None:
    """Bring up to `BATCH` items in line with the rules, and wake the jobs that depend on them.

    The caller holds the project's lock. `also` names what else it changed.
    """
    _settle(project, item_ids, {}, also, afresh=afresh)


def write_gold(
    project: Project, golds: Sequence[NewGold], *also: Change, others: Sequence[int] = ()
) -> None:
    """Store the gold of up to `BATCH` items, and settle them together with the `others`.

    The open state hands a question back to its answers. One excluded question excludes the item.
    The caller holds the project's lock. `also` names what it changed, as for `settle`.
    """
    ids = {one.value_id for one in golds if one.value_id}
    keys = dict(project.values.filter(id__in=ids).values_list("id", "key"))
    questions = project.codebook.by_id
    by_item: dict[int, dict[int, Finding]] = defaultdict(dict)
    for item_id, question, state, value_id, at in golds:
        value = from_key(questions[question], keys[value_id]) if value_id else None
        by_item[item_id][question] = Finding(state, value_id, value, at)
    _settle(project, list({*others, *by_item}), by_item, also, afresh=False)


def set_by_hand(
    project: Project, item_ids: Sequence[int], values: Mapping[int, Value], *, state: str
) -> None:
    """Give items these values, by question id, as decided or imported gold.

    The caller holds the project's lock.
    """
    now, ids = timezone.now(), store_values(project, values)
    golds = [NewGold(item, q, state, id, now) for item in item_ids for q, id in ids.items()]
    write_gold(project, golds, "gold")


def settle_all(project: Project, item_ids: Iterable[int], *, afresh: bool = False) -> None:
    """Settle any number of items, taking the lock for a batch at a time."""
    for batch in sql.batches(item_ids, batch_size(project)):
        with locked(project):
            settle(project, batch, afresh=afresh)


def batch_size(project: Project) -> int:
    """Return how many items to settle at one turn at the lock: fewer, the more questions."""
    return max(BATCH // len(project.codebook.in_use), 50)


def rules_changed(project: Project, *, afresh: bool = False) -> None:
    """Apply a change of settings, team or codebook to every item. The caller holds the lock."""
    rewind_everyone(project)
    size = project.item_count * len(project.codebook.in_use)
    if not want_if_large(project, "settle", size, afresh=afresh):
        settle_all(project, list(project.items.values_list("id", flat=True)), afresh=afresh)


def settle_job(job: Job, *, afresh: bool = False) -> None:
    assert job.project
    ids = sorted(job.project.items.values_list("id", flat=True))
    settle_all(job.project, ids, afresh=afresh)


def rewind_everyone(project: Project) -> None:
    """Make every member's search for the next item start again from the top."""
    project.members.update(cursor=0)


def _settle(
    project: Project,
    item_ids: Sequence[int],
    given: Mapping[int, dict[int, Finding]],
    also: Sequence[Change],
    *,
    afresh: bool,
) -> None:
    questions, values = project.codebook.by_id, dict[tuple[int, str | None], Value | None]()

    def value_of(question: int, key: str | None) -> Value | None:
        if (value := values.get((question, key))) is None and key is not None:
            value = values[question, key] = from_key(questions[question], key)
        return value

    plans: dict[object, _Plan] = {}
    planned = []
    for item in read_cases(project, item_ids, given):
        by_hand = given.get(item.id)
        key = item.case, by_hand and tuple(by_hand.items())
        if (plan := plans.get(key)) is None:
            plan = plans[key] = _plan(project, *open_case(item.case, value_of), by_hand, afresh)
        planned.append((item, plan))
    _write(project, planned)
    if reopened := [(item.rank, item.id) for item, plan in planned if plan.reopens]:
        _rewind(project, reopened)
    moves_gold = any(plan.moves_gold for plan in plans.values())
    changed(project, *also, *(("gold",) if moves_gold else ()))


def _plan(
    project: Project,
    facts: Facts,
    old: Summary,
    old_due: dict[int, list[int]],
    by_hand: dict[int, Finding] | None,
    afresh: bool,
) -> _Plan:
    """Judge an item, and return how that differs from what is stored."""
    before = facts.findings
    if by_hand:
        still = {id: one for id, one in before.items() if one.state != State.EXCLUDED}
        facts = facts._replace(findings=still | by_hand)
    new, findings, due = judge_item(project, project.codebook, facts, afresh=afresh)
    rows = {id: one for id, one in findings.items() if one.state != State.OPEN}
    summary = None
    if new != old or by_hand:
        is_labelled = new.answer_count or any(one.value is not None for one in rows.values())
        summary = (sql.now() if is_labelled else None, *new[:-1], _to_json(new.ask))
    # A row for a model's label holds no value, so it has nothing that could change.
    written = {
        id: one
        for id, one in rows.items()
        if one != before.get(id) and (one.state != State.MODEL or before.get(id) != _BY_MODEL)
    }
    dropped = before.keys() - rows.keys()
    stored_time = connection.ops.adapt_datetimefield_value
    return _Plan(
        summary=summary,
        golds=[
            (id, str(state), value_id, at and stored_time(at), doubted, severity)
            for id, (state, value_id, _, at, doubted, severity) in written.items()
        ],
        dropped=dropped,
        due={at: _to_json(due.get(at)) for at in due | old_due if due.get(at) != old_due.get(at)},
        reopens=new.vacancies > old.vacancies,
        moves_gold=bool(dropped)
        or any(id not in before or one[:2] != before[id][:2] for id, one in written.items()),
    )


def _to_json(question_ids: list[int] | None) -> str | None:
    return None if question_ids is None else json.dumps(question_ids)


def _write(project: Project, planned: list[tuple[StoredItem, _Plan]]) -> None:
    summaries = [(*plan.summary, item.id) for item, plan in planned if plan.summary]
    sql.update_rows("annotation_item", _SUMMARY_COLUMNS, summaries)
    if follow_ups := [
        (due, item.assignment_ids[at]) for item, plan in planned for at, due in plan.due.items()
    ]:
        sql.execute_many("UPDATE annotation_assignment SET due = %s WHERE id = %s", follow_ups)
    if dropped := [(item.id, id) for item, plan in planned for id in plan.dropped]:
        sql.execute_many(
            "DELETE FROM annotation_gold WHERE item_id = %s AND question = %s", dropped
        )
    project_id = project.pk
    sql.insert_rows(
        "annotation_gold (project_id, item_id, question, state, value_id, decided_at, doubted, "
        "severity)",
        [(project_id, item.id, *gold) for item, plan in planned for gold in plan.golds],
        "ON CONFLICT (item_id, question) DO UPDATE SET state = excluded.state, "
        "value_id = excluded.value_id, decided_at = excluded.decided_at, "
        "doubted = excluded.doubted, severity = excluded.severity",
        prepare=True,
    )


def _rewind(project: Project, reopened: list[tuple[int, int]]) -> None:
    rank, item_id = min(reopened)
    # Someone far ahead, who has had the one item that came free, need not search again.
    had_it = item_id if len(reopened) == 1 else 0
    sql.execute(
        'UPDATE annotation_member SET "cursor" = %s WHERE project_id = %s AND "cursor" > %s '
        "AND id NOT IN (SELECT a.member_id FROM annotation_assignment a "
        "JOIN annotation_item i ON i.id = a.item_id AND i.round = a.round "
        "WHERE a.item_id = %s AND a.status <> 'released')",
        [rank, project.pk, rank, had_it],
    )
