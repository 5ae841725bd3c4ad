"""The gold standard, or a release of it, as a stream of rows in the order of loading."""

import datetime
import json
from collections.abc import Iterator
from typing import Any, NamedTuple

import numpy as np
from django.db.models import Value
from django.db.models.functions import Coalesce

from annotation import label_sets
from annotation.codebook import LabelIds
from annotation.db import sql
from annotation.errors import InputError
from annotation.models import Item, Project
from goldstandard.models import Release
from goldstandard.releases import splits as splitting

PAGE = 2_000


class GoldRow(NamedTuple):
    """It names nobody, so pseudonyms do not change it."""

    item: str
    text: str
    target: str
    document: str
    date: datetime.date | None
    metadata: dict[str, Any]
    # As one cell: names joined by "|", or "(none)".
    label: str
    label_ids: LabelIds
    # agreed, single, principal, decided, imported; or majority or dawid_skene, if decided in bulk.
    origin: str
    reason: str
    note: str
    # train, dev or test; empty unless splits were asked for.
    split: str


def gold_rows(project: Project, *, splits: bool = False) -> Iterator[GoldRow]:
    """No query stays open between rows. Call `exposure.reveal_all` before giving them to a member.

    With `splits`, it is the gold as it stood when the first row was asked for.
    """
    cells: dict[int, str] = {}
    for page in _split_pages(project) if splits else _pages(project):
        if not {gold_id for _, gold_id, _, _ in page} <= cells.keys():
            answers = label_sets.answers(project)
            cells = {
                id: project.codebook.question().format(answer) for id, answer in answers.items()
            }
        ids = [id for id, *_ in page]
        items, remarks = _items(ids), _remarks(ids)
        for id, gold_id, origin, split in page:
            if id not in items:
                continue
            reason = note = ""
            if origin == Item.State.DECIDED:
                origin, reason, note = remarks.get((id, gold_id), (origin, "", ""))
            yield GoldRow(*items[id], cells[gold_id], answers[gold_id], origin, reason, note, split)


def _pages(project: Project) -> Iterator[list[tuple[int, int, str, str]]]:
    """Each item's id, gold, state and split."""
    found = project.items.filter(gold__isnull=False).order_by("id")
    last = 0
    while page := list(
        found.filter(id__gt=last).values_list("id", "gold", "state", Value(""))[:PAGE]
    ):
        yield page
        last = page[-1][0]


def _split_pages(project: Project) -> Iterator[list[tuple[int, int, str, str]]]:
    """Splitting has to see all the gold at once: five numbers for each item."""
    ids, gold, states, documents, texts = _snapshot(project)
    table = np.column_stack([ids, gold, states, splitting.assign(documents, texts)])
    origins = Item.State.values
    for start in range(0, len(table), PAGE):
        yield [
            (id, gold_id, origins[state], splitting.SPLITS[side])
            for id, gold_id, state, side in table[start : start + PAGE].tolist()
        ]


def release_rows(release: Release, *, splits: bool = False) -> Iterator[GoldRow]:
    """The same rows every time, whatever has happened to the project since."""
    for start in range(0, release.count, PAGE):
        for key, text, target, document, date, metadata, label, ids, *remarks, split in sql.rows(
            'SELECT "key", text, target, document, date, metadata, label, label_ids, origin, '
            "reason, note, split FROM goldstandard_releaserow WHERE release_id = %s "
            'AND "number" >= %s AND "number" < %s ORDER BY "number"',
            [release.pk, start, start + PAGE],
        ):
            item = (key, text, target, document, date, json.loads(metadata) if metadata else {})
            labels = (label, tuple(map(int, ids.split(","))) if ids else ())
            yield GoldRow._make((*item, *labels, *remarks, split if splits else ""))


def find_release(project: Project, name: str) -> Release:
    release = None if "\0" in name else project.releases.filter(name=name.strip()).first()
    if release is None:
        raise InputError(f'This project has no release named "{name[:100]}".', field="release")
    if release.frozen_at is None:
        raise InputError(f'The release "{release}" is still being frozen.', field="release")
    return release


def _snapshot(project: Project) -> Any:
    """One query, so that a long export shows the gold of one moment."""
    numbers = {state: number for number, state in enumerate(Item.State.values)}
    found = project.items.filter(gold__isnull=False).values_list(
        "id", "gold", "state", Coalesce("document", 0), "fingerprint"
    )
    table = np.fromiter(
        ((id, gold, numbers[state], *rest) for id, gold, state, *rest in found.iterator(PAGE)),
        dtype=(np.int64, 5),
    )
    return table[np.argsort(table[:, 0])].T


def _items(ids: list[int]) -> dict[int, tuple[str, str, str, str, Any, dict[str, Any]]]:
    return {
        id: (key, text, target, document or "", date, json.loads(metadata) if metadata else {})
        for id, key, text, target, document, date, metadata in sql.rows(
            'SELECT i.id, i."key", i.text, i.target, d.name, i.date, i.metadata '
            "FROM annotation_item i LEFT JOIN annotation_document d ON d.id = i.document_id "
            f"WHERE i.id IN ({sql.marks(ids)})",
            ids,
        )
    }


def _remarks(ids: list[int]) -> dict[tuple[int, int], tuple[str, str, str]]:
    return {
        (id, gold_id): (method or Item.State.DECIDED.value, reason, note)
        for id, gold_id, method, reason, note in sql.rows(
            "SELECT d.item_id, d.label_set_id, b.method, d.reason, d.note "
            "FROM goldstandard_decision d LEFT JOIN goldstandard_batch b ON b.id = d.batch_id "
            f"WHERE d.item_id IN ({sql.marks(ids)}) AND d.label_set_id IS NOT NULL "
            "AND d.undone_at IS NULL ORDER BY d.id",
            ids,
        )
    }
