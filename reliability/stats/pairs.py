"""Each two raters as a sample of their own, all measured at once."""

from collections.abc import Iterator
from dataclasses import dataclass, replace

import numpy as np

from reliability.stats.answers import Answers
from reliability.stats.arrays import Floats, Ints, distinct, runs, sort_stably, spans, sums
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
    answers = answers.in_order
    item, rater, value = answers.item, answers.rater, answers.value.astype(np.intp, copy=False)
    starts, sizes = runs(item)
    later = np.repeat(starts + sizes - 1, sizes) - np.arange(item.size)
    load = np.bincount(rater, later, raters)
    batch = ((np.cumsum(load) - load) // _PAIRS_AT_A_TIME).astype(np.intp)
    leading = np.flatnonzero(later > 0)
    order, batches = sort_stably(batch.take(rater.take(leading)))
    width = len(answers.values)
    kinds = raters * width**2
    is_plain = not answers.grouping(slice(None)) and raters * kinds < 2**63
    # A pair of answers is one number, to which the second answer adds this.
    as_second = rater * width**2 + value if is_plain else value
    for start, length in zip(*runs(batches), strict=True):
        own = leading.take(order[start : start + length])
        others = later.take(own)
        second = spans(own + 1, others)
        if is_plain:
            as_first = rater.take(own) * kinds + value.take(own) * width
            keys = np.repeat(as_first, others) + as_second.take(second)
            keys.sort()
            starts, copies = runs(keys)
            pair, both = np.divmod(keys.take(starts), width**2)
            pairs, sample = distinct(pair - pair[0])
            pairs += pair[0]
            a, b = np.divmod(both, width)
            tally = _tally(a, b, np.arange(a.size), sample, copies * 1.0, pairs.size, width)
        else:
            first = np.repeat(own, others)
            pairs, sample = distinct(rater[first] * raters + rater[second])
            tally = paired(
                sample,
                value[first],
                value[second],
                samples=pairs.size,
                width=width,
                **answers.grouping(item[first]),
            )
        yield Pairs(pairs // raters, pairs % raters, tally)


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
    assert tally.both
    a, b = map(code.take, tally.both)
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
    # An item has a cell for each of its two answers, or one for both.
    differ = a != b
    cells = np.flatnonzero(np.stack([np.ones_like(differ), differ], axis=1))
    item = cells >> 1
    return Tally(
        item=item,
        value=np.stack([a, b], axis=1, dtype=np.intp).take(cells),
        count=(2.0 - differ).take(item),
        size=np.full(a.size, 2.0),
        unit=unit,
        sample=sample,
        copies=copies,
        width=width,
        samples=samples,
        first=1.0 - (cells & 1),
        both=(a, b),
    )
