"""The plain form of passages: a row for each, or one row for an answer that has none.

A row's `label` is that of the latest answer, and its `independent_label` that of the measured one.
Either is "(none)" for "nothing to mark", and "" if the row is no part of that answer.
"""

from dataclasses import replace

import numpy as np

from annotation.codebook import CANNOT_TELL_NAME, NONE_APPLIES, SEPARATOR, fold
from annotation.errors import InputError
from annotation.formats import limits
from annotation.formats.export_columns import NOT_ASKED
from annotation.formats.files.column import Column, group
from annotation.formats.layouts.cells import LabelNames, plain_number, split_labels
from annotation.formats.options import ReadOptions
from annotation.formats.passages.columns import is_blank
from annotation.formats.passages.lists import Listed, holds_answers, read_list
from annotation.formats.plain.rows import Rows

_WHOLE_ANSWERS = (NONE_APPLIES, CANNOT_TELL_NAME)
_PARTS = ("start", "end", "note", "quote", "label", "independent_label")


def holds_passages(rows: Rows) -> bool:
    assert rows.label
    if rows.question:
        return rows.question.kind == "passages"
    if rows.start is not None:
        # Among the variables of one table, those with labels leave the offsets empty.
        return not all(map(is_blank, rows.start.values)) or not any(rows.label.values)
    return holds_answers(rows.label.filled)


def as_passages(rows: Rows, missing: set[str], names: LabelNames, options: ReadOptions) -> Rows:
    """Return rows whose `label` is as the file has it in the plain form."""
    missing = missing | {NOT_ASKED}
    if rows.start is None:
        rows = _unlisted(rows, missing, empty_is_none=_empty_is_none(rows, options))
        rows.layout += ", with a list of passages in a cell"
    else:
        rows.layout = "one row per passage"
        _mark_empty_readings(rows)
    assert rows.start and rows.end and rows.label
    rows.start, rows.end = (
        one.map(lambda cell: "" if is_blank(cell) else cell) for one in (rows.start, rows.end)
    )
    _tidy_labels(rows, missing, names)
    return _row_per_label(rows)


def with_texts(rows: Rows, others: list[Rows]) -> Rows:
    """Return passages with the texts, and documents, that other files have for their items."""
    having = [one for one in others if one.text is not None and one.has_ids and one.label is None]
    if not having or not rows.has_ids or (rows.text and all(rows.text.values)):
        return rows
    texts = Rows.concat(rows.name, having)
    assert texts.text
    place: dict[str, int] = {}
    for row, key in enumerate(texts.item.cells()):
        if texts.text[first := place.setdefault(key, row)] != texts.text[row]:
            raise texts.error(
                row, f'the item "{key}" has two texts, here and in row {texts.lines[first]}.'
            )
    for key in rows.item.values:
        if key not in place:
            raise rows.error(rows.item.first_row(key), f'{texts.name} has no item "{key}".')
    found = np.array([place[key] for key in rows.item.values])[rows.item.codes]
    document = rows.document or (texts.document and texts.document.take(found))
    notices = [*texts.notices, *rows.notices]
    return replace(rows, text=texts.text.take(found), document=document, notices=notices)


def _empty_is_none(rows: Rows, options: ReadOptions) -> bool:
    """Tools write nothing for a text in which nothing was marked."""
    return options.empty_means_none or (bool(rows.tool) and not options.empty_is_missing)


def _mark_empty_readings(rows: Rows) -> None:
    """Write "(none)" where someone has a row with no offsets and no label."""
    assert rows.start and rows.end and rows.label
    rater = rows.annotator or rows.model
    is_empty = rows.start.where(is_blank) & rows.end.where(is_blank) & rows.label.where(is_blank)
    if is_empty.any():
        has_reader = rater.where(bool) if rater else is_empty
        marks = Column(["", NONE_APPLIES], (is_empty & has_reader).astype(np.int32))
        rows.label = Column.combine([marks, rows.label], lambda mark, cell: mark or cell)


