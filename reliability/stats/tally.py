"""Answers counted per item: the sparse form that every coefficient reads."""

from collections.abc import Callable
from dataclasses import dataclass, field, replace
from functools import cached_property

import numpy as np

from reliability.stats.arrays import (
    Floats,
    Ints,
    Mask,
    distinct,
    neighbours,
    runs,
    spans,
    summing,
    sums,
)
from reliability.stats.distances import NOMINAL, Distance


@dataclass(frozen=True, eq=False)
class Tally:
    """One or more samples of items, each sample measured by itself.

    The jackknife leaves out one unit at a time: an item, or those that share a document or a
    text. Cells are sorted by item, items by unit and units by sample. Alike items are stored once.
    """

    # One entry per cell: how many of an item's answers have this value.
    item: Ints
    value: Ints
    count: Floats
    # One entry per item.
    size: Floats
    unit: Ints
    # One entry per unit.
    sample: Ints
    copies: Floats
    width: int
    samples: int = 1
    # Each unit as `Answers.units` names it, unless alike items were merged.
    unit_id: Ints | None = None
    # If all alike items were merged: for each unit, a rising number that stands for its answers.
    key: Ints | None = None
    # In a pair of raters, the part of each cell's count that is the first one's.
    first: Floats | None = None
    # In a pair of raters, each item's two values.
    both: tuple[Ints, Ints] | None = None
    # How much each item counts, unless all count alike.
    item_weight: Floats | None = None
    _within: dict[Distance, Floats] = field(default_factory=dict, init=False)

    @property
    def grouped(self) -> bool:
        """Whether any unit is more than one plain item."""
        return self.unit.size > self.sample.size or self.item_weight is not None

    @cached_property
    def weight(self) -> Floats:
        return np.ones(self.size.size) if self.item_weight is None else self.item_weight

    @cached_property
    def paired_weight(self) -> Floats:
        """`weight`, with 0 for the items that have one answer."""
        return self.pairable if self.item_weight is None else self.pairable * self.item_weight

    @cached_property
    def pairable(self) -> Floats:
        return (self.size > 1).astype(float)

    @cached_property
    def pairable_units(self) -> Floats:
        """`copies`, with 0 for the units in which no item has two answers."""
        return self.copies * (self.per_unit(self.pairable) > 0)

    @cached_property
    def item_copies(self) -> Floats:
        return self.copies[self.unit] if self.grouped else self.copies

    @cached_property
    def cell_unit(self) -> Ints:
        return self.unit[self.item] if self.grouped else self.item

    @cached_property
    def margins(self) -> tuple[Ints, Ints, Ints]:
        """The sample and value of each margin, and the margin that each cell adds to."""
        offset = (self.sample * self.width).take(self.cell_unit) if self.samples > 1 else 0
        keys, margin = distinct(offset + self.value)
        return keys // self.width, keys % self.width, margin

    @cached_property
    def unit_margins(self) -> tuple[Ints, Ints, Ints]:
        keys, margin = distinct(self.cell_unit * self.width + self.value)
        return keys // self.width, keys % self.width, margin

    def per_unit(self, of_items: Floats) -> Floats:
        return sums(self.unit, of_items, self.sample.size) if self.grouped else of_items

    def total(self, of_units: Floats) -> Floats:
        return self._by_sample(of_units * self.copies)

    @cached_property
    def _by_sample(self) -> Callable[[Floats], Floats]:
        return summing(self.sample, self.samples)

    def with_and_without(self, of_items: Floats) -> Floats:
        """A sum over each sample's items, followed by that sum without each unit."""
        of_units = self.per_unit(of_items)
        total = self.total(of_units)
        whole = total.take(self.sample) if self.samples > 1 else total
        return np.concatenate([total, whole - of_units])

    def within(self, distance: Distance) -> Floats:
        """For each item, the distance summed over the ordered pairs of its answers: c'Dc."""
        if distance not in self._within and self.both:
            self._within[distance] = 2.0 * distance.between(*self.both)
        elif distance not in self._within:
            pulled = distance.pull(self.item, self.value, self.count)
            self._within[distance] = sums(self.item, self.count * pulled, self.size.size)
        return self._within[distance]

    def recode(self, code: Ints, width: int) -> "Tally":
        """The same items with each value v turned into `code[v]`."""
        keys, position = distinct(self.item * width + code[self.value])
        count = sums(position, self.count, keys.size)
        item, value = np.divmod(keys, width)
        return replace(
            self, item=item, value=value, count=count, width=width, first=None, both=None
        )

    def replacing(self, own: "Tally", others: "Tally") -> "Tally":
        """Return a sample that has keys without some of its own items, and with others."""
        assert self.key is not None and own.key is not None
        copies = self.copies.copy()
        copies[np.searchsorted(self.key, own.key)] -= own.copies
        size = np.append(self.size, others.size)
        return Tally(
            item=np.append(self.item, others.item + self.size.size),
            value=np.append(self.value, others.value),
            count=np.append(self.count, others.count),
            size=size,
            unit=np.arange(size.size),
            sample=np.zeros(size.size, np.intp),
            copies=np.append(copies, others.copies),
            width=self.width,
        )

    def cell_pairs(self) -> tuple[Ints, Ints]:
        """Every two cells of one item, which is to say every kind of disagreement on it."""
        empty = np.zeros(0, np.intp)
        first, second = zip((empty, empty), *neighbours(self.item), strict=True)
        return np.concatenate(first), np.concatenate(second)

    @cached_property
    def items(self) -> Floats:
        """How many items of each sample have two answers or more."""
        return self.total(self.per_unit(self.pairable))

    @cached_property
    def varied(self) -> Floats:
        """How many of those carry anything but their sample's commonest value."""
        sample, _, margin = self.margins
        weight = (self.item_copies * self.pairable)[self.item]
        answers = sums(margin, self.count * weight, sample.size)
        unanimous = sums(margin, weight * (self.count == self.size[self.item]), sample.size)
        most, plain = np.zeros((2, self.samples))
        np.maximum.at(most, sample, answers)
        np.maximum.at(plain, sample, unanimous * (answers == most[sample]))
        return self.items - plain

    def agreed(self, distance: Distance = NOMINAL) -> Mask:
        return self.total(self.per_unit(self.within(distance))) <= 0


