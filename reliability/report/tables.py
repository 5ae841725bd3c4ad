"""A section of the report: a table, perhaps a chart of it, and its forms as CSV and plain text."""

from collections.abc import Callable
from dataclasses import dataclass
from typing import Any, Literal, NamedTuple, Protocol

from annotation.formats.files.formulas import csv_text
from annotation.words import printable
from reliability.report import Json
from reliability.report.words import MISSING, amount, interval, number

# From a selection of items, such as {"label": "Wealth"}, to the address of their list.
Linker = Callable[[Json], str]
# The selection behind a coefficient: the items with two answers or more.
PAIRED: Json = {"paired": 1}


def in_state(state: str) -> Json:
    """The selection of all the project's items in a state, whatever answers the report rests on."""
    return {"state": state, "basis": None, "version": None}


class Chart(Protocol):
    def svg(self, title: str, link: Linker | None) -> str: ...


class Column(NamedTuple):
    title: str
    kind: Literal["text", "count", "share", "figure", "amount", "score"] = "text"
    # Narrows the selection of each row, for this column's cells.
    items: Json | None = None

    def show(self, value: Any) -> str:
        if value is None:
            return MISSING
        if self.kind == "figure":
            return interval(value)
        if self.kind == "amount":
            return amount(value)
        if self.kind == "score":
            return number(value)
        return format(value, {"count": ",", "share": ".1%", "text": ""}[self.kind])


class Row(NamedTuple):
    cells: list[Any]
    # The selection of the items behind the row.
    items: Json | None = None


@dataclass(frozen=True)
class Section:
    key: str
    title: str
    lead: str
    columns: list[Column]
    rows: list[Row]
    chart: Chart | None = None
    # Whether the chart needs the page's whole width.
    wide: bool = False
    # Rows that an abridged report no longer has.
    left_out: int = 0

    def reasons(self, rows: int | None = None, columns: int | None = None) -> list[str]:
        """Say why figures in the first rows and columns lack a value or an interval."""
        at = [n for n, column in enumerate(self.columns[:columns]) if column.kind == "figure"]
        figures = (row.cells[n] for row in self.rows[:rows] for n in at)
        return list(dict.fromkeys(one["reason"] for one in figures if one and one["reason"]))

    def csv(self) -> str:
        return csv_text(self.lines())

    def lines(self) -> list[list[Any]]:
        """The header and every row, unrounded. A figure takes four columns."""
        lines = [[part for column in self.columns for part in _headings(column)]]
        lines += [
            [part for pair in zip(self.columns, row.cells, strict=True) for part in _parts(*pair)]
            for row in self.rows
        ]
        return lines

    def text(self, *, max_rows: int, max_columns: int) -> str:
        columns, reasons = self.columns[:max_columns], self.reasons(max_rows, max_columns)
        lines = [[printable(column.title) for column in columns]]
        lines += [
            [_text(column, cell, reasons) for column, cell in zip(columns, row.cells, strict=False)]
            for row in self.rows[:max_rows]
        ]
        widths = [max(map(len, cells)) for cells in zip(*lines, strict=True)]
        lines.insert(1, ["-" * width for width in widths])
        sides = ["<" if column.kind in ("text", "figure") else ">" for column in columns]
        table = [
            "  ".join(f"{c:{side}{w}}" for c, side, w in zip(line, sides, widths, strict=True))
            for line in lines
        ]
        notes = [f"[{n}] {reason}" for n, reason in enumerate(reasons, 1)]
        if cut := self.cut(max_rows, max_columns):
            notes.append(f"{cut}; --json has all.")
        return "\n".join([self.title.upper(), *map(str.rstrip, table), *notes])

    def cut(self, max_rows: int, max_columns: int) -> str:
        """What is shown of a table that is too large, or nothing if all is."""
        rows = len(self.rows) + self.left_out
        sizes = (("rows", max_rows, rows), ("columns", max_columns, len(self.columns)))
        parts = [f"{shown} of {total:,} {name}" for name, shown, total in sizes if total > shown]
        return f"The first {' and '.join(parts)}" if parts else ""


def _text(column: Column, cell: Any, reasons: list[str]) -> str:
    if column.kind == "figure" and cell and cell["reason"]:
        return f"{column.show(cell)} [{reasons.index(cell['reason']) + 1}]"
    return printable(column.show(cell))


def _headings(column: Column) -> list[str]:
    suffixes = ("", " low", " high", " reason") if column.kind == "figure" else ("",)
    return [column.title + suffix for suffix in suffixes]


def _parts(column: Column, cell: Any) -> list[Any]:
    if column.kind != "figure":
        return [cell]
    return [cell and cell[part] for part in ("value", "low", "high", "reason")]
