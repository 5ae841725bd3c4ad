"""How much two columns agree, as evidence of whether they hold the same variable."""

import itertools
from collections import Counter
from collections.abc import Iterable
from statistics import fmean

from annotation.formats.files.column import Column
from annotation.formats.layouts.cells import plain_number

# Fewer rows are no evidence.
ENOUGH_ROWS = 12
_MOST_ROWS, _MOST_PAIRS = 2_000, 200


def mean_likeness(pairs: Iterable[tuple[Column, Column]]) -> float:
    """The mean of Cohen's κ over the first rows of each pair of columns."""
    found = [_kappa(*pair) for pair in itertools.islice(pairs, _MOST_PAIRS)]
    return fmean([kappa for kappa in found if kappa is not None] or [0])


def _kappa(*columns: Column) -> float | None:
    cells = ([plain_number(c).casefold() for c in one.cells(slice(_MOST_ROWS))] for one in columns)
    both = [pair for pair in zip(*cells, strict=False) if all(pair)]
    first, second = (Counter(pair[side] for pair in both) for side in (0, 1))
    by_chance = sum(count * second[value] for value, count in first.items()) / (len(both) or 1)
    if by_chance == len(both):
        return None
    return (sum(a == b for a, b in both) - by_chance) / (len(both) - by_chance)
