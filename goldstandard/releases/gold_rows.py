"""The gold standard, or a release of it, as a stream of rows in the order of loading."""

import datetime
import json
from collections import defaultdict
from collections.abc import Iterator, Sequence
from functools import lru_cache
from typing import Any, NamedTuple

import numpy as np
from django.db.models import Exists, OuterRef
from django.db.models.functions import Coalesce

from annotation.codebook import Question, Value
from annotation.codebook.values import from_key, to_cell
from annotation.db import sql
from annotation.errors import InputError
from annotation.models import Gold, Item, Project
from goldstandard.models import Release
from goldstandard.releases.splits import SPLITS, assign_splits

PAGE = 2_000


class GoldValue(NamedTuple):
    """The gold of one question, and where it came from."""

    value: Value
    # Such as names joined by "|", or "(none)".
    cell: str
    # agreed, single, principal, decided, imported; or majority or dawid_skene, if decided in bulk.
    origin: str
    reason: str
    note: str


class GoldRow(NamedTuple):
    """An item with its gold. It names nobody, so pseudonyms do not change it."""

    item: str
    text: str
    target: str
    document: str
    date: datetime.date | None
    metadata: dict[str, Any]
    # By question id.
    gold: dict[int, GoldValue]
    # train, dev or test; empty unless splits were asked for.
    split: str


# By item and question id.
_Golds = dict[int, dict[int, GoldValue]]


def gold_rows(
    project: Project, *, splits: bool = False, question: Question | None = None
) -> Iterator[GoldRow]:
    """Yield each item that has gold, for this question or for any.

    With `splits`, it is the gold as it stood when the first row was asked for. No query stays open
    between rows. Call `exposure.reveal_all` before giving them to a member.
    """
    for sides, golds in _read_split_pages(project) if splits else _read_pages(project):
        items = _read_items(list(sides))
        for id, side in sides.items():
            if id in items and (gold := _narrow(golds.get(id, {}), question)):
                yield GoldRow(*items[id], gold, side)


def release_rows(
    release: Release, *, splits: bool = False, question: Question | None = None
) -> Iterator[GoldRow]:
    """Yield the same rows every time, whatever has happened to the project since."""
    questions = release.codebook.by_id
    for start in range(0, release.count, PAGE):
        for key, text, target, document, date, metadata, stored, split in sql.rows(
            'SELECT "key", text, target, document, date, metadata, gold, split '
            'FROM goldstandard_releaserow WHERE release_id = %s AND "number" >= %s '
            'AND "number" < %s ORDER BY "number"',
            [release.pk, start, start + PAGE],
        ):
            whole = {
                int(id): GoldValue(_read_key(questions[int(id)], value_key)[0], *rest)
                for id, (value_key, *rest) in json.loads(stored).items()
            }
            if gold := _narrow(whole, question):
                item = (key, text, target, document, date, json.loads(metadata) if metadata else {})
                yield GoldRow(*item, gold, split if splits else "")


def gold_values(project: Project, item_ids: Sequence[int]) -> _Golds:
    """Return the gold of up to `PAGE` items, by item and question id."""
    golds = Gold.objects.filter(item__in=sql.listed(item_ids or [0]), value__isnull=False)
    return _describe(project, list(golds.values_list("item", "question", "value", "state")))


def find_release(project: Project, name: str) -> Release:
    release = None if "\0" in name else project.releases.filter(name=name.strip()).first()
    if release is None:
        raise InputError(f'This project has no release named "{name[:100]}".', field="release")
    if release.frozen_at is None:
        raise InputError(f'The release "{release}" is still being frozen.', field="release")
    return release


def has_gold(*question_ids: int) -> Exists:
    """Select the items that have gold for one of these questions, or for any if none is given."""
    golds = Gold.objects.filter(item=OuterRef("pk"), value__isnull=False)
    return Exists(golds.filter(question__in=question_ids) if question_ids else golds)


def _narrow(gold: dict[int, GoldValue], question: Question | None) -> dict[int, GoldValue]:
    return {id: one for id, one in gold.items() if id == question.id} if question else gold


