"""α, multi-π, AC1, AC2 and percent agreement, each with its whole jackknife in one pass.

Every array of sums here holds the samples first, then the same sum without each unit, so one
formula gives both the value and the values left out.
"""

from collections.abc import Callable

import numpy as np

from reliability.stats.answers import Answers
from reliability.stats.arrays import Floats, slices, sums
from reliability.stats.distances import NOMINAL, Distance, Nominal, Ordinal
from reliability.stats.intervals import NO_DISAGREEMENT, Estimate, Figure, jackknife, reasons
from reliability.stats.ordinal import ordinal_sums
from reliability.stats.tally import Tally

Data = Answers | Tally


def alpha(data: Data, distance: Distance = NOMINAL) -> Estimate:
    """Compute Krippendorff's α: agreement beyond chance, for any number of raters and any gaps.

    It is 1 - (N - 1) Σ c'Dc / (m - 1) ÷ n'Dn over the items with two answers or more, where c is
    an item's count of each value, m its sum, n the sum of all c, and N the sum of n.

    Parameters
    ----------
    data : Answers or Tally
        The answers, or the tally of several pairs of raters from `pair_tallies`.
    distance : Distance, default=Nominal()
        How far apart two values are.

    Returns
    -------
    Estimate
        Its `figure()` has the value and the 95% interval, or the reason why one is missing.

    References
    ----------
    Krippendorff (2011), Computing Krippendorff's Alpha-Reliability.

    Examples
    --------
    >>> answers = Answers.from_matrix([[1, 2, 2, 3, 3, 1], [1, 2, 3, 3, 3, 2]])
    >>> round(alpha(answers).figure().value, 3)
    0.532
    >>> from reliability.stats import Interval
    >>> round(alpha(answers, Interval(answers.values)).figure().value, 3)
    0.761
    """
    tally = _tally(data)
    answers = tally.with_and_without(tally.size * tally.paired_weight)
    if isinstance(distance, Ordinal):
        seen, chance = ordinal_sums(tally)
    else:
        within = tally.within(distance) * tally.weight
        seen = tally.with_and_without(within / np.maximum(tally.size - 1, 1))
        chance = _chance(tally, distance, tally.paired_weight)
    with np.errstate(all="ignore"):
        return corrected(tally, distance, seen / answers, chance / (answers * (answers - 1)))


def multi_pi(data: Data, distance: Distance = NOMINAL) -> Estimate:
    """Compute multi-π, which is Scott's π for two raters and is also known as Fleiss' κ.

    Every item with two answers or more has the same weight.

    Parameters
    ----------
    data : Answers or Tally
        The answers, or the tally of several pairs of raters from `pair_tallies`.
    distance : Distance, default=Nominal()
        How far apart two values are.

    Returns
    -------
    Estimate
        Its `figure()` has the value and the 95% interval, or the reason why one is missing.

    References
    ----------
    Fleiss (1971), Psychological Bulletin 76(5), 378-382.

    Examples
    --------
    >>> answers = Answers.from_matrix([[1, 2, 2, 3, 3, 1], [1, 2, 3, 3, 3, 2]])
    >>> round(multi_pi(answers).figure().value, 3)
    0.489
    """
    tally = _tally(data)
    chance = _chance(tally, distance, tally.paired_weight / tally.size)
    with np.errstate(all="ignore"):
        expected = chance / tally.with_and_without(tally.paired_weight) ** 2
    return corrected(tally, distance, disagreement(tally, distance), expected)


def percent(data: Data, distance: Distance = NOMINAL) -> Estimate:
    """Compute raw agreement: the share of an item's pairs of answers that agree, over all items.

    It runs from 0 to 1, and makes no allowance for chance.

    Parameters
    ----------
    data : Answers or Tally
        The answers, or the tally of several pairs of raters from `pair_tallies`.
    distance : Distance, default=Nominal()
        How far apart two values are.

    Returns
    -------
    Estimate
        Its `figure()` has the value and the 95% interval, or the reason why one is missing.

    References
    ----------
    Artstein and Poesio (2008), Computational Linguistics 34(4), 555-596.

    Examples
    --------
    >>> answers = Answers.from_matrix([[1, 2, 2, 3, 3, 1], [1, 2, 3, 3, 3, 2]])
    >>> round(percent(answers).figure().value, 3)
    0.667
    """
    tally = _tally(data)
    agreement = 1 - disagreement(tally, distance)
    never = np.zeros(tally.samples, bool)
    reason = reasons(tally.items, tally.varied, tally.agreed(distance), never)
    value, left_out = np.split(agreement, [tally.samples])
    return Estimate(value, reason, left_out, tally.sample, tally.pairable_units, floor=0)


def gwet(
    data: Data, distance: Distance = NOMINAL, *, scheme: tuple[float, float] | None = None
) -> Estimate:
    """Compute Gwet's AC1, or with a distance AC2, whose weights are 1 - distance / the largest.

    Chance counts every one of `Answers.values`, used or not, and items with one answer too.

    Parameters
    ----------
    data : Answers or Tally
        The answers, or the tally of several pairs of raters from `pair_tallies`.
    distance : Distance, default=Nominal()
        How far apart two values are.
    scheme : (float, float), optional
        For q values that are too many to list: their largest distance, and the sum of their
        weights over q (q - 1).

    Returns
    -------
    Estimate
        Its `figure()` has the value and the 95% interval, or the reason why one is missing.

    References
    ----------
    Gwet (2014), Handbook of Inter-Rater Reliability, 4th edition.

    Examples
    --------
    >>> answers = Answers.from_matrix([[1, 2, 2, 3, 3, 1], [1, 2, 3, 3, 3, 2]])
    >>> round(gwet(answers).figure().value, 3)
    0.505
    """
    tally = _tally(data)
    largest, share = scheme or scheme_weights(distance, tally.width)
    items = tally.with_and_without(tally.weight)
    with np.errstate(all="ignore"):
        expected = 1 - share * _chance(tally, NOMINAL, tally.weight / tally.size) / items**2
        observed = disagreement(tally, distance) / largest
    return corrected(tally, distance, observed, expected, copies=tally.copies)