def _tidy_labels(rows: Rows, missing: set[str], names: LabelNames) -> None:
    assert rows.start and rows.end and rows.label
    is_placed = Column.combine(
        [one.map(lambda cell: cell and "1") for one in (rows.start, rows.end)], max
    )

    def is_gap(cell: str) -> bool:
        return not cell or (is_blank(cell) and not names.knows(cell))

    labels = [rows.label, *filter(None, [rows.independent_label])]
    is_unnamed = np.logical_and.reduce([one.where(is_gap) for one in labels])
    for row in np.flatnonzero(is_unnamed & is_placed.where(bool))[:1].tolist():
        raise rows.error(row, "the passage has no label.")

    def tidy(cell: str, placed: str) -> str:
        if is_gap(cell):
            return ""
        if fold(cell) in _WHOLE_ANSWERS:
            return fold(cell)
        name = "" if fold(plain_number(cell)) in missing else names.tidy(cell)
        # Whoever marked a passage that is left out has still read the text.
        return name or (NONE_APPLIES if placed else "")

    rows.label = Column.combine([rows.label, is_placed], tidy)
    if rows.independent_label is not None:
        independent = Column.combine([rows.independent_label, is_placed], tidy)
        is_filled = rows.basis is not None or any(independent.values)
        rows.independent_label = independent if is_filled else None


def _row_per_label(rows: Rows) -> Rows:
    """Return a row for each of the labels that one passage has."""
    assert rows.label
    if rows.independent_label or not any(SEPARATOR in cell for cell in rows.label.values):
        return rows
    names = [split_labels(cell) or [""] for cell in rows.label.values]
    counts = np.array(list(map(len, names)))[rows.label.codes]
    limits.check_limit(rows.name, int(counts.sum()), limits.MAX_ROWS, "passages")
    label = Column.of(name for code in rows.label.codes.tolist() for name in names[code])
    return replace(rows.take(np.repeat(np.arange(len(rows)), counts)), label=label)


def _unlisted(rows: Rows, missing: set[str], *, empty_is_none: bool) -> Rows:
    """Return a row for each passage in the cells' lists."""
    assert rows.label
    nobody = Column.repeat("", len(rows))
    readers = (rows.annotator or nobody).map(lambda name: name and "1")
    columns = [rows.label, rows.independent_label or nobody, readers]
    kinds, first = group(*(column.codes for column in columns))
    parts: list[list[tuple[str, ...]]] = []
    for row in first.tolist():
        latest, independent, has_reader = (column[row] for column in columns)
        latest = latest or ("[]" if empty_is_none and has_reader else "")
        try:
            parts.append(_merged(_listed(latest, missing), _listed(independent, missing)))
        except InputError as error:
            raise rows.error(row, str(error)) from error
    counts = np.array(list(map(len, parts)))[kinds]
    limits.check_limit(rows.name, int(counts.sum()), limits.MAX_ROWS, "passages")
    cells = zip(*(part for kind in kinds.tolist() for part in parts[kind]), strict=True)
    found = dict(zip(_PARTS, map(Column.of, cells), strict=True))
    if rows.independent_label is None:
        del found["independent_label"]
    return replace(rows.take(np.repeat(np.arange(len(rows)), counts)), **found)  # type: ignore[arg-type]


def _listed(cell: str, missing: set[str]) -> list[Listed]:
    if is_blank(cell) or fold(plain_number(cell)) in missing:
        return []
    if fold(cell) in _WHOLE_ANSWERS:
        return [Listed(label=cell)]
    return read_list(cell) or [Listed(label=NONE_APPLIES)]


def _merged(latest: list[Listed], independent: list[Listed]) -> list[tuple[str, ...]]:
    """Return the `_PARTS` of each passage in either answer, and an empty row if there is none."""
    own = set(latest)
    both = own.intersection(independent)
    return [
        (one.start, one.end, one.note, one.quote, label, one.label * (one in both or not label))
        for one, label in [
            *((one, one.label) for one in latest),
            *((one, "") for one in independent if one not in own),
        ]
    ] or [("",) * len(_PARTS)]
