"""uα and F1 from the sums of readings, each with its whole jackknife in one pass.

An array that is `_with_and_without` holds a sum for each sample, and then that sum without each
unit, so one formula gives both the values and the values left out.
"""

from collections.abc import Iterator
from functools import cached_property
from typing import NamedTuple

import numpy as np

from reliability.stats.arrays import Floats, Ints, Mask, distinct, runs, sums
from reliability.stats.intervals import NO_DISAGREEMENT, NO_PAIRS, Estimate, first_reason
from reliability.stats.passages.readings import Readings
from reliability.stats.units import sample_units

MIN_MARKED, MIN_SHARED = 5, 3
# With so many marked texts, hardly any overlap at all is a finding, and the verdict needs it.
ENOUGH_MARKED = 20

NOTHING_MARKED = "No such passage is marked in an item with two answers."
ALL_MARKED = "Everyone marked all of the text alike, so agreement cannot be told from chance."
FEW_MARKED = f"No interval: fewer than {MIN_MARKED} items or documents have such a passage."
FEW_SHARED = (
    f"No interval: two people's passages overlap in fewer than {MIN_SHARED} items or documents, "
    "so it would be far too narrow."
)
NO_MATCH = "No interval: no two passages match."


class Texts(NamedTuple):
    """What is known of each text. A sample is what a figure is of, such as one pair of people."""

    length: Ints
    sample: Ints
    samples: int
    document: Ints | None = None
    # A code that the copies of a text share.
    text: Ints | None = None
    weight: Floats | None = None


class _Sums(NamedTuple):
    """Weighted sums over the passages of some units, of one label or of all."""

    characters: Floats
    squares: Floats
    observed: Floats
    passages: Floats
    exact: Floats
    matched: Floats


class _Units(NamedTuple):
    """What a jackknife leaves out. An entry can stand for several units that are alike."""

    sample: Ints
    # All characters of the texts, once for each reader.
    size: Floats
    copies: Floats


