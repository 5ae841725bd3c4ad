"""A cell such as `1, 1, 2`, which lists a code for each sentence of its item."""

import re

import numpy as np

from annotation.formats.files.column import Column, Ints, varies_within
from annotation.formats.layouts.cells import is_number
from annotation.formats.plain.rows import Rows


def row_per_code(rows: Rows, *, is_given: bool, may_split: bool) -> Rows:
    """Make an item of each place in a list of codes. A cell that repeats a label is one."""
    assert rows.label
    lists = [_codes(cell) for cell in rows.label.values]
    repeating = [
        cell
        for cell, codes in zip(rows.label.values, lists, strict=True)
        if len(set(codes)) < len(codes) and not is_number(cell)
    ]
    if not (repeating or is_given):
        return rows
    sizes = np.array(list(map(len, lists)))[rows.label.codes]
    coded = np.flatnonzero(sizes)
    items = np.unique(rows.item_index[coded], return_inverse=True)[1]
    uneven = coded[varies_within(items, Column([], sizes[coded]))]
    if len(uneven) or not may_split:
        cell = repeating[0] if repeating else rows.label[uneven[0] if len(uneven) else 0]
        why = f"the lists in row {rows.lines[uneven[0]]} differ in length" if len(uneven) else ""
        raise rows.error(
            rows.label.first_row(cell),
            f'"{cell[:40]}" repeats a label, as a code for each sentence would, but '
            f"{why or 'an item takes one answer'}; if it is a set, give --layout label-set.",
        )
    return _split(rows, sizes, [code for n in rows.label.codes.tolist() for code in lists[n]])


def _codes(cell: str) -> list[str]:
    return [code for part in re.split("[,;]", cell.strip("[]")) if (code := part.strip(" '\""))]


def _split(rows: Rows, sizes: Ints, codes: list[str]) -> Rows:
    split = rows.take(np.repeat(np.arange(len(rows)), sizes))
    place = np.arange(len(split)) - np.repeat(np.cumsum(sizes) - sizes, sizes)
    places = Column([str(n + 1) for n in range(sizes.max())], place)
    split.document = split.document or split.item
    split.item = Column.combine([split.item, places], "{}:{}".format)
    split.label, split.text = Column.of(codes), None
    split.notices.append("Each place in a cell's list of codes is read as an item of its own.")
    return split
