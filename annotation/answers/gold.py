"""The one writer of items' state and gold.

Whatever changes an item or its answers calls `settle`, which stores what the rules say. Gold that
does not follow from the answers goes through `write_gold`.
"""

from collections import defaultdict
from collections.abc import Iterable, Sequence
from datetime import datetime
from functools import cache
from typing import NamedTuple

from django.db import connection
from django.utils import timezone

from annotation import label_sets
from annotation.answers import gold_rules
from annotation.codebook import LabelIds
from annotation.db import sql
from annotation.db.locks import locked
from annotation.jobs.due import changed, want_if_large
from annotation.jobs.kinds import Change
from annotation.models import Assignment, Item, Job, Project

BATCH = 2_000


class Gold(NamedTuple):
    """An item's state and gold, as someone set them or as they were before."""

    item_id: int
    state: str
    label_set_id: int | None = None
    decided_at: datetime | None = None


def settle(project: Project, item_ids: Sequence[int], *also: Change, afresh: bool = False) -> None:
    """Bring up to `BATCH` items in line with the rules, and wake the jobs that depend on them.

    The caller holds the project's lock. `also` names what else it changed.
    """
    updates, reopened, changes = [], [], {*also}
    for id, rank, facts, old in _read(project, item_ids):
        new = gold_rules.standing(project, facts, afresh=afresh)
        if new != old:
            updates.append((*new, bool(new.answer_count or new.gold_id), id))
        if new.vacancies > old.vacancies:
            reopened.append((rank, id))
        if (new.state, new.gold_id) != (old.state, old.gold_id):
            changes.add("gold")
    if updates:
        now = sql.now()
        sql.execute_many(
            "UPDATE annotation_item SET labelled_at = COALESCE(labelled_at, %s), state = %s, "
            "gold_id = %s, doubted = %s, severity = %s, answer_count = %s, vacancies = %s "
            "WHERE id = %s",
            [(now if labelled else None, *new, id) for *new, labelled, id in updates],
        )
    if reopened:
        _rewind(project, reopened)
    changed(project, *changes)


def settle_all(project: Project, item_ids: Iterable[int], *, afresh: bool = False) -> None:
    """`settle` for any number of items, taking the lock for a batch at a time."""
    for batch in sql.batches(item_ids, BATCH):
        with locked(project):
            settle(project, batch, afresh=afresh)


def rules_changed(project: Project, *, afresh: bool = False) -> None:
    """Apply a change of settings, team or codebook to every item. The caller holds the lock."""
    rewind_everyone(project)
    if not want_if_large(project, "settle", project.item_count, afresh=afresh):
        settle_all(project, list(project.items.values_list("id", flat=True)), afresh=afresh)


def settle_job(job: Job, *, afresh: bool = False) -> None:
    assert job.project
    ids = sorted(job.project.items.values_list("id", flat=True))
    settle_all(job.project, ids, afresh=afresh)


def set_by_hand(
    project: Project, item_ids: Sequence[int], *, state: str, gold: LabelIds | None = None
) -> None:
    """Decide, import or exclude items; or, with the open state, hand them back to their answers.

    The caller holds the project's lock.
    """
    label_set_id = None if gold is None else label_sets.store(project, gold)
    at = None if state == Item.State.OPEN else timezone.now()
    write_gold(project, [Gold(id, state, label_set_id, at) for id in item_ids], "gold")


def write_gold(
    project: Project, golds: Sequence[Gold], *also: Change, others: Sequence[int] = ()
) -> None:
    """Store the gold of up to `BATCH` items, and settle them together with the `others`.

    The caller holds the project's lock. `also` names what it changed, as for `settle`.
    """
    now, stored_time = sql.now(), cache(connection.ops.adapt_datetimefield_value)
    sql.execute_many(
        "UPDATE annotation_item SET labelled_at = COALESCE(labelled_at, %s), state = %s, "
        "gold_id = %s, decided_at = %s WHERE id = %s AND project_id = %s",
        [
            (now if gold_id else None, str(state), gold_id, stored_time(at), id, project.pk)
            for id, state, gold_id, at in golds
        ],
    )
    settle(project, list({*others, *(gold.item_id for gold in golds)}), *also)


def rewind_everyone(project: Project) -> None:
    """Make every member's search for the next item start again from the top."""
    project.members.update(cursor=0)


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


def _read(
    project: Project, item_ids: Sequence[int]
) -> list[tuple[int, int, gold_rules.Facts, gold_rules.Standing]]:
    if not item_ids:
        return []
    found = sql.rows(
        'SELECT i.id, a.status, a.member_id, a.label_set_id, s."key", a.changed_at > i.decided_at, '
        'i."rank", g."key", i.blind, i.public, i.min_answers, '
        "i.state, i.gold_id, i.doubted, i.severity, i.answer_count, i.vacancies "
        "FROM annotation_item i "
        "LEFT JOIN annotation_assignment a ON a.item_id = i.id AND a.round = i.round "
        "AND a.kind IN ('work', 'tiebreak') "
        "LEFT JOIN annotation_labelset s ON s.id = a.label_set_id "
        "LEFT JOIN annotation_labelset g ON g.id = i.gold_id "
        f"WHERE i.id IN ({sql.marks(item_ids)}) ORDER BY a.answered_at, a.id",
        item_ids,
    )
    labels = {
        key: label_sets.read(project, key)
        for key in {row[4] for row in found} | {row[7] for row in found}
        if key is not None
    }
    answers, holds, items = defaultdict(list), defaultdict[int, int](int), {}
    for id, status, member_id, label_set_id, key, after_decision, *item in found:
        items[id] = item
        holds[id] += status == Assignment.Status.HELD
        if status == Assignment.Status.ANSWERED:
            answers[id].append(
                gold_rules.Answer(member_id, label_set_id, labels[key], after_decision)
            )
    return [
        (
            id,
            rank,
            gold_rules.Facts(
                old[0], old[1], labels.get(gold), blind, public, least, answers[id], holds[id]
            ),
            gold_rules.Standing(*old),
        )
        for id, (rank, gold, blind, public, least, *old) in items.items()
    ]
