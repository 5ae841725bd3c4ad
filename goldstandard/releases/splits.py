"""Train, dev and test splits that keep a document together, and duplicates on one side."""

from collections import defaultdict
from itertools import pairwise

import numpy as np
from numpy.typing import NDArray

Integers = NDArray[np.int64]
SPLITS = ("train", "dev", "test")
TRAIN, DEV, TEST = range(3)
HELD_OUT_SHARE = 0.1
# A stock phrase can be in every document, so shared texts bind no more than this together.
MAX_GROUP_SHARE = 0.5


def assign_splits(documents: Integers, texts: Integers) -> NDArray[np.int8]:
    """Return each item's index into `SPLITS`, from its document (0 for none) and text's hash.

    Documents that share a text go together. Where that would bind over half of the items, the
    copies of that text leave their documents for one side instead.
    """
    if not len(texts):
        return np.zeros(0, np.int8)
    hashes, text = np.unique(texts, return_inverse=True)
    unit = np.unique(np.where(documents > 0, -documents, text), return_inverse=True)[1]
    group = np.unique(_bound(unit, text)[unit], return_inverse=True)[1]
    sizes = np.bincount(group)
    # A group's place comes from its first text, so most keep their side as the gold grows.
    draws = texts[np.unique(group, return_index=True)[1]]
    sides = _deal(sizes, np.argsort(draws * np.int64(0x9E3779B97F4A7C1), kind="stable"))[group]
    side_of_text = np.full(len(hashes), TEST, np.int8)
    np.minimum.at(side_of_text, text, sides)
    return side_of_text[text]


def _bound(unit: Integers, text: Integers) -> Integers:
    """Return, for each unit, the one that stands for all that its texts bind it to."""
    sizes = np.bincount(unit)
    parent = np.arange(len(sizes))

    def root(one: int) -> int:
        while parent[one] != one:
            parent[one] = parent[parent[one]]
            one = parent[one]
        return one

    repeated = np.bincount(text)[text] > 1
    holders = defaultdict(set)
    for one_text, one_unit in zip(text[repeated].tolist(), unit[repeated].tolist(), strict=True):
        holders[one_text].add(one_unit)
    for units in sorted(holders.values(), key=len):
        roots = sorted({root(one) for one in units}, reverse=True)
        if len(roots) > 1 and sizes[roots].sum() <= MAX_GROUP_SHARE * len(unit):
            for child, above in pairwise(roots):
                parent[child] = above
                sizes[above] += sizes[child]
    while not np.array_equal(parent, parent[parent]):
        parent = parent[parent]
    return parent


def _deal(sizes: Integers, order: Integers) -> NDArray[np.int8]:
    """Fill test and then dev in this order. Groups far too large for them come last."""
    sides = np.full(len(sizes), TRAIN, np.int8)
    wanted = HELD_OUT_SHARE * sizes.sum()
    order = order[np.argsort(np.maximum(sizes[order], 2 * wanted), kind="stable")][:-1]
    for side in (TEST, DEV):
        middles = np.cumsum(sizes[order]) - sizes[order] / 2
        taken = max(1, min(int((middles < wanted).sum()), len(order) - (side == TEST)))
        sides[order[:taken]] = side
        order = order[taken:]
    return sides
