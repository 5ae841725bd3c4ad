"""The 95% interval of every coefficient: a jackknife on Fisher's z scale."""

from dataclasses import dataclass
from typing import Any, NamedTuple

import numpy as np
from numpy.polynomial.chebyshev import chebval
from numpy.typing import ArrayLike, NDArray

from reliability.stats.arrays import Floats, Ints, Mask, summing

MIN_VARIED_ITEMS = 5
# chebinterpolate(lambda x: log(scipy.special.stdtrit(2 / (x + 1), 0.975)), 24)
_LOG_T = (
    *(1.5338741831655647, 0.940108009482262, 0.0741487520323935, -0.0057194750813846),
    *(-5.049495306878e-4, 1.982094781424e-4, -1.04445754127e-5, -4.6933000239e-6, 7.679067027e-7),
    *(1.235015635e-7, -4.7320901e-8, -3.5893559e-9, 5.1591387e-9, -1.4413957e-9, 1.537489e-10),
    *(4.36339e-11, -3.48238e-11, 1.58548e-11, -5.8449e-12, 1.6595e-12, -2.476e-13, -8.43e-14),
    *(9.26e-14, -5.4e-14, 1.75e-14),
)

NO_PAIRS = "No item has two answers."
NO_VARIATION = "Every answer is the same, so agreement cannot be told from chance."
FEW_VARIED = (
    f"No interval: fewer than {MIN_VARIED_ITEMS} items carry anything but the commonest label."
)
NO_DISAGREEMENT = "No interval: nobody disagrees."
ONE_UNIT = "No interval: the figure rests on a single text or document."
NO_SPREAD = "No interval: every item or document bears on the figure alike."
AT_LIMIT = "No interval: the figure is at the end of its range."


class Figure(NamedTuple):
    """A value with its 95% interval.

    Parameters
    ----------
    value, low, high : float or None
        The value, and the ends of its interval.
    reason : str or None
        Why the value or the interval is missing, if either is.
    se : float or None
        The jackknife's standard error.

    References
    ----------
    docs/statistics.md, "Intervals", has the formula and its coverage in simulation.

    Examples
    --------
    >>> Figure(None, reason=NO_PAIRS).as_dict()
    {'value': None, 'low': None, 'high': None, 'reason': 'No item has two answers.'}
    """

    value: float | None
    low: float | None = None
    high: float | None = None
    reason: str | None = None
    se: float | None = None

    def as_dict(self) -> dict[str, Any]:
        return {"value": self.value, "low": self.low, "high": self.high, "reason": self.reason}


