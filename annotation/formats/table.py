"""A file's cells under their headers, before anything is known about what they mean."""

import itertools
from collections.abc import Iterable, Iterator, Sequence
from dataclasses import dataclass, field, replace

import numpy as np

from annotation.errors import InputError
from annotation.formats import headers, limits
from annotation.formats.column import Column, Ints, Mask, numbering

HEADER_WITHIN = 50
# Small enough to stay in the processor's cache and in the garbage collector's first generation.
_CHUNK = 256


@dataclass(eq=False)
class Table:
    name: str
    columns: dict[str, Column]
    lines: Ints
    notices: list[str] = field(default_factory=list)
    # For another tool's export: its name, and the columns that it marks as answers.
    tool: str = ""
    questions: list[str] = field(default_factory=list)

    def __len__(self) -> int:
        return len(self.lines)

    def take(self, rows: Ints | Mask) -> "Table":
        columns = {header: column.take(rows) for header, column in self.columns.items()}
        return replace(self, columns=columns, lines=self.lines[rows])

    def header(self, wanted: str, option: str) -> str:
        """The header that a user means by a name in an option."""
        for same in (str, str.casefold, headers.simple):
            for header in self.columns:
                if same(header) == same(wanted.strip()):
                    return header
        raise InputError(
            f'{self.name} has no column "{wanted}"; it has {headers.listing(list(self.columns))}.',
            field=option,
        )


def header_row(top: Sequence[Sequence[str]]) -> int:
    """Pass over a title and notes: they fill fewer cells than the header, and name no column."""
    filled = [sum(1 for cell in row if cell.strip()) for row in top]
    known = [sum(headers.is_known(cell) for cell in row) for row in top]
    widest = max(filled, default=0)
    first = next((n for n, count in enumerate(filled) if count * 2 > widest), 0)
    for number, count in enumerate(filled):
        is_plausible = known[number] > 1 or (known[number] and count * 2 > widest)
        if is_plausible and count >= max(filled[: number + 1]):
            return number if count > filled[first] or known[number] > 1 else first
    return first


def from_grid(name: str, grid: Iterable[Sequence[str]]) -> Table:
    """Rows of cells, with the header somewhere near the top."""
    rows = iter(grid)
    top = list(itertools.islice(rows, HEADER_WITHIN))
    if not any(cell.strip() for row in top for cell in row):
        raise InputError(f"{name} is empty.")
    start = header_row(top)
    names = [" ".join(cell.split()) for cell in top[start]]
    columns = _encode(name, itertools.chain(top[start + 1 :], rows), len(names), start + 2)
    table = Table(name, {}, np.arange(len(columns[0])) + start + 2)
    if any(cell.strip() for row in top[:start] for cell in row):
        table.notices.append(
            f"The header of {name} is in row {start + 1}; what is above is skipped."
        )
    for number, (header, column) in enumerate(zip(names, columns, strict=True), start=1):
        if header in table.columns and headers.is_known(header):
            raise InputError(f'{name} has two columns named "{header}": rename one.')
        if header or any(column.values):
            is_free = header and header not in table.columns
            table.columns[header if is_free else f"{header} column {number}".strip()] = column
    return tidy(table)


def tidy(table: Table) -> Table:
    """Check the cells' length, and drop blank rows and repeats of the header."""
    blank = np.ones(len(table), dtype=bool)
    repeated = np.full(len(table), len(table.columns) > 1)
    for header, column in table.columns.items():
        longest = max(column.values, key=len, default="")
        if len(longest) > limits.MAX_CELL:
            where = f"{table.name}, row {table.lines[column.first_row(longest)]}: a cell"
            limits.check_limit(where, len(longest), limits.MAX_CELL, "characters")
        for mask, value in ((blank, ""), (repeated, header)):
            if mask.any():
                mask &= column.codes == (
                    column.values.index(value) if value in column.values else -1
                )
    unwanted = blank | repeated
    return table.take(~unwanted) if unwanted.any() else table


def _encode(name: str, rows: Iterator[Sequence[str]], width: int, line: int) -> list[Column]:
    numbers = [numbering() for _ in range(width)]
    codes: list[list[int]] = [[] for _ in range(width)]
    while chunk := list(itertools.islice(rows, _CHUNK)):
        if set(map(len, chunk)) != {width}:
            start = line + len(codes[0])
            chunk = [_fit(name, row, width, start + n) for n, row in enumerate(chunk)]
        for number, coded, cells in zip(numbers, codes, zip(*chunk, strict=True), strict=True):
            coded.extend(map(number.__getitem__, cells))
        limits.check_shape(name, len(codes[0]), width)
    return [
        Column(list(number), np.array(coded, dtype=np.int32)).map(str.strip)
        for number, coded in zip(numbers, codes, strict=True)
    ]


def _fit(name: str, row: Sequence[str], width: int, line: int) -> Sequence[str]:
    if any(cell.strip() for cell in row[width:]):
        raise InputError(
            f"{name}, row {line} has {len(row)} cells but the header has {width}: "
            "put quotes around text that holds the separator."
        )
    return [*row[:width], *[""] * (width - len(row))]
