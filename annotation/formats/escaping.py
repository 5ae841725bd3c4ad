"""Text that a spreadsheet would run as a formula gets an apostrophe in CSV, and loses it on load.

Workbooks and JSON need neither, since their cells carry a type.
"""

import re

_FORMULA = re.compile(r"'*[=+\-@\t\r]")
# A negative code such as -1 is no formula, and R and pandas should still read it as a number.
_NEGATIVE_NUMBER = re.compile(r"-(?:[1-9][0-9]{0,8}|(?:0|[1-9][0-9]{0,8})\.[0-9]{0,5}[1-9])")


def escape(text: str) -> str:
    if _FORMULA.match(text) and not _NEGATIVE_NUMBER.fullmatch(text):
        return "'" + text
    return text


def unescape(cell: str) -> str:
    """`unescape(escape(text)) == text` for every text."""
    return cell[1:] if cell.startswith("'") and _FORMULA.match(cell) else cell