@dataclass(frozen=True)
class Estimate:
    """What a coefficient returns: its value in one or more samples, and without each unit.

    A unit is what an interval leaves out at a time: an item, a document, or the copies of a text.
    `figure()` gives the first sample's value and interval, and `figures()` those of all.

    Parameters
    ----------
    value, reason : arrays
        For each sample: the coefficient, and why it or its interval is missing, or None.
    left_out, sample, copies : arrays
        For each unit: the coefficient without it, its sample, and how many units are like it.
    floor : float, default=-1
        The least value possible. Without a finite one, the interval is not on Fisher's z scale.
    observed, expected : arrays, optional
        For each sample: the disagreement seen, and that expected by chance.

    References
    ----------
    docs/statistics.md, "Intervals", has the formula and its coverage in simulation.

    Examples
    --------
    >>> from reliability.stats import Answers, alpha
    >>> estimate = alpha(Answers.from_matrix([[1, 2, 2, 3], [1, 2, 3, 3]]))
    >>> estimate.observed.tolist(), estimate.expected.tolist(), round(estimate.figure().value, 3)
    ([0.25], [0.75], 0.667)
    """

    value: Floats
    reason: NDArray[np.object_]
    left_out: Floats
    sample: Ints
    copies: Floats
    floor: float = -1.0
    observed: Floats | None = None
    expected: Floats | None = None

    def figure(self) -> Figure:
        return self.figures()[0]

    def figures(self) -> list[Figure]:
        se, margin = self._spread()
        with np.errstate(all="ignore"):
            if np.isfinite(self.floor):
                centre, margin = np.arctanh(self.value), margin / (1 - self.value**2)
                low, high = np.tanh(centre - margin), np.tanh(centre + margin)
            else:
                low, high = self.value - margin, self.value + margin
        unsound = first_reason(
            (np.isnan(se), ONE_UNIT), (se < 1e-12, NO_SPREAD), (np.isnan(low + high), AT_LIMIT)
        )
        reason = np.where(self.reason.astype(bool), self.reason, unsound)
        # Rounding drops the last bits, which depend on the order of the rows.
        columns = np.round([self.value, np.maximum(low, self.floor), high, se], 12) + 0.0
        cells = columns.astype(object)
        cells[0, np.isnan(columns[0])] = cells[1:, reason.astype(bool)] = None
        return list(map(Figure._make, zip(*cells[:3].tolist(), reason, cells[3], strict=True)))

    def _spread(self) -> tuple[Floats, Floats]:
        """The standard error, and that times Student's t. Heavy tails lower t's degrees."""
        total = summing(self.sample, self.value.size)
        left_out = np.where(self.copies > 0, self.left_out, 0)
        with np.errstate(all="ignore"):
            units = total(self.copies)
            squared = (left_out - (total(left_out * self.copies) / units)[self.sample]) ** 2
            weighted = squared * self.copies
            second, fourth = total(weighted), total(weighted * squared)
            excess = np.maximum(fourth - second**2 / units, 0)
            degrees = np.fmin(units - 1, 2 * second**2 / excess)
            se = np.where(units > 1, np.sqrt((units - 1) / units * second), np.nan)
        wanted = np.isfinite(se) & ~self.reason.astype(bool)
        t = np.full(se.size, np.nan)
        t[wanted] = _students_t(degrees[wanted])
        return se, t * se


def _students_t(degrees: Floats) -> Floats:
    """Return t's 97.5% quantile to 13 digits, for 1 degree or more, without SciPy's slow import."""
    return np.exp(chebval(2 / degrees - 1, _LOG_T))


def jackknife(value: float, left_out: ArrayLike, *, fisher: bool = True) -> Figure:
    """Give any figure a 95% interval, from its value without each item or document in turn.

    Parameters
    ----------
    value : float
        The figure of all the data.
    left_out : array-like of shape (units,)
        The figure without each unit.
    fisher : bool, default=True
        Whether to work on Fisher's z scale. Pass False for a figure that is not bounded by -1
        and 1, such as a difference.

    Returns
    -------
    Figure

    References
    ----------
    docs/statistics.md, "Intervals", has the formula and its coverage in simulation.

    Examples
    --------
    >>> numbers = np.array([2, 4, 4, 5, 7, 8])
    >>> figure = jackknife(numbers.mean(), (numbers.sum() - numbers) / 5, fisher=False)
    >>> round(figure.low, 2), round(figure.high, 2)
    (2.7, 7.3)
    """
    values = np.asarray(left_out, float)
    reason = first_reason((np.isnan([value]), "The figure is undefined."))
    sample, copies = np.zeros(values.size, np.intp), np.ones(values.size)
    floor = -1 if fisher else -np.inf
    return Estimate(np.array([value]), reason, values, sample, copies, floor).figure()


def first_reason(*cases: tuple[Mask, str]) -> NDArray[np.object_]:
    """For each sample, the first sentence whose condition holds, or None."""
    reason = np.full(cases[0][0].shape, None, object)
    for holds, sentence in reversed(cases):
        reason[holds] = sentence
    return reason


def reasons(items: Floats, varied: Floats, agreed: Mask, constant: Mask) -> NDArray[np.object_]:
    """Why each sample has no value or no interval. `varied` counts the items that vary."""
    return first_reason(
        (items == 0, NO_PAIRS),
        (constant, NO_VARIATION),
        (agreed, NO_DISAGREEMENT),
        (varied < MIN_VARIED_ITEMS, FEW_VARIED),
    )