def count_answers(
    item: Ints,
    value: Ints,
    width: int,
    unit_of_item: Ints | None,
    weight: Floats | None = None,
    *,
    merge: bool = False,
) -> Tally:
    """Tally one sample. Without `unit_of_item`, items are the units and alike ones are merged.

    With it, `merge` does the same for the items that are units by themselves and have weight 1.
    """
    shift = max(width - 1, 1).bit_length()
    if unit_of_item is not None:
        merged = (unit_of_item >= 0) & merge & (weight is None or weight == 1)
        order = np.lexsort((unit_of_item, merged))
        rank = np.empty_like(order)
        rank[order] = np.arange(order.size)
        item = rank[item]
    narrow = (int(item.max(initial=0)) + 1) << shift < 1 << 31
    keys: Ints = item.astype(np.int32 if narrow else np.int64)
    keys <<= shift
    np.bitwise_or(keys, value, out=keys, casting="unsafe")
    keys.sort()
    item, value = keys >> shift, keys & ((1 << shift) - 1)
    starts, size = runs(item)
    # The items that stay as they are come first.
    kept = unit_id = unit = np.zeros(0, np.intp)
    if unit_of_item is not None:
        kept = order[item[starts]]
        kept = kept[~merged[kept]]
        unit_id, unit = np.unique(unit_of_item[kept], return_inverse=True)
    cut = size[: kept.size].sum()
    alike, sizes, copies, key = _merge_alike(
        value[cut:], starts[kept.size :] - cut, size[kept.size :], shift
    )
    value, size = np.append(value[:cut], alike), np.append(size[: kept.size], sizes)
    unit = np.append(unit, unit_id.size + np.arange(copies.size))
    weight = None if weight is None else np.append(weight[kept], np.ones(copies.size))
    copies = np.append(np.ones(unit_id.size), copies)
    item = np.repeat(np.arange(size.size), size)
    cells, count = runs((item << shift) | value)
    return Tally(
        item=item[cells],
        value=value[cells].astype(np.intp),
        count=count.astype(float),
        size=size.astype(float),
        unit=unit,
        sample=np.zeros(copies.size, np.intp),
        copies=copies,
        width=width,
        unit_id=None if sizes.size else unit_id,
        item_weight=weight,
        key=key if key.size == size.size else None,
    )


def _merge_alike(
    value: Ints, starts: Ints, size: Ints, shift: int
) -> tuple[Ints, Ints, Floats, Ints]:
    """Keep one of the items that have the same sorted answers, found by packing them in a word.

    Returns their answers, sizes and copies, and the words of those that fit one.
    """
    long = np.flatnonzero(size > 62 // shift)
    values, sizes = [value[spans(starts[long], size[long])]], [size[long]]
    copies, words = [np.ones(long.size)], list[Ints]([long[:0]])
    for answers in np.flatnonzero(np.bincount(size)[: 62 // shift + 1]):
        alike = starts.take(np.flatnonzero(size == answers))
        # The leading 1 tells items of different sizes apart.
        packed: Ints = np.ones(alike.size, np.int32 if answers * shift < 31 else np.int64)
        for place in range(answers):
            packed <<= shift
            packed |= value[place:].take(alike)
        packed.sort()
        first, repeats = runs(packed)
        words.append(packed[first])
        unpacked = words[-1][:, None] >> (np.arange(answers)[::-1] * shift)
        values.append(unpacked.ravel() & ((1 << shift) - 1))
        sizes.append(np.full(first.size, answers))
        copies.append(repeats.astype(float))
    join = np.concatenate
    return join(values), join(sizes), join(copies), join(words)
