"""Answers that are sets of labels, and the distance between them."""

from collections.abc import Collection, Hashable, Sequence
from itertools import chain, combinations
from math import comb

import numpy as np

from annotation.codebook.distance import SET_DISTANCES
from reliability.stats.arrays import Floats, Ints, Mask, distinct, runs, slices, spans, sums
from reliability.stats.distances import Distance

# A set of this size has 256 subsets. Larger sets are compared with the others one by one.
_MAX_SUBSET_SIZE = 8


class Members:
    """Which labels, numbered from 0, each value holds."""

    def __init__(self, labels_of_value: Sequence[Collection[int]]) -> None:
        self.size = np.array([len(labels) for labels in labels_of_value], np.intp)
        self.start = np.cumsum(self.size) - self.size
        self.label = np.array([n for labels in labels_of_value for n in sorted(labels)], np.intp)
        self.labels = int(self.label.max(initial=0)) + 1
        self._held = np.repeat(np.arange(self.size.size), self.size) * self.labels + self.label

    def expand(self, value: Ints) -> tuple[Ints, Ints]:
        """For each label of each value given: that value's position, and the label."""
        if (self.size == 1).all():
            return np.arange(value.size), self.label.take(value)
        size = self.size[value]
        return np.repeat(np.arange(value.size), size), self.label[spans(self.start[value], size)]

    def holds(self, value: Ints, label: Ints) -> Mask:
        return np.isin(value * self.labels + label, self._held)


class Sets(Distance):
    """The distance for answers that are sets of labels. Two empty sets are at 0.

    Parameters
    ----------
    sets : sequence of collections
        The labels that each of `Answers.values` stands for.
    kind : {"masi", "jaccard"}, default="masi"
        MASI is Jaccard's distance, with less credit the less two sets nest.

    References
    ----------
    Passonneau (2006), Measuring Agreement on Set-valued Items, LREC.

    Examples
    --------
    >>> distance = Sets([("Power",), ("Power", "Wealth"), ("Nature",)])
    >>> distance.between(np.array([0, 0]), np.array([1, 2])).round(3).tolist()
    [0.667, 1.0]
    """

    def __init__(self, sets: Sequence[Collection[Hashable]], kind: str = "masi") -> None:
        number = {name: n for n, name in enumerate(dict.fromkeys(chain(*sets)))}
        self.members = Members([[number[name] for name in names] for names in sets])
        self.size = self.members.size
        owner, label = self.members.expand(np.arange(len(sets)))
        self.bits = np.zeros((len(number) // 64 + 1, len(sets)), np.uint64)
        np.bitwise_or.at(self.bits, (label // 64, owner), 1 << (label % 64).astype(np.uint64))
        self.formula = SET_DISTANCES[kind]

    def between(self, a: Ints, b: Ints) -> Floats:
        shared = sum(np.bitwise_count(word[a] & word[b]).astype(np.intp) for word in self.bits)
        return self.formula(shared, self.size[a], self.size[b])

    def pull(self, group: Ints, value: Ints, weight: Floats) -> Floats:
        """Through shared subsets where that beats comparing every set with every other."""
        starts, lengths = runs(group)
        key_bits = 62 - int(group.max(initial=0)).bit_length()
        limit = min(_MAX_SUBSET_SIZE, key_bits // self.members.labels.bit_length())
        small = self.size[value] <= limit
        by_subsets = 2 * (1 << self.size[value[small]]).sum() + 5_000
        if by_subsets + (~small).sum() * lengths.max(initial=0) > lengths @ lengths / 2:
            return super().pull(group, value, weight)
        pulled = np.zeros(value.size)
        pulled[small] = self._pull_by_subsets(group[small], value[small], weight[small])
        for run in np.unique(np.searchsorted(starts, np.flatnonzero(~small), "right") - 1):
            own = slice(starts[run], starts[run] + lengths[run])
            large = starts[run] + np.flatnonzero(~small[own])
            for rows in slices(large.size, 4 * lengths[run]):
                apart = self.between(value[large[rows], None], value[own])
                pulled[large[rows]] += apart @ weight[own]
                pulled[own] += weight[large[rows]] @ apart * small[own]
        return pulled

    def _pull_by_subsets(self, group: Ints, value: Ints, weight: Floats) -> Floats:
        """Any f(overlap) is Σ_j Δʲf(0) C(overlap, j), and C(overlap, j) counts shared subsets.

        So each set needs only the weight on each of its own subsets, by the size of the sets
        that hold it: work in proportion to the sets, not to their square.
        """
        sizes = np.arange(self.size[value].max(initial=0) + 1)
        having = [np.flatnonzero(self.size[value] == size) for size in sizes]
        pulled = np.zeros(value.size)
        for j in range(sizes.size):
            keys = [self._subsets(group[having[a]], value[having[a]], a, j) for a in sizes[j:]]
            found, position = distinct(np.concatenate([key.ravel() for key in keys]))
            subsets = np.split(position, np.cumsum([key.size for key in keys])[:-1])
            held = np.array(
                [
                    sums(subset, np.repeat(weight[having[b]], comb(b, j)), found.size)
                    for b, subset in zip(sizes[j:], subsets, strict=True)
                ]
            )
            for a, subset in zip(sizes[j:], subsets, strict=True):
                by_overlap = self.formula(np.arange(j + 1)[:, None], a, sizes[j:])
                terms = np.diff(by_overlap, j, axis=0)[0] @ held[:, subset]
                pulled[having[a]] += terms.reshape(-1, comb(a, j)).sum(1)
        return pulled

    def _subsets(self, group: Ints, value: Ints, size: int, j: int) -> Ints:
        """A key for the group and each subset of j labels, for sets of one size."""
        labels = self.members.label[self.members.start[value, None] + np.arange(size)]
        keys = np.repeat(group[:, None].astype(np.int64), comb(size, j), axis=1)
        for columns in zip(*combinations(range(size), j), strict=True):
            keys = keys * self.members.labels + labels[:, columns]
        return keys
