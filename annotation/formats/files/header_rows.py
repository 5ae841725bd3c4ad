"""Which of a sheet's first rows name its columns."""

import itertools
import re
from collections import Counter
from collections.abc import Sequence

from annotation.formats import headers

HEADER_WITHIN = 50
_MARKDOWN_RULE = re.compile(r":?-{3,}:?")

Grid = Sequence[Sequence[str]]


def header_row(top: Grid) -> int:
    """Pass over a title and notes: they fill fewer cells than the header, and name no column."""
    filled = [sum(1 for cell in row if cell.strip()) for row in top]
    known = [sum(headers.is_known(cell) for cell in row) for row in top]
    widest = max(filled, default=0)
    first = next((n for n, count in enumerate(filled) if count * 2 > widest), 0)
    for number, count in enumerate(filled):
        is_plausible = known[number] > 1 or (known[number] and count * 2 > widest)
        if is_plausible and count >= max(filled[: number + 1]):
            chosen = number if count > filled[first] or known[number] > 1 else first
            return chosen + _groups_columns(top[chosen : chosen + 2])
    return first


def _groups_columns(rows: Grid) -> bool:
    """Whether the first, such as `Details, Ratings`, only stands over the real header."""
    if len(rows) < 2 or len(rows[1]) < 2 or sum(map(headers.is_known, rows[0])) > 1:
        return False
    above, below = (bool(headers.matching("item", list(row[:1]))) for row in rows)
    return below and not above


def find_header(top: Grid) -> tuple[list[str], range]:
    """The columns' names, and the rows that they take up."""
    grid = [[" ".join(cell.split()) for cell in row] for row in top]
    start = header_row(grid)
    below = [cell for row in grid[start + 1 : start + 2] for cell in row if cell]
    if len(below) > 1 and all(map(_MARKDOWN_RULE.fullmatch, below)):
        return grid[start], range(start, start + 2)
    for upper in range(max(start - 1, 0), min(start + 1, len(grid) - 1)):
        if _is_two_tiers(*grid[upper:]):
            return _joined(grid[upper], grid[upper + 1]), range(upper, upper + 2)
    return grid[start], range(start, start + 1)


def _is_two_tiers(upper: list[str], lower: list[str], *data: list[str]) -> bool:
    """Whether the header has two rows, such as `Tone` and `Topic`, each over `Ana` and `Bo`."""
    groups, names = (list(filter(None, row[1:])) for row in (upper, lower))
    if not (groups and data) or len(names) < 2 or not set(names).isdisjoint(itertools.chain(*data)):
        return False
    names_repeat = len(set(names)) < len(names)
    if not upper[0]:
        return names_repeat and len(groups) > 1 and (not lower[0] or headers.is_known(lower[0]))
    # The first column's name has both rows to itself, and a group spans several columns.
    is_id = bool(headers.matching("item", upper[:1]))
    spans = len(set(groups)) < len(names)
    return lower[0] in ("", upper[0]) and spans and (names_repeat or is_id)


def _joined(upper: list[str], lower: list[str]) -> list[str]:
    """Join a header's two rows: a name that occurs twice takes its group's too."""
    counts, group, names = Counter(lower), "", []
    for above, name in itertools.zip_longest(upper, lower, fillvalue=""):
        group = above or group
        names.append(f"{group} {name}".strip() if name and counts[name] > 1 else name or above)
    return names
