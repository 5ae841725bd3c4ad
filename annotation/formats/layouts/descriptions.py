"""Rows under the header that describe the columns, such as `Definition` and `0 = no, 1 = yes`."""

import re

import numpy as np

from annotation.errors import InputError
from annotation.formats import headers
from annotation.formats.files.table import Table
from annotation.formats.layouts.cells import NOT_AVAILABLE, is_number

_MOST_ROWS, _SAMPLE = 4, 200


def without_descriptions(table: Table, skipped_rows: tuple[str, ...]) -> Table:
    """The table less such rows, and less those that the user names by number."""
    if not all(map(str.isdecimal, skipped_rows)):
        raise InputError("--skip-rows takes numbers of rows, such as 2,3.", field="skip_rows")
    if skipped_rows:
        table = table.take(~np.isin(table.lines, [int(row[:9]) for row in skipped_rows]))
    columns = list(table.columns.items())
    below = [set(filter(None, c.cells(slice(_MOST_ROWS, _SAMPLE)))) for _, c in columns]
    count = 0
    while count < min(_MOST_ROWS, len(table) - _MOST_ROWS - 2) and _describes(table, count, below):
        table.notices.append(
            f"{table.name}, row {table.lines[count]} describes the columns: skipped."
        )
        count += 1
    return table.take(np.arange(count, len(table))) if count else table


def _describes(table: Table, row: int, below: list[set[str]]) -> bool:
    """Whether the row has prose where others have numbers or a few codes, and little else."""
    sampled, known = min(len(table), _SAMPLE) - _MOST_ROWS, set().union(*below)
    # For each phrase among codes: whether it is plainly no label.
    has_word_for_number, phrases, ordinary = False, [], 0
    for (header, column), usual in zip(table.columns.items(), below, strict=True):
        cell = column[row]
        if not cell or cell.casefold() in NOT_AVAILABLE:
            continue
        if cell in known or is_number(cell):
            if headers.is_known(header):
                return False
            ordinary += 1
            continue
        is_phrase = bool(re.search(r"\w\W{0,3}[ =]\W{0,3}\w", cell))
        is_numeric = all(is_number(c) or c.casefold() in NOT_AVAILABLE for c in usual)
        has_word_for_number |= bool(usual) and is_numeric
        if not is_numeric and not is_phrase and headers.matching("item", [header]):
            return False
        has_codes = is_numeric or len(usual) * 3 <= sampled
        if is_phrase and usual and has_codes:
            is_longer = len(cell.split()) > 1 + max(len(other.split()) for other in usual)
            phrases.append(is_longer or "=" in cell or "?" in cell)
    return any(phrases) and len(phrases) + has_word_for_number > 1 + ordinary
