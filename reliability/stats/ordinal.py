"""Ordinal α. Its distances depend on the data, so each unit left out changes them as well.

The distance of two values is the squared difference of their mid-ranks. That difference is the
number of answers between them, with half of those at either end. Leaving out a unit takes its own
answers from each such span, so no table of values by values is needed.
"""

import numpy as np

from reliability.stats.arrays import Floats, Ints, distinct, neighbours, runs, spans, sums
from reliability.stats.tally import Tally

# Looking up two of a unit's values costs about as much as going through this many spans.
_SPANS_PER_LOOKUP = 100


def ordinal_sums(tally: Tally) -> tuple[Floats, Floats]:
    """Return α's observed and expected sums for each sample, then those without each unit."""
    # A place is a value of one sample. Places rise with the sample, and then with the value.
    sample, _, place_of_cell = tally.margins
    count = tally.count * tally.paired_weight[tally.item]
    totals = sums(place_of_cell, count * tally.copies[tally.cell_unit], sample.size)
    held = _Held(tally.cell_unit, place_of_cell, count, sample.size)
    return _observed(tally, totals, held), _expected(tally, totals, held)


class _Held:
    """How many answers each unit has at each place, sorted by unit and then by place."""

    def __init__(self, unit: Ints, place: Ints, count: Floats, places: int) -> None:
        keys, self.of_cell = distinct(unit.astype(np.int64) * places + place)
        self.unit, self.place = np.divmod(keys, max(places, 1))
        self.count = sums(self.of_cell, count, keys.size)


def _expected(tally: Tally, totals: Floats, held: _Held) -> Floats:
    """Mid-ranks vary by (N³ - Σn³) / 12 in all, with n the answers at each value."""
    sample, units = tally.margins[0], tally.sample.size
    answers, cubes = (sums(sample, totals**power, tally.samples) for power in (1, 3))
    before = totals[held.place]
    lost = sums(held.unit, before**3 - (before - held.count) ** 3, units)
    answers = np.append(answers, answers[tally.sample] - sums(held.unit, held.count, units))
    return answers * (answers**3 - np.append(cubes, cubes[tally.sample] - lost)) / 6


def _observed(tally: Tally, totals: Floats, held: _Held) -> Floats:
    """Σ w (d - δ)² over disagreements of weight w and span d, of which the unit holds δ."""
    sample, _, place = tally.margins
    first, second = tally.cell_pairs()
    item, unit, units = tally.item[first], tally.cell_unit[first], tally.sample.size
    weight = 2 * tally.count[first] * tally.count[second] / (tally.size[item] - 1)
    weight *= tally.weight[item]
    low, high = np.sort([place[first], place[second]], axis=0)
    spanned = _Spans(low, high, weight * tally.copies[unit], sample.size)

    rank, own_rank = _mid_ranks(totals), _mid_ranks(held.count)
    length = rank[spanned.high] - rank[spanned.low]
    whole = sums(sample[spanned.low], spanned.weight * length**2, tally.samples)
    linear = sums(held.unit, held.count * spanned.over(spanned.weight * length)[held.place], units)
    # The unit's own disagreements go with it.
    left = rank[place[second]] - rank[place[first]]
    left -= own_rank[held.of_cell[second]] - own_rank[held.of_cell[first]]
    own = sums(unit, weight * left**2, units)
    return np.append(whole, whole[tally.sample] - 2 * linear + spanned.squares(held, units) - own)


def _mid_ranks(counts: Floats) -> Floats:
    return counts.cumsum() - counts / 2


def _ranks_among(place: Ints, count: Floats, places: int) -> Floats:
    """Give every place its mid-rank among answers that are at only a few, as runs of one rank."""
    steps = np.append(0, np.repeat(count / 2, 2).cumsum())
    edges = np.concatenate([[0], np.column_stack([place, place + 1]).ravel(), [places]])
    return np.repeat(steps, np.diff(edges))


class _Spans:
    """The distinct disagreements, each from a low place to a high one, sorted by the low."""

    def __init__(self, low: Ints, high: Ints, weight: Floats, places: int) -> None:
        keys, position = distinct(low.astype(np.int64) * places + high)
        self.low, self.high = np.divmod(keys, max(places, 1))
        self.weight, self.places = sums(position, weight, keys.size), places

    def over(self, amount: Floats, *, at_ends: float = 0.5) -> Floats:
        """Sum an amount for each place over the spans that hold it, with a share at their ends."""
        opened, closed = (sums(end, amount, self.places) for end in (self.low, self.high))
        return (opened - closed).cumsum() - opened + at_ends * (opened + closed)

    def squares(self, held: _Held, units: int) -> Floats:
        """Return Σ w δ² for each unit: from each two of its places, or else span by span."""
        starts, sizes = runs(held.unit)
        # Only the spans that begin after this one can reach a unit's places.
        reach = np.maximum.accumulate(self.high)
        begin = np.searchsorted(reach, held.place[starts])
        end = np.searchsorted(self.low, held.place[starts + sizes - 1], "right")
        is_large = sizes * (sizes - 1) // 2 * _SPANS_PER_LOOKUP > end - begin + 10_000

        alone = held.count**2 * self.over(self.weight, at_ends=0.25)[held.place]
        found = sums(held.unit, alone, units)
        found[held.unit[starts[is_large]]] = 0
        small = spans(starts[~is_large], sizes[~is_large])
        a, b = map(
            np.concatenate, zip((small[:0],) * 2, *neighbours(held.unit, small), strict=True)
        )
        shared = self._holding_both(held.place[a], held.place[b])
        found += sums(held.unit[a], 2 * held.count[a] * held.count[b] * shared, units)

        rank = np.empty(self.places)
        for n in np.flatnonzero(is_large & (begin < end)):
            own, near = slice(starts[n], starts[n] + sizes[n]), slice(begin[n], end[n])
            place = held.place[own]
            first, last = min(self.low[begin[n]], place[0]), max(reach[end[n] - 1], place[-1])
            rank[first : last + 1] = _ranks_among(place - first, held.count[own], last - first + 1)
            inside = rank.take(self.high[near]) - rank.take(self.low[near])
            found[held.unit[starts[n]]] = self.weight[near] @ inside**2
        return found

    def _holding_both(self, lower: Ints, upper: Ints) -> Floats:
        """Return the weight of the spans that hold both places, halved for each that is an end.

        The spans that begin early enough are a prefix, which is cut into blocks whose sizes are
        powers of two. Sorted by their high ends, a block's spans are counted by bisection.
        """
        keys, position = distinct(lower.astype(np.int64) * self.places + upper)
        lower, upper = np.divmod(keys, max(self.places, 1))
        prefix = np.searchsorted(self.low, np.concatenate([lower, lower, lower + 1, lower + 1]))
        least = np.concatenate([upper, upper + 1, upper, upper + 1])
        found, order = np.zeros(prefix.size), np.arange(self.low.size)
        for level in range(self.low.size.bit_length()):
            ranked = (order >> level) * self.places + self.high[order]
            again = np.argsort(ranked, kind="stable")
            ranked, order = ranked[again], order[again]
            running = np.append(0, self.weight[order].cumsum())
            asking = np.flatnonzero(prefix >> level & 1)
            block = (prefix[asking] >> level) - 1
            start = np.searchsorted(ranked, block * self.places + least[asking])
            found[asking] += running[(block + 1) << level] - running[start]
        return found.reshape(4, -1).mean(0)[position]