def scheme_weights(distance: Distance, width: int) -> tuple[float, float]:
    """The largest distance among q values, and the sum T of Gwet's weights over q (q - 1)."""
    if width < 2 or isinstance(distance, Nominal):
        return 1.0, 1 / max(width - 1, 1)
    codes = np.arange(width)
    blocks = (distance.between(codes[rows, None], codes) for rows in slices(width, width))
    tops, totals = zip(*((block.max(), block.sum()) for block in blocks), strict=True)
    largest = max(tops) or 1.0
    return largest, (width**2 - sum(totals) / largest) / (width * (width - 1))


def difference(measure: Callable[[Tally], Estimate], a: Answers, b: Answers) -> Figure:
    """Compute a coefficient of one set of answers less that of another, with a 95% interval.

    The jackknife leaves each item or document out of both sets at once.

    Parameters
    ----------
    measure : callable
        A coefficient, such as `alpha`.
    a, b : Answers
        They share their item codes, and their document codes if they have documents.

    Returns
    -------
    Figure

    References
    ----------
    docs/statistics.md, "Intervals", has the formula and its coverage in simulation.

    Examples
    --------
    >>> rows = [[1, 2, 2, 3, 3, 1], [1, 2, 2, 3, 3, 2], [1, 3, 1, 3, 2, 2]]
    >>> answers = Answers.from_matrix(rows)
    >>> first, second = (answers.where(answers.rater != gone) for gone in (2, 1))
    >>> difference(percent, first, second).value
    0.5
    """
    by_document = a.by_document and b.by_document
    tallies = [answers.count(answers.units(by_document)) for answers in (a, b)]
    estimates = [measure(tally) for tally in tallies]
    for estimate in estimates:
        if np.isnan(estimate.value[0]):
            return estimate.figure()
    value = float(estimates[0].value[0] - estimates[1].value[0])
    ids = [
        np.asarray(tally.unit_id)[estimate.copies > 0]
        for tally, estimate in zip(tallies, estimates, strict=True)
    ]
    units = np.union1d(*ids)
    left_out = np.full(units.size, value)
    for sign, own, estimate in zip((1, -1), ids, estimates, strict=True):
        if estimate.reason[0] not in (None, NO_DISAGREEMENT):
            return Figure(value, reason=estimate.reason[0])
        change = estimate.left_out[estimate.copies > 0] - estimate.value[0]
        left_out[np.searchsorted(units, own)] += sign * change
    return jackknife(value, left_out, fisher=False)


def disagreement(tally: Tally, distance: Distance) -> Floats:
    """The mean distance between two answers to one item, however many answers an item has."""
    per_item = tally.within(distance) * tally.weight / np.maximum(tally.size * (tally.size - 1), 1)
    with np.errstate(all="ignore"):
        return tally.with_and_without(per_item) / tally.with_and_without(tally.paired_weight)


def corrected(
    tally: Tally,
    distance: Distance,
    observed: Floats,
    expected: Floats,
    copies: Floats | None = None,
) -> Estimate:
    """1 - observed / expected disagreement, with the reason wherever that means nothing."""
    whole = slice(tally.samples)
    constant = (tally.varied == 0) | ~(expected[whole] > 0)
    # Sums less a unit leave rounding dust where nothing is left to vary.
    dust = np.concatenate([np.where(constant, np.inf, 0), expected[tally.sample] * 1e-11])
    with np.errstate(all="ignore"):
        coefficient = np.where(expected > dust, 1 - observed / expected, np.nan)
    return Estimate(
        value=coefficient[whole],
        reason=reasons(tally.items, tally.varied, tally.agreed(distance), constant),
        left_out=coefficient[tally.samples :],
        sample=tally.sample,
        copies=tally.pairable_units if copies is None else copies,
        observed=observed[whole],
        expected=expected[whole],
    )


def cross_sums(tally: Tally, distance: Distance, a: Floats, b: Floats, own: Floats) -> Floats:
    """a'Db for two weightings of the cells, then the same without each unit.

    Leaving out a unit with the parts c and d makes it a'Db - c'Db - a'Dd + c'Dd. `own` is that
    last term for each item.
    """
    sample, value, margin = tally.margins
    units, copies = tally.sample.size, tally.item_copies[tally.item]
    total_a = sums(margin, a * copies, sample.size)
    pull_a = distance.pull(sample, value, total_a)
    if b is a:
        pull_b, crossed = pull_a, 2 * a * pull_a[margin]
    else:
        pull_b = distance.pull(sample, value, sums(margin, b * copies, sample.size))
        crossed = a * pull_b[margin] + b * pull_a[margin]
    if tally.grouped:
        unit, value, margin = tally.unit_margins
        pulled = distance.pull(unit, value, sums(margin, b, unit.size))
        own = sums(tally.cell_unit, a * pulled[margin], units)
    total = sums(sample, total_a * pull_b, tally.samples)
    without = total[tally.sample] - sums(tally.cell_unit, crossed, units) + own
    return np.concatenate([total, without])


def _chance(tally: Tally, distance: Distance, item_weight: Floats) -> Floats:
    weights = tally.count * item_weight[tally.item]
    return cross_sums(tally, distance, weights, weights, tally.within(distance) * item_weight**2)


def _tally(data: Data) -> Tally:
    return data.tally if isinstance(data, Answers) else data
