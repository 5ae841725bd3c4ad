"""Distances between coded values. None of them builds a table of values by values unasked."""

import numpy as np
from numpy.typing import ArrayLike

from annotation.codebook import distance as formulas
from reliability.stats.arrays import BLOCK, Floats, Ints, neighbours, runs, slices, spans

_LARGE_GROUP = 48
# From this many numbers on, an integral in steps of this size is quicker than comparing every two.
_MANY_RATIOS, _STEP = 600, 0.25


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
    """The distance for unordered values: 0 if they are equal, and otherwise 1.

    References
    ----------
    Krippendorff (2011), Computing Krippendorff's Alpha-Reliability.

    Examples
    --------
    >>> Nominal().between(np.array([0, 0]), np.array([0, 3])).tolist()
    [0.0, 1.0]
    """

    def between(self, a: Ints, b: Ints) -> Floats:
        return (a != b).astype(float)

    def pull(self, group: Ints, value: Ints, weight: Floats) -> Floats:
        return np.bincount(group, weight)[group] - weight


class Table(Distance):
    """A table of distances between values, used as given: it is not squared.

    Parameters
    ----------
    table : array-like of shape (values, values)
        In the order of `Answers.values`. It is symmetric, with 0 on its diagonal.

    References
    ----------
    Artstein and Poesio (2008), Computational Linguistics 34(4), 555-596.

    Examples
    --------
    >>> table = Table([[0, 0.2, 1], [0.2, 0, 0.2], [1, 0.2, 0]])
    >>> table.between(np.array([0, 0]), np.array([1, 2])).tolist()
    [0.2, 1.0]
    """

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
    """The distance for an interval scale: the squared difference of two numbers.

    Parameters
    ----------
    numbers : array-like of shape (values,)
        The number that each of `Answers.values` stands for.

    References
    ----------
    Krippendorff (2011), Computing Krippendorff's Alpha-Reliability.

    Examples
    --------
    >>> Interval([1, 2, 10]).between(np.array([0, 0]), np.array([1, 2])).tolist()
    [1.0, 81.0]
    """

    def __init__(self, numbers: ArrayLike) -> None:
        self.numbers = np.asarray(numbers, float)

    def between(self, a: Ints, b: Ints) -> Floats:
        return formulas.interval(self.numbers[a], self.numbers[b])

    def pull_one(self, value: Ints, weight: Floats) -> Floats:
        return _pull_squares(self.numbers[value], weight)


class Ratio(Distance):
    """The distance for a ratio scale: the squared difference of two numbers over their squared sum.

    Parameters
    ----------
    numbers : array-like of shape (values,)
        The number that each of `Answers.values` stands for. None is negative.

    References
    ----------
    Krippendorff (2011), Computing Krippendorff's Alpha-Reliability.

    Examples
    --------
    >>> Ratio([1, 3, 9]).between(np.array([0, 1]), np.array([1, 2])).tolist()
    [0.25, 0.25]
    """

    def __init__(self, numbers: ArrayLike) -> None:
        self.numbers = np.asarray(numbers, float)
        if (self.numbers < 0).any():
            raise ValueError("The ratio scale has no negative numbers.")

    def between(self, a: Ints, b: Ints) -> Floats:
        return formulas.ratio(self.numbers[a], self.numbers[b])

    def pull_one(self, value: Ints, weight: Floats) -> Floats:
        """Sum without comparing every two numbers, since 1 / (a + b)² = ∫ t exp(-ta) exp(-tb) dt.

        For each t that is a sum of squared differences. The trapezoid rule over log t is exact to
        about 14 digits, with some 130 steps.
        """
        numbers = self.numbers[value]
        if value.size < _MANY_RATIOS or not numbers.any():
            return super().pull_one(value, weight)
        with np.errstate(divide="ignore"):
            logs = np.log(numbers)
        pulled = np.zeros(value.size)
        for log_t in np.arange(-logs.max() - 18, 4 - logs[numbers > 0].min(), _STEP):
            # Past this cap a number's factor is as good as 0, and its square still finite.
            scaled = np.exp(np.minimum(logs + log_t, 6))
            factor = np.exp(-scaled)
            pulled += _STEP * factor * _pull_squares(scaled, weight * factor)
        return pulled


class Ordinal(Distance):
    """The distance for ordered values, in the order of `Answers.values`.

    α uses the squared difference of mid-ranks, which depend on the data. The other coefficients
    use the squared difference of the values' places in the order.

    References
    ----------
    Krippendorff (2011), Computing Krippendorff's Alpha-Reliability.

    Examples
    --------
    >>> from reliability.stats import Answers, alpha
    >>> matrix = [["low", "mid", "high", "high"], ["low", "high", "high", "high"]]
    >>> answers = Answers.from_matrix(matrix, values=["low", "mid", "high"])
    >>> round(alpha(answers, Ordinal()).figure().value, 3)
    0.75
    """

    def between(self, a: Ints, b: Ints) -> Floats:
        return formulas.interval(a, b)

    def pull_one(self, value: Ints, weight: Floats) -> Floats:
        return _pull_squares(value.astype(float), weight)


NOMINAL = Nominal()


def _pull_squares(numbers: Floats, weight: Floats) -> Floats:
    """Return each number's squared differences to all of them, weighted and summed."""
    if not (total := weight.sum()):
        return np.zeros(numbers.size)
    squares = (numbers - weight @ numbers / total) ** 2
    return total * squares + weight @ squares


def just_over(limit: float) -> float:
    """Return what a difference must exceed to be over the limit, so 1.1 less 0.1 is not over 1."""
    return limit * (1 + 1e-9)
