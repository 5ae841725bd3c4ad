"""Distances between coded values. None of them builds a table of values by values unasked."""

import numpy as np
from numpy.typing import ArrayLike

from annotation.codebook import distance as formulas
from reliability.stats.arrays import BLOCK, Floats, Ints, neighbours, runs, slices, spans

_LARGE_GROUP = 48


class Distance:
    """A symmetric distance that is 0 from a value to itself. Subclasses give `between`."""

    def between(self, a: Ints, b: Ints) -> Floats:
        raise NotImplementedError

    def pull(self, group: Ints, value: Ints, weight: Floats) -> Floats:
        """For each entry, the weighted sum of its distances to the entries of its group: Dc.

        Entries are sorted by group, and a value stands once in a group.
        """
        pulled = np.zeros(value.size)
        starts, lengths = runs(group)
        large = lengths >= _LARGE_GROUP
        for start, length in zip(starts[large], lengths[large], strict=True):
            members = slice(start, start + length)
            pulled[members] = self.pull_one(value[members], weight[members])
        small = spans(starts[~large], lengths[~large]) if large.any() else None
        for first, second in neighbours(group, small):
            apart = self.between(value[first], value[second])
            pulled[first] += apart * weight[second]
            pulled[second] += apart * weight[first]
        return pulled

    def pull_one(self, value: Ints, weight: Floats) -> Floats:
        blocks = slices(value.size, 4 * value.size)
        return np.concatenate([self.between(value[rows, None], value) @ weight for rows in blocks])


class Nominal(Distance):
    """Values are equal or they are not."""

    def between(self, a: Ints, b: Ints) -> Floats:
        return (a != b).astype(float)

    def pull(self, group: Ints, value: Ints, weight: Floats) -> Floats:
        return np.bincount(group, weight)[group] - weight


class Table(Distance):
    """Any difference table, used as given: it is not squared."""

    def __init__(self, table: ArrayLike) -> None:
        self.table = np.asarray(table, float)
        if self.table.ndim != 2 or not np.array_equal(self.table, self.table.T):
            raise ValueError("A difference table must be square and symmetric.")
        if self.table.diagonal().any() or (self.table < 0).any():
            raise ValueError("A difference table has 0 on its diagonal and nothing negative.")

    def between(self, a: Ints, b: Ints) -> Floats:
        return self.table.ravel()[a * len(self.table) + b]

    def pull(self, group: Ints, value: Ints, weight: Floats) -> Floats:
        width = len(self.table)
        cells = (int(group[-1]) + 1) * width if group.size else 0
        if not 0 < cells <= min(4 * BLOCK, 12 * group.size):
            return super().pull(group, value, weight)
        cell = group * width + value
        return (np.bincount(cell, weight, cells).reshape(-1, width) @ self.table).ravel()[cell]


class Interval(Distance):
    """The squared difference of the number that each value stands for."""

    def __init__(self, numbers: ArrayLike) -> None:
        self.numbers = np.asarray(numbers, float)

    def between(self, a: Ints, b: Ints) -> Floats:
        return formulas.interval(self.numbers[a], self.numbers[b])

    def pull_one(self, value: Ints, weight: Floats) -> Floats:
        if not weight.any():
            return np.zeros(value.size)
        squares = (self.numbers[value] - np.average(self.numbers[value], weights=weight)) ** 2
        return weight.sum() * squares + weight @ squares


class Ratio(Distance):
    """The squared difference of two numbers over their squared sum."""

    def __init__(self, numbers: ArrayLike) -> None:
        self.numbers = np.asarray(numbers, float)
        if (self.numbers < 0).any():
            raise ValueError("The ratio scale has no negative numbers.")

    def between(self, a: Ints, b: Ints) -> Floats:
        return formulas.ratio(self.numbers[a], self.numbers[b])


class Ordinal(Distance):
    """Codes are ranks. α uses Krippendorff's mid-ranks; the others, the squared rank difference."""

    def between(self, a: Ints, b: Ints) -> Floats:
        return formulas.interval(a, b)


NOMINAL = Nominal()


def just_over(limit: float) -> float:
    """Return what a difference must exceed to be over the limit, so 1.1 less 0.1 is not over 1."""
    return limit * (1 + 1e-9)