def _read_pages(project: Project) -> Iterator[tuple[dict[int, str], _Golds]]:
    """Yield some items' ids, each with its split, and their gold."""
    found = project.items.filter(has_gold()).order_by("id").values_list("id", flat=True)
    last = 0
    while ids := list(found.filter(id__gt=last)[:PAGE]):
        yield dict.fromkeys(ids, ""), gold_values(project, ids)
        last = ids[-1]


def _read_split_pages(project: Project) -> Iterator[tuple[dict[int, str], _Golds]]:
    """Yield the same from one query, since splitting has to see all the gold of one moment."""
    states = Item.State.values
    numbers = {state: number for number, state in enumerate(states)}
    golds = project.golds.filter(value__isnull=False, item__lte=project.last_item_id)
    found = golds.values_list(
        "item", "question", "value", Coalesce("item__document", 0), "item__fingerprint", "state"
    )
    table = np.fromiter(
        ((*rest, numbers[state]) for *rest, state in found.iterator(PAGE)), dtype=(np.int64, 6)
    )
    table = table[np.argsort(table[:, 0], kind="stable")]
    ids, starts = np.unique(table[:, 0], return_index=True)
    sides = assign_splits(table[starts, 3], table[starts, 4])
    starts = np.append(starts, len(table))
    for first in range(0, len(ids), PAGE):
        end = min(first + PAGE, len(ids))
        page = zip(ids[first:end].tolist(), sides[first:end].tolist(), strict=True)
        rows = table[starts[first] : starts[end], [0, 1, 2, 5]].tolist()
        described = _describe(project, [(id, q, value, states[at]) for id, q, value, at in rows])
        yield {id: SPLITS[side] for id, side in page}, described


def _describe(project: Project, rows: Sequence[tuple[int, int, int, str]]) -> _Golds:
    """Return what rows of an item's id, a question's, a value's and a state stand for."""
    value_ids = sql.listed(list({row[2] for row in rows}) or [0])
    keys = dict(project.values.filter(id__in=value_ids).values_list("id", "key"))
    remarks = _read_remarks(list({id for id, *_, state in rows if state == Item.State.DECIDED}))
    questions = project.codebook.by_id
    found: _Golds = defaultdict(dict)
    for id, question, value_id, state in rows:
        origin = (state, "", "")
        if state == Item.State.DECIDED:
            origin = remarks.get((id, value_id), origin)
        found[id][question] = GoldValue(*_read_key(questions[question], keys[value_id]), *origin)
    return dict(found)


@lru_cache(maxsize=10_000)
def _read_key(question: Question, key: str) -> tuple[Value, str]:
    value = from_key(question, key)
    return value, to_cell(question, value)


def _read_items(ids: list[int]) -> dict[int, tuple[str, str, str, str, Any, dict[str, Any]]]:
    return {
        id: (key, text, target, document or "", date, json.loads(metadata) if metadata else {})
        for id, key, text, target, document, date, metadata in sql.rows(
            'SELECT i.id, i."key", i.text, i.target, d.name, i.date, i.metadata '
            "FROM annotation_item i LEFT JOIN annotation_document d ON d.id = i.document_id "
            f"WHERE i.id IN ({sql.marks(ids)})",
            ids,
        )
    }


def _read_remarks(ids: list[int]) -> dict[tuple[int, int], tuple[str, str, str]]:
    """Return, by item and value id, the origin, reason and note of the last decision for it."""
    return {
        (id, value_id): (method or Item.State.DECIDED.value, reason, note)
        for id, value_id, method, reason, note in sql.rows(
            "SELECT d.item_id, r.value_id, b.method, d.reason, d.note FROM goldstandard_decision d "
            "JOIN goldstandard_ruling r ON r.decision_id = d.id AND r.value_id IS NOT NULL "
            "LEFT JOIN goldstandard_batch b ON b.id = d.batch_id "
            f"WHERE d.item_id IN ({sql.marks(ids or [0])}) AND d.undone_at IS NULL ORDER BY d.id",
            ids or [0],
        )
    }