class Estimates:
    """The coefficients of some readings. Texts with one reader are left out.

    `absent` marks readings to leave out as well, at most one of each text.
    """

    def __init__(self, readings: Readings, texts: Texts, absent: Mask | None = None) -> None:
        self.readings, self.samples = readings, texts.samples
        present = np.ones(readings.text.size) if absent is None else 1.0 - absent
        readers = sums(readings.text, present, texts.length.size)
        paired = np.flatnonzero(readers > 1)
        sample = texts.sample[paired]
        document, text = (one if one is None else one[paired] for one in texts[3:5])
        shared = sample_units(sample, texts.samples, document, text)
        code = np.where(shared < 0, np.arange(shared.size), shared.size + shared)
        span = int(code.max(initial=0)) + 1
        keys, unit = distinct(sample.astype(np.int64) * span + code)
        weight = (readers > 1) * (1.0 if texts.weight is None else texts.weight)
        size = sums(unit, (weight * readers * texts.length)[paired], keys.size)
        self.units = _Units(keys // span, size, np.ones(keys.size))
        self.size = sums(self.units.sample, size, self.samples)
        of_text = np.full(readers.size, -1)
        of_text[paired] = unit
        # By reading: its unit, and the weights of what it marked and of what it shares.
        self.unit, self.own = of_text[readings.text], weight[readings.text] * present
        # What two readers share is in the sums of both, so an absent one takes it off the other's.
        self.pair = (weight / np.maximum(readers - 1, 1))[readings.text] * (2 * present - 1)

    def alpha(self, *, pooled: bool) -> Estimate:
        """uα over all labels. It must be `pooled` where one person's labels overlap."""
        return self._pooled_alpha() if pooled else self._nominal_alpha()

    def alpha_any_label(self) -> Estimate:
        """uα of where people marked, whichever label they gave."""
        own = self.readings.coverage
        marked, shared = self._by_unit(own.characters * self.own), own.shared * self.pair
        squares, shared = self._by_unit(own.squares * self.own**2), self._by_unit(shared)
        observed = self._with_and_without(2 * (marked - shared))
        expected = _expected(self._sizes(), *map(self._with_and_without, (marked, squares)))
        return self._alpha(self.units, observed, expected, self._rarity(marked, shared))

    def f1(self, *, exact: bool) -> Estimate:
        """F1 between two readers, of passages with one label and the same ends or any overlap."""
        whole = self._of_all_labels
        return self._f1(self.units, whole, self._rarity(whole.passages, whole.matched), exact=exact)

    def by_label(self) -> Iterator[tuple[int, dict[str, Estimate]]]:
        """Yield each label that was used, with its `alpha`, `f1_exact` and `f1_overlap`."""
        for label, _, units, own in self._each_label():
            rarity = self._rarity(own.passages, own.matched, units, is_label=True)
            observed, expected = self._disagreement(units, own)
            yield (
                label,
                {
                    "alpha": self._alpha(units, observed, expected, rarity),
                    "f1_exact": self._f1(units, own, rarity, exact=True),
                    "f1_overlap": self._f1(units, own, rarity, exact=False),
                },
            )

    def _nominal_alpha(self) -> Estimate:
        whole, (label, unit, cells) = self._of_all_labels, self._cells
        own = self.readings.coverage
        alike = self._by_unit((own.shared + own.alike) * self.pair)
        keys, position = distinct(label * self.samples + self.units.sample[unit])
        totals = sums(position, cells.characters, keys.size)
        # The sum of each label's characters squared, and what each unit takes off it.
        squared = sums(keys % self.samples, totals**2, self.samples)
        lost = cells.characters * (2 * totals[position] - cells.characters)
        left = squared[self.units.sample] - sums(unit, lost, self.units.size.size)
        marked, squares = map(self._with_and_without, whole[:2])
        expected = _expected(self._sizes(), marked, squares, np.concatenate([squared, left]))
        observed = self._with_and_without(2 * whole.characters - alike)
        rarity = self._rarity(whole.passages, whole.matched)
        return self._alpha(self.units, observed, expected, rarity)

    def _pooled_alpha(self) -> Estimate:
        """One less the labels' observed disagreements over their expected ones."""
        (group, alike), whole = self._alike_units, self._of_all_labels
        in_all, of_group = np.zeros(self.samples), np.zeros(alike.size.size)
        of_unit = np.zeros(group.size)
        for _, unit, units, own in self._each_label():
            total, present, lacking = np.split(
                self._disagreement(units, own)[1], [self.samples, self.samples + unit.size]
            )
            in_all += total
            of_group += lacking
            of_unit[unit] += present - lacking[group[unit]]
        expected = np.concatenate([in_all, of_group[group] + of_unit])
        rarity = self._rarity(whole.passages, whole.matched)
        return self._alpha(self.units, self._with_and_without(whole.observed), expected, rarity)

    @cached_property
    def _cells(self) -> tuple[Ints, Ints, _Sums]:
        """The label, the unit and the sums of each label in each unit, in order of label."""
        cells, units = self.readings.cells, max(self.units.size.size, 1)
        counted = np.flatnonzero(self.unit[cells.reading] >= 0)
        reading = cells.reading[counted]
        keys, position = distinct(cells.label[counted] * units + self.unit[reading])
        own, pair = self.own[reading], self.pair[reading]

        def total(column: Floats, weight: Floats) -> Floats:
            return sums(position, column[counted] * weight, keys.size)

        characters = total(cells.characters, own)
        found = _Sums(
            characters,
            total(cells.squares, own**2),
            2 * (characters - total(cells.shared, pair)),
            total(cells.passages, own),
            total(cells.exact, pair),
            total(cells.matched, pair),
        )
        return keys // units, keys % units, found

    @cached_property
    def _of_all_labels(self) -> _Sums:
        _, unit, cells = self._cells
        return _Sums(*(sums(unit, column, self.units.size.size) for column in cells))

    @cached_property
    def _alike_units(self) -> tuple[Ints, _Units]:
        """Each unit's group of those with its sample and size, and one entry for each group."""
        sizes, size = np.unique(self.units.size, return_inverse=True)
        span = max(sizes.size, 1)
        keys, group = distinct(self.units.sample * span + size)
        return group, _Units(keys // span, sizes[keys % span], np.bincount(group) * 1.0)

    def _each_label(self) -> Iterator[tuple[int, Ints, _Units, _Sums]]:
        """Yield each label, the units that have it, and the jackknife's entries with their sums.

        The units that lack a label differ only in size, so they follow in groups. That keeps the
        time from growing with labels × texts.
        """
        (label, unit, cells), (group, alike) = self._cells, self._alike_units
        none = np.zeros(alike.size.size)
        for first, count in zip(*runs(label), strict=True):
            rows = slice(first, first + count)
            having = unit[rows]
            lacking = alike.copies - np.bincount(group[having], minlength=none.size)
            units = _Units(
                np.concatenate([self.units.sample[having], alike.sample]),
                np.concatenate([self.units.size[having], alike.size]),
                np.concatenate([np.ones(count), lacking]),
            )
            own = _Sums(*(np.concatenate([column[rows], none]) for column in cells))
            yield int(label[first]), having, units, own

    def _by_unit(self, of_reading: Floats) -> Floats:
        return sums(self.unit + 1, of_reading, self.units.size.size + 1)[1:]

    def _with_and_without(self, of_unit: Floats, units: _Units | None = None) -> Floats:
        sample = (units or self.units).sample
        total = sums(sample, of_unit, self.samples)
        return np.concatenate([total, total[sample] - of_unit])

    def _sizes(self, units: _Units | None = None) -> Floats:
        units = units or self.units
        return np.concatenate([self.size, self.size[units.sample] - units.size])

    def _disagreement(self, units: _Units, own: _Sums) -> tuple[Floats, Floats]:
        """Return the observed and the expected disagreement on one label."""
        marked, squares, observed = (self._with_and_without(column, units) for column in own[:3])
        return observed, _expected(self._sizes(units), marked, squares)

    def _rarity(
        self, marked: Floats, shared: Floats, units: _Units | None = None, *, is_label: bool = False
    ) -> tuple[Floats, Mask]:
        """Count each sample's units with a passage, and say if too few have a shared one."""
        sample = (units or self.units).sample
        having, sharing = (sums(sample, one > 1e-9, self.samples) for one in (marked, shared))
        return having, (sharing < MIN_SHARED) & (is_label | (having < ENOUGH_MARKED))

    def _alpha(
        self, units: _Units, observed: Floats, expected: Floats, rarity: tuple[Floats, Mask]
    ) -> Estimate:
        return self._estimate(units, 1 - _ratio(observed, expected), rarity, floor=-1)

    def _f1(
        self, units: _Units, own: _Sums, rarity: tuple[Floats, Mask], *, exact: bool
    ) -> Estimate:
        terms = own.exact if exact else own.matched, own.passages
        values = _ratio(*(self._with_and_without(column, units) for column in terms))
        return self._estimate(units, values, rarity, floor=0)

    def _estimate(
        self, units: _Units, values: Floats, rarity: tuple[Floats, Mask], floor: float
    ) -> Estimate:
        (value, left_out), (having, is_rarely_shared) = np.split(values, [self.samples]), rarity
        reason = first_reason(
            (self.size == 0, NO_PAIRS),
            (having == 0, NOTHING_MARKED),
            (np.isnan(value), ALL_MARKED),
            (value > 1 - 1e-12, NO_DISAGREEMENT),
            (having < MIN_MARKED, FEW_MARKED),
            (is_rarely_shared, FEW_SHARED),
            ((value < 1e-12) & (floor == 0), NO_MATCH),
        )
        return Estimate(value, reason, left_out, units.sample, units.copies, floor)


def _expected(
    size: Floats, marked: Floats, squares: Floats, squared: Floats | None = None
) -> Floats:
    """Return E = N (N² - Σn²) / (N² - S), or 0 where there is one value everywhere.

    `squares` sums the passages' lengths squared, and `squared` each label's characters squared.
    """
    # This is N² - Σn² with the gap's square worked in, which would cost the last digits.
    varied = marked * (2 * size - marked) - (marked**2 if squared is None else squared)
    pairs = size**2 - (size - marked) - squares
    is_varied = (varied > 1e-12 * marked * size) & (marked > 1e-9) & (pairs > 0)
    return np.where(is_varied, size * varied / np.where(is_varied, pairs, 1), 0)


def _ratio(part: Floats, whole: Floats) -> Floats:
    return part / np.where(whole > 1e-9, whole, np.nan)
