"""Text that a spreadsheet would run as a formula gets an apostrophe in CSV, and loses it on load.

Workbooks and JSON need neither, since their cells carry a type.
"""

import csv
import io
import re
from collections.abc import Iterable
from itertools import chain
from typing import Any

# Excel reads a CSV file as UTF-8 only if it starts with this.
BYTE_ORDER_MARK = "\ufeff"
# Looking at a cell's start is cheaper than trying to escape it.
_RISKY_STARTS = tuple("'=+-@\t\r")
_FORMULA = re.compile(r"'*[=+\-@\t\r]")
# A negative code such as -1 is no formula, and R and pandas should still read it as a number.
_NEGATIVE_NUMBER = re.compile(r"-(?:[1-9][0-9]{0,8}|(?:0|[1-9][0-9]{0,8})\.[0-9]{0,5}[1-9])")
# An Excel that expects another separator ignores our quotes. It starts a cell after each of its
# own separators and line breaks, in the middle of ours.
_CELL_BREAK = r"[;|\t\r\n]"
_FORMULA_AHEAD = r"""(?=[ '"]*=|['"]*[+\-@])"""
_INNER_FORMULA = re.compile(f"({_CELL_BREAK}){_FORMULA_AHEAD}")
_ESCAPED_INNER_FORMULA = re.compile(f"({_CELL_BREAK})'{_FORMULA_AHEAD}")
# Where the comma marks decimals, a line such as `-1,5+A1` is one formula.
_NUMBER_RUNS_ON = re.compile(r"-[0-9]+,[0-9]+(?:[eE][0-9]+)?[ %]*[-+*/^&=<>]")


def escape(text: str) -> str:
    is_formula = _FORMULA.match(text) and not _NEGATIVE_NUMBER.fullmatch(text)
    return "'" * bool(is_formula) + _INNER_FORMULA.sub(r"\1'", text)


def csv_text(rows: Iterable[Iterable[Any]]) -> str:
    table = list(map(list, rows))
    # Most cells come many times, and few need escaping.
    distinct = set(chain.from_iterable(table))
    if escaped := {c: escape(c) for c in distinct if isinstance(c, str) and _is_risky(c)}:
        table = [list(map(escaped.get, row, row)) for row in table]
    for row in table:
        if row and str(row[0])[:1] == "-" and _NUMBER_RUNS_ON.match(",".join(map(str, row[:2]))):
            row[0] = f"'{row[0]}"
    text = io.StringIO()
    csv.writer(text).writerows(table)
    return text.getvalue()


def _is_risky(cell: str) -> bool:
    return cell.startswith(_RISKY_STARTS) or ";" in cell or "|" in cell or not cell.isprintable()


def unescape(cell: str) -> str:
    """Undo `escape`, for any text."""
    if "'" not in cell:
        return cell
    cell = _ESCAPED_INNER_FORMULA.sub(r"\1", cell)
    return cell[1:] if cell.startswith("'") and _FORMULA.match(cell) else cell
