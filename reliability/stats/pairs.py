"""Each two raters as a sample of their own, all measured at once."""

from collections.abc import Iterator
from dataclasses import dataclass, replace

import numpy as np

from reliability.stats.answers import Answers
from reliability.stats.arrays import Floats, Ints, distinct, runs, spans, sums
from reliability.stats.coefficients import corrected, cross_sums, disagreement
from reliability.stats.distances import NOMINAL, Distance
from reliability.stats.intervals import Estimate
from reliability.stats.tally import Tally
from reliability.stats.units import sample_units

# Measuring a pair of answers takes some fifty numbers.
_PAIRS_AT_A_TIME = 1 << 15


@dataclass(frozen=True)
class Pairs:
    """Sample s of the tally holds the items that raters `a[s]` and `b[s]` both answered."""

    a: Ints
    b: Ints
    tally: Tally


def cohen_kappa(data: Answers | Tally, distance: Distance = NOMINAL) -> Estimate:
    """Compute Cohen's κ on the items that both of two raters answered.

    With a distance, it is weighted κ. More than two raters need `pair_tallies`.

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
    Cohen (1960), Educational and Psychological Measurement 20(1), 37-46.

    Examples
    --------
    >>> answers = Answers.from_matrix([[1, 2, 2, 3, 3, 1], [1, 2, 3, 3, 3, 2]])
    >>> round(cohen_kappa(answers).figure().value, 3)
    0.5
    """
    if isinstance(data, Answers):
        if np.count_nonzero(np.bincount(data.rater)) > 2:
            raise ValueError("Cohen's κ compares two raters; use pair_tallies for more.")
        nothing = np.zeros(0, np.intp)
        none = paired(nothing, nothing, nothing, samples=1, width=1)
        data = next((pairs.tally for pairs in pair_tallies(data)), none)
    if data.first is None:
        raise ValueError("Cohen's κ needs a tally of pairs.")
    own, weight = data.within(distance) / 2 * data.weight**2, data.weight[data.item]
    chance = cross_sums(
        data, distance, data.first * weight, (data.count - data.first) * weight, own
    )
    with np.errstate(all="ignore"):
        expected = chance / data.with_and_without(data.paired_weight) ** 2
    return corrected(data, distance, disagreement(data, distance), expected)


def pair_tallies(answers: Answers) -> Iterator[Pairs]:
    """Yield every two raters who share an item, so that a coefficient measures many pairs at once.

    Parameters
    ----------
    answers : Answers

    Yields
    ------
    Pairs
        A batch of pairs, in order: the raters' codes `a` and `b`, and a `tally` for a coefficient.

    References
    ----------
    Artstein and Poesio (2008), Computational Linguistics 34(4), 555-596.

    Examples
    --------
    >>> answers = Answers.from_matrix([[1, 2, 2, 3], [1, 2, 3, 3], [1, 2, 2, 3]])
    >>> (pairs,) = pair_tallies(answers)
    >>> pairs.a.tolist(), pairs.b.tolist()
    ([0, 0, 1], [1, 2, 2])
    >>> [round(figure.value, 3) for figure in cohen_kappa(pairs.tally).figures()]
    [0.636, 1.0, 0.636]
    """
    raters = int(answers.rater.max(initial=0)) + 1
    order = np.argsort(answers.item.astype(np.intp) * raters + answers.rater, kind="stable")
    item, rater, value = (of.take(order) for of in (answers.item, answers.rater, answers.value))
    starts, sizes = runs(item)
    later = np.repeat(starts + sizes, sizes) - np.arange(item.size) - 1
    load = np.bincount(rater, later, raters)
    batch = ((np.cumsum(load) - load) // _PAIRS_AT_A_TIME).astype(np.intp)
    for number in np.unique(batch[load > 0]):
        own = np.flatnonzero((batch == number)[rater] & (later > 0))
        first, second = np.repeat(own, later[own]), spans(own + 1, later[own])
        keys, sample = distinct(rater[first].astype(np.intp) * raters + rater[second])
        tally = paired(
            sample,
            value[first],
            value[second],
            samples=keys.size,
            width=len(answers.values),
            **answers.grouping(item[first]),
        )
        yield Pairs(keys // raters, keys % raters, tally)


def paired(
    sample: Ints,
    a: Ints,
    b: Ints,
    *,
    samples: int,
    width: int,
    document: Ints | None = None,
    text: Ints | None = None,
    weight: Floats | None = None,
) -> Tally:
    """Tally items that have exactly the two answers a and b, each item in some sample.

    `document`, `text` and `weight` are those of `Answers`, with an entry for each of these items.
    """
    sample = sample.astype(np.int64)
    unit = sample_units(sample, samples, document, text)
    if weight is not None:
        unit = np.where(
            (unit < 0) & (weight != 1), unit.max(initial=0) + 1 + np.arange(a.size), unit
        )
    # Of the items that are units by themselves, alike ones are stored once.
    kept, alone = np.flatnonzero(unit >= 0), unit < 0
    keys = np.sort(((sample * width + a) * width + b)[alone])
    starts, repeats = runs(keys)
    merged = np.unravel_index(keys[starts], (max(samples, 1), width, width))
    sample, a, b = (
        np.append(*both) for both in zip((sample[kept], a[kept], b[kept]), merged, strict=True)
    )
    unit = np.append(unit[kept], unit.max(initial=0) + 1 + np.arange(repeats.size))
    span = int(unit.max(initial=0)) + 1
    units, unit = distinct(sample * span + unit)
    copies = np.ones(units.size)
    copies[unit[kept.size :]] = repeats
    order = np.argsort(unit, kind="stable")
    tally = _tally(a[order], b[order], unit[order], units // span, copies, samples, width)
    if weight is None:
        return tally
    return replace(tally, item_weight=np.append(weight[kept], np.ones(repeats.size))[order])


def recode_pairs(tally: Tally, code: Ints, width: int) -> Tally:
    """A tally of pairs with each value v turned into `code[v]`, without pairing answers again."""
    starts, cells = runs(tally.item)
    a, b = code[tally.value[starts]], code[tally.value[starts + cells - 1]]
    if tally.grouped:
        recoded = _tally(a, b, tally.unit, tally.sample, tally.copies, tally.samples, width)
        return replace(recoded, item_weight=tally.item_weight)
    keys, position = distinct((tally.sample * width + a) * width + b)
    sample, a, b = np.unravel_index(keys, (tally.samples, width, width))
    copies = sums(position, tally.copies, keys.size)
    return _tally(a, b, np.arange(keys.size), sample, copies, tally.samples, width)


def _tally(
    a: Ints, b: Ints, unit: Ints, sample: Ints, copies: Floats, samples: int, width: int
) -> Tally:
    differ = a != b
    item = np.repeat(np.arange(a.size), 1 + differ)
    first = np.ones(item.size, bool)
    first[1:] = item[1:] != item[:-1]
    return Tally(
        item=item,
        value=np.where(first, a[item], b[item]).astype(np.intp),
        count=2.0 - differ[item],
        size=np.full(a.size, 2.0),
        unit=unit,
        sample=sample,
        copies=copies,
        width=width,
        samples=samples,
        first=first.astype(float),
    )
