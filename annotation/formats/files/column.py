"""A column keeps each distinct value once, so that work is done per value and not per cell."""

import itertools
import operator
from collections import defaultdict
from collections.abc import Callable, Iterable, Iterator, Sequence
from dataclasses import dataclass

import numpy as np
from numpy.typing import NDArray

from annotation.formats.files.spacing import respaced, spacing_of

Ints = NDArray[np.integer]
Mask = NDArray[np.bool_]

_JOINED_AT_A_TIME = 100


@dataclass(frozen=True, eq=False)
class Column:
    """Cell `n` is `values[codes[n]]`. Every value is distinct, and occurs."""

    values: list[str]
    codes: Ints
    # What tidying took from each cell, if it changed any.
    spacing: "Column | None" = None

    @classmethod
    def of(cls, cells: Iterable[str]) -> "Column":
        numbers = numbering()
        codes = np.fromiter(map(numbers.__getitem__, cells), dtype=np.int32)
        return cls(list(numbers), codes)

    @classmethod
    def repeat(cls, value: str, length: int) -> "Column":
        return cls([value] if length else [], np.zeros(length, dtype=np.int32))

    @classmethod
    def concat(cls, columns: Sequence["Column"]) -> "Column":
        merged = cls.of(value for column in columns for value in column.values)
        starts = itertools.accumulate((len(column.values) for column in columns), initial=0)
        codes = [column.codes + start for column, start in zip(columns, starts, strict=False)]
        spacing = None
        if any(column.spacing for column in columns):
            spacing = cls.concat([one.spacing or cls.repeat("", len(one)) for one in columns])
        return cls(merged.values, merged.codes[np.concatenate(codes)], spacing)

    @classmethod
    def combine(cls, columns: Sequence["Column"], join: Callable[..., str]) -> "Column":
        """`join(*cells)` for each row, called once for each combination that occurs."""
        codes, first = group(*(column.codes for column in columns))
        joined = cls.of(map(join, *(column.cells(first) for column in columns)))
        return cls(joined.values, joined.codes[codes])

    def __len__(self) -> int:
        return len(self.codes)

    def __getitem__(self, row: int | np.integer) -> str:
        return self.values[self.codes[row]]

    def cells(self, rows: Ints | slice = slice(None)) -> list[str]:
        return list(map(self.values.__getitem__, self.codes[rows].tolist()))

    def map(self, change: Callable[[str], str]) -> "Column":
        values = list(map(change, self.values))
        if values == self.values:
            return self
        changed = Column.of(values)
        return Column(changed.values, changed.codes[self.codes])

    def tidied(self) -> "Column":
        """Return the cells without spaces around them, and with one kind of line break.

        This column is used up, so that its long texts are never held twice.
        """
        values = self.values
        if not self.holds("\r") and all(map(operator.eq, map(str.strip, values), values)):
            return self
        spacings = []
        for n, written in enumerate(values):
            values[n] = tidy_cell(written)
            spacings.append(spacing_of(values[n], written))
        tidy, spacing = Column.of(values), Column.of(spacings)
        by_row = Column(spacing.values, spacing.codes[self.codes])
        return Column(tidy.values, tidy.codes[self.codes], by_row)

    def written_as(self, written: "Column") -> "Column":
        """Return these cells, knowing how a file has them."""
        return Column(self.values, self.codes, Column.combine([self, written], spacing_of))

    def written_cells(self, rows: Ints) -> Iterator[str]:
        """Yield cells as they were before they were tidied. Offsets into a text count these."""
        cells = self.cells(rows)
        return map(respaced, cells, self.spacing.cells(rows)) if self.spacing else iter(cells)

    def holds(self, text: str) -> bool:
        """Whether any cell has this text in it."""
        starts = range(0, len(self.values), _JOINED_AT_A_TIME)
        return any(text in "\0".join(self.values[n : n + _JOINED_AT_A_TIME]) for n in starts)

    def where(self, test: Callable[[str], object]) -> Mask:
        return np.fromiter(map(test, self.values), dtype=bool, count=len(self.values))[self.codes]

    def take(self, rows: Ints | Mask) -> "Column":
        codes, spacing = self.codes[rows], self.spacing and self.spacing.take(rows)
        used = np.zeros(len(self.values), dtype=bool)
        used[codes] = True
        if used.all():
            return Column(self.values, codes, spacing)
        values = list(itertools.compress(self.values, used.tolist()))
        return Column(values, (np.cumsum(used, dtype=np.int32) - 1)[codes], spacing)

    def first_row(self, value: str) -> int:
        return int(np.argmax(self.codes == self.values.index(value)))

    @property
    def filled(self) -> list[str]:
        return list(filter(None, self.values))


def tidy_cell(cell: str) -> str:
    return cell.strip().replace("\r\n", "\n").replace("\r", "\n")


def numbering() -> defaultdict[str, int]:
    """Gives each new key the next number, without leaving C."""
    return defaultdict(itertools.count().__next__)


def first_rows(codes: Ints) -> Ints:
    """The first row that holds each of the codes 0, 1, 2…"""
    first = np.full(int(codes.max(initial=-1)) + 1, len(codes))
    np.minimum.at(first, codes, np.arange(len(codes)))
    return first


def group(*keys: Ints) -> tuple[Ints, Ints]:
    """Number the combinations of codes in order of appearance; also give each one's first row."""
    codes = keys[0]
    for key in keys[1:]:
        pairs = codes.astype(np.int64) * (int(key.max(initial=0)) + 1) + key
        codes = np.unique(pairs, return_inverse=True)[1]
    first = first_rows(codes)
    if (first[1:] > first[:-1]).all():
        return codes.astype(np.int32, copy=False), first
    order = np.argsort(first, kind="stable")
    rank = np.empty(len(order), dtype=np.int32)
    rank[order] = np.arange(len(order))
    return rank[codes], first[order]


def varies_within(groups: Ints, column: Column) -> Mask:
    """The rows whose cell differs from that in the first row of their group."""
    return column.codes != column.codes[first_rows(groups)[groups]]
