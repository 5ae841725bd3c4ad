"""Tell which of a file's items the project has, and which are new."""

import datetime
from collections import Counter, defaultdict
from collections.abc import Iterable, Iterator
from dataclasses import replace
from hashlib import blake2b
from itertools import chain
from typing import NamedTuple

from annotation.db import sql
from annotation.errors import ChoiceError
from annotation.formats import Column, ReadOptions, Rows, limits
from annotation.formats.files import documents
from annotation.formats.files.column import tidy_cell, varies_within
from annotation.formats.headers import listing, simple
from annotation.formats.plain.dates import read_dates
from annotation.items.additions import NewItem
from annotation.items.blind import fingerprint
from annotation.models import Project
from transfer.loading.new_items import NewItems
from transfer.loading.plan import Ref

NO_ITEM = 0
_LOOKUP_BATCH, _LOOKUP_CHARACTERS = 4_000, 4_000_000


class _Known(NamedTuple):
    ref: Ref
    key: str
    text: str
    target: str
    document: str | None
    date: datetime.date | None


class Matcher:
    def __init__(self, project: Project, options: ReadOptions) -> None:
        self.project, self.options = project, options
        self.new = NewItems()
        self.notices: list[str] = []

    def with_title_as_metadata(self, rows: Rows) -> Rows:
        """Return the rows less their "text" if it is a title for items that have another text."""
        header = next((h for h, role in rows.roles.items() if role == "text"), "")
        is_title = simple(header) in ("title", "headline") and not self.options.text
        if not (is_title and rows.has_ids and rows.text):
            return rows
        titles = dict(zip(rows.item.cells(), rows.text.cells(), strict=True))
        known = self._known("key", titles)
        if not known or any(one[0].text.split() == titles[k].split() for k, one in known.items()):
            return rows
        self.notices.append(f'"{header}" is read as metadata, since the items have their texts.')
        return replace(rows, text=None, metadata={header: rows.text} | rows.metadata)

    def match(self, rows: Rows) -> list[Ref]:
        """A reference for each item of `rows`. Those not known yet are added to `new`.

        A new item whose text is empty gets `NO_ITEM`.
        """
        if rows.text is None and not rows.has_ids:
            raise _which_text(rows)
        items = self._items(rows)
        by_key = self._known("key", {one.key: one.text for one in items}) if rows.has_ids else {}
        # Other tools number items in their own way, so there the text must identify them too.
        by_text = {}
        if rows.text is not None and (rows.tool or not rows.has_ids):
            by_text = self._known("text", {one.text: one.text for one in items})
        refs: list[Ref] = []
        claimed: set[Ref] = set()
        made_up: Counter[str] = Counter()
        kept = self._texts_to_keep(rows, items)
        for item, row, text in zip(items, rows.item_rows.tolist(), kept, strict=True):
            ref = None
            if item.key in by_key:
                ref = _with_key(rows, row, item, by_key[item.key])
            if ref is None and item.text in by_text:
                ref = _with_text(item, by_text[item.text], claimed)
            if not rows.has_ids:
                item = item._replace(key=_made_up_key(item, made_up))
            if ref is None:
                if rows.text is None and rows.label is None and not by_key:
                    raise _which_text(rows)
                if not item.text and not (rows.text and any(rows.text.values)):
                    raise rows.error(row, _no_text(rows, item))
                ref = ~len(self.new) if item.text else NO_ITEM
                if item.text:
                    self.new.add(item if text is item.text else item._replace(text=text))
            refs.append(ref)
            if by_text:
                claimed.add(ref)
        return refs

    def texts_of(self, refs: list[Ref]) -> list[str]:
        """Return these items' texts as the project has them, or will."""
        stored = {
            id: text
            for batch in sql.batches([ref for ref in refs if ref > 0], _LOOKUP_BATCH)
            for id, text in self.project.items.filter(id__in=sql.listed(batch)).values_list(
                "id", "text"
            )
        }
        return [stored[ref] if ref > 0 else self.new[~ref].text for ref in refs]

    def _texts_to_keep(self, rows: Rows, items: list[NewItem]) -> Iterable[str]:
        """Where passages are asked for, texts stay untidied, so that a later file's offsets fit."""
        if rows.text and rows.text.spacing and self.project.codebook.with_passages:
            return rows.text.written_cells(rows.source_rows(rows.text, "texts"))
        return [item.text for item in items]

    def _items(self, rows: Rows) -> list[NewItem]:
        for role in ("item", "target", "document"):
            rows.check_length(role, limits.MAX_ID)
        first = rows.item_rows
        blank = [""] * len(first)
        dates = read_dates(rows, self.options.date_order)
        names = list(rows.metadata)
        if differing := [
            n for n in names if varies_within(rows.item_index, rows.metadata[n]).any()
        ]:
            self.notices.append(
                f"Where an item's rows differ, its first is kept as metadata: {listing(differing)}."
            )
        cells = zip(*(rows.metadata[name].cells(first) for name in names), strict=True)
        metadata = [{n: cell for n, cell in zip(names, row, strict=True) if cell} for row in cells]
        nothing = [None] * len(first)
        return list(
            map(
                NewItem,
                rows.item.cells(first),
                blank if rows.text is None else _one_per_item(rows, rows.text, "texts"),
                blank if rows.target is None else rows.target.cells(first),
                blank if rows.document is None else _one_per_item(rows, rows.document, "documents"),
                nothing if rows.date is None else [dates[n] for n in rows.date.codes[first]],
                metadata or nothing,
            )
        )

    def _known(self, field: str, wanted: dict[str, str]) -> dict[str, list[_Known]]:
        """The stored items, and the new ones of earlier files, that have these keys or texts.

        `wanted` gives the file's text for each, which saves holding a second copy of it.
        """
        found = defaultdict(list)
        earlier = (_Known(~index, *item[:5]) for index, item in self.new.find(field, wanted))
        for known in chain(self._stored(field, wanted), earlier):
            own = wanted.get(value := tidy_cell(getattr(known, field)), "")
            if own == known.text:
                known = _Known(known.ref, known.key, own, *known[3:])
            found[own if own == value else value].append(known)
        return found

    def _stored(self, field: str, wanted: dict[str, str]) -> Iterator[_Known]:
        project = self.project
        if not project.item_count:
            return
        column = "key" if field == "key" else "fingerprint"
        values = wanted if field == "key" else {fingerprint(project, text) for text in wanted}
        # Texts are read only to compare them with the file's.
        characters = sum(map(len, wanted.values()))
        text = "i.text" if characters else "''"
        size = min(_LOOKUP_BATCH, _LOOKUP_CHARACTERS * len(wanted) // (characters + 1) + 1)
        for batch in sql.batches(values, size):
            found = sql.rows(
                f'SELECT i.id, i."key", {text}, i.target, d.name, i.date FROM annotation_item i '
                "LEFT JOIN annotation_document d ON d.id = i.document_id WHERE i.project_id = %s "
                f'AND i."{column}" IN ({sql.marks(batch)}) AND i.id + 0 <= %s',
                [project.pk, *batch, project.last_item_id],
            )
            yield from map(_Known._make, sorted(found))


def _one_per_item(rows: Rows, column: Column, plural: str) -> list[str]:
    return column.cells(rows.source_rows(column, plural))


def _with_key(rows: Rows, row: int, item: NewItem, known: list[_Known]) -> Ref | None:
    fitting = [other for other in known if other.target == item.target]
    if not fitting and rows.target is None:
        if len(known) > 1:
            raise rows.error(
                row, f'the item "{item.key}" has several targets: add a target column.'
            )
        fitting = known
    if not fitting:
        return None
    if item.text and item.text.split() != fitting[0].text.split():
        if rows.layout in (documents.LAYOUT, documents.ARTICLES):
            raise rows.problem(
                f'differs from the document "{item.document}" that is loaded: rename the file.'
            )
        raise rows.error(
            row, f'the item "{item.key}" is already loaded with another text: give it a new id.'
        )
    return fitting[0].ref


def _with_text(item: NewItem, known: list[_Known], claimed: set[Ref]) -> Ref | None:
    """The second copy of a text in a file is the second copy in the project."""
    for place, other in enumerate(known):
        if (
            other.target == item.target
            and item.document in ("", other.document)
            and (item.date is None or other.date in (None, item.date))
            and other.ref not in claimed
        ):
            return known.pop(place).ref
    return None


def _made_up_key(item: NewItem, seen: Counter[str]) -> str:
    """Return an id from the item's content. A number could clash with a later file's ids."""
    identity = f"{item.document}\n{item.date}\n{item.target}\n{item.text}"
    key = "t" + blake2b(identity.encode(), digest_size=7).hexdigest()
    seen[key] += 1
    return key if seen[key] == 1 else f"{key}-{seen[key]}"


def _which_text(rows: Rows) -> ChoiceError:
    columns = list(rows.metadata or rows.roles)
    message = f"{rows.name} has no text column: name one of {listing(columns)} with --text"
    if rows.kind == "answers":
        message += "; `intercoder agreement` measures answers without their texts"
    return ChoiceError(message + ".", field="text", choices=columns)


def _no_text(rows: Rows, item: NewItem) -> str:
    if rows.text is not None:
        return "the text is empty, as in all rows."
    return (
        f'the item "{item.key}" is not in the project, and the file has no text column: '
        "load the texts first or with it, or give --text."
    )
