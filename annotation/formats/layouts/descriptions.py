"""Rows under the header that describe the columns, such as `Definition` and `0 = no, 1 = yes`."""

import re

import numpy as np

from annotation.errors import InputError
from annotation.formats import headers
from annotation.formats.cells import NOT_AVAILABLE, is_number
from annotation.formats.files.table import Table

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
    """It has prose where the other rows have numbers or a few codes, and nothing that they have."""
    sampled, known = min(len(table), _SAMPLE) - _MOST_ROWS, set().union(*below)
    words_for_numbers, phrases = 0, set()
    for (header, column), usual in zip(table.columns.items(), below, strict=True):
        cell = column[row]
        if not cell or cell.casefold() in NOT_AVAILABLE:
            continue
        if cell in known or is_number(cell):
            return False
        is_phrase = bool(re.search(r"\w\W*[ =]\W*\w", cell))
        if usual and all(is_number(c) or c.casefold() in NOT_AVAILABLE for c in usual):
            words_for_numbers += 1
        elif headers.matching("item", [header]) and not is_phrase:
            return False
        if is_phrase and usual and (len(usual) * 3 <= sampled or all(map(is_number, usual))):
            phrases.add(cell)
    return len(phrases) + min(words_for_numbers, 1) > 1 and (
        words_for_numbers > 0 or "=" in "".join(phrases) or "?" in "".join(phrases)
    )
