"""Each two raters as a sample of their own, all measured at once."""

from collections.abc import Iterator
from dataclasses import dataclass

import numpy as np

from reliability.stats.answers import Answers
from reliability.stats.arrays import BLOCK, Floats, Ints, distinct, runs, spans, sums
from reliability.stats.coefficients import corrected, cross_sums, disagreement
from reliability.stats.distances import NOMINAL, Distance
from reliability.stats.intervals import Estimate
from reliability.stats.tally import MIN_DOCUMENTS, Tally


@dataclass(frozen=True)
class Pairs:
    """Sample s of the tally holds the items that raters `a[s]` and `b[s]` both answered."""

    a: Ints
    b: Ints
    tally: Tally


def cohen_kappa(data: Answers | Tally, distance: Distance = NOMINAL) -> Estimate:
    """Cohen's (1960) κ on the items that both of two raters answered; weighted by a distance."""
    if isinstance(data, Answers):
        if np.count_nonzero(np.bincount(data.rater)) > 2:
            raise ValueError("Cohen's κ compares two raters; use pair_tallies for more.")
        nothing = np.zeros(0, np.intp)
        none = paired(nothing, nothing, nothing, samples=1, width=1)
        data = next((pairs.tally for pairs in pair_tallies(data)), none)
    if data.first is None:
        raise ValueError("Cohen's κ needs a tally of pairs.")
    own = data.within(distance) / 2
    chance = cross_sums(data, distance, data.first, data.count - data.first, own)
    with np.errstate(all="ignore"):
        expected = chance / data.with_and_without(data.pairable) ** 2
    return corrected(data, distance, disagreement(data, distance), expected)


def pair_tallies(answers: Answers) -> Iterator[Pairs]:
    """Every two raters who share an item, in order, in batches of bounded size."""
    raters = int(answers.rater.max(initial=0)) + 1
    order = np.argsort(answers.item.astype(np.intp) * raters + answers.rater, kind="stable")
    item, rater, value = (of.take(order) for of in (answers.item, answers.rater, answers.value))
    starts, sizes = runs(item)
    later = np.repeat(starts + sizes, sizes) - np.arange(item.size) - 1
    load = np.bincount(rater, later, raters)
    batch = ((np.cumsum(load) - load) // BLOCK).astype(np.intp)
    for number in np.unique(batch[load > 0]):
        own = np.flatnonzero((batch == number)[rater] & (later > 0))
        first, second = np.repeat(own, later[own]), spans(own + 1, later[own])
        keys, sample = distinct(rater[first].astype(np.intp) * raters + rater[second])
        document = answers.document[item[first]] if answers.document is not None else None
        tally = paired(
            sample,
            value[first],
            value[second],
            samples=keys.size,
            width=len(answers.values),
            document=document if answers.by_document else None,
        )
        yield Pairs(keys // raters, keys % raters, tally)


def paired(
    sample: Ints, a: Ints, b: Ints, *, samples: int, width: int, document: Ints | None = None
) -> Tally:
    """A tally of items that have exactly the two answers a and b, each item in some sample."""
    unit: Ints
    if document is None:
        keys = np.sort((sample.astype(np.int64) * width + a) * width + b)
        starts, repeats = runs(keys)
        rest, b = np.divmod(keys[starts], width)
        sample, a = np.divmod(rest, width)
        unit, copies = np.arange(sample.size), repeats.astype(float)
    else:
        unit, sample = _units(sample, document, samples)
        order = np.argsort(unit, kind="stable")
        unit, a, b, copies = unit[order], a[order], b[order], np.ones(sample.size)
    return _tally(a, b, unit, sample, copies, samples, width)


def recode_pairs(tally: Tally, code: Ints, width: int) -> Tally:
    """A tally of pairs with each value v turned into `code[v]`, without pairing answers again."""
    starts, cells = runs(tally.item)
    a, b = code[tally.value[starts]], code[tally.value[starts + cells - 1]]
    if tally.grouped:
        return _tally(a, b, tally.unit, tally.sample, tally.copies, tally.samples, width)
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


def _units(sample: Ints, document: Ints, samples: int) -> tuple[Ints, Ints]:
    """Each item's unit and each unit's sample: documents where a sample has enough of them."""
    documents = int(document.max(initial=0)) + 1
    shared = distinct((sample * documents + document)[document >= 0])[0]
    enough = np.bincount(shared // documents, minlength=samples) >= MIN_DOCUMENTS
    unit = np.where(enough[sample] & (document >= 0), document, documents + np.arange(sample.size))
    span = documents + sample.size
    keys, unit = distinct(sample * span + unit)
    return unit, keys // span
