"""Text that a spreadsheet would run as a formula gets an apostrophe in CSV, and loses it on load.

Workbooks and JSON need neither, since their cells carry a type.
"""

import csv
import io
import re
from collections.abc import Iterable
from typing import Any

# Excel reads a CSV file as UTF-8 only if it starts with this.
BYTE_ORDER_MARK = "\ufeff"
# Looking at a cell's start is cheaper than trying to escape it.
_RISKY_STARTS = tuple("'=+-@\t\r")
_FORMULA = re.compile(r"'*[=+\-@\t\r]")
# A negative code such as -1 is no formula, and R and pandas should still read it as a number.
_NEGATIVE_NUMBER = re.compile(r"-(?:[1-9][0-9]{0,8}|(?:0|[1-9][0-9]{0,8})\.[0-9]{0,5}[1-9])")


def escape(text: str) -> str:
    if _FORMULA.match(text) and not _NEGATIVE_NUMBER.fullmatch(text):
        return "'" + text
    return text


def csv_text(rows: Iterable[Iterable[Any]]) -> str:
    text = io.StringIO()
    csv.writer(text).writerows(
        [escape(c) if isinstance(c, str) and c.startswith(_RISKY_STARTS) else c for c in row]
        for row in rows
    )
    return text.getvalue()


def unescape(cell: str) -> str:
    """`unescape(escape(text)) == text` for every text."""
    return cell[1:] if cell.startswith("'") and _FORMULA.match(cell) else cell
