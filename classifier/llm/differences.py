"""How far apart two versions' scores on the same items are. It imports no Django."""

from collections import defaultdict
from collections.abc import Hashable, Sequence
from math import sqrt
from typing import NamedTuple

MIN_UNITS = 5


class Difference(NamedTuple):
    value: float
    # Of a 95% interval. None with too few units.
    low: float | None
    high: float | None


def paired_difference(gains: Sequence[float], units: Sequence[Hashable]) -> Difference:
    """Return the mean of the items' gains, each from -1 to 1, with an interval.

    Items of one unit, such as a document, count as one draw. As in Bonett and Price's interval
    for paired proportions, one more gain and one more loss are added, so that a few items on
    which the versions differ cannot give a narrow interval.
    """
    from scipy.special import stdtrit

    by_unit: dict[Hashable, list[float]] = defaultdict(list)
    for gain, unit in zip(gains, units, strict=True):
        by_unit[unit].append(gain)
    value, count = sum(gains) / len(gains), len(by_unit)
    if count < MIN_UNITS:
        return Difference(value, None, None)
    groups, size = [*by_unit.values(), [1.0], [-1.0]], len(gains) + 2
    middle = sum(gains) / size
    squares = sum((sum(group) - middle * len(group)) ** 2 for group in groups)
    reach = float(stdtrit(count - 1, 0.975)) * sqrt(squares * count / (count - 1)) / size
    return Difference(value, max(-1, middle - reach), min(1, middle + reach))
