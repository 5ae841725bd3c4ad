"""Which passages of different readers of a text overlap, and which of them match one to one."""

import math
from collections.abc import Iterator
from itertools import combinations_with_replacement

import numpy as np

from reliability.stats.arrays import BLOCK, Ints, Mask, runs, spans
from reliability.stats.passages.marks import Marks


def find_overlaps(marks: Marks, text: Ints) -> Iterator[tuple[Ints, Ints]]:
    """Yield the rows of each two passages that share a character, the lower owner's first.

    `text` is the text of each owner. They come in batches, from left to right, and all that two
    owners share is in one batch.
    """
    if not len(marks):
        return
    offset = text[marks.owner].astype(np.int64) * (int(marks.end.max()) + 1)
    start, end = offset + marks.start, offset + marks.end

    def count_later(rows: Ints) -> Ints:
        return np.searchsorted(start[rows], end[rows]) - np.arange(1, rows.size + 1)

    def pair_up(rows: Ints, later: Ints) -> tuple[Ints, Ints]:
        a, b = np.repeat(rows, later), rows[spans(np.arange(1, rows.size + 1), later)]
        if marks.has_overlaps:
            differ = marks.owner[a] != marks.owner[b]
            a, b = a[differ], b[differ]
        return np.minimum(a, b), np.maximum(a, b)

    order = np.argsort(start, kind="stable")
    later = count_later(order)
    firsts = runs(offset[order])[0]
    cuts = firsts[runs(np.cumsum(np.add.reduceat(later, firsts)) // BLOCK)[0]][1:]
    for rows, counts in zip(np.split(order, cuts), np.split(later, cuts), strict=True):
        if counts.sum() <= 2 * BLOCK:
            yield pair_up(rows, counts)
            continue
        # A text with hundreds of readers is taken two groups of them at a time.
        groups = math.ceil(2 * math.sqrt(counts.sum() / BLOCK))
        group = marks.owner % groups
        for one, other in combinations_with_replacement(range(groups), 2):
            some = rows[(group[rows] == one) | (group[rows] == other)]
            a, b = pair_up(some, count_later(some))
            is_new = (group[a] != group[b]) | (one == other)
            yield a[is_new], b[is_new]


def count_shared(marks: Marks, a: Ints, b: Ints) -> Ints:
    """Count the characters that each two overlapping passages share."""
    return np.minimum(marks.end[a], marks.end[b]) - np.maximum(marks.start[a], marks.start[b])


class Meetings:
    """Numbers each passage's meeting with each reader of its text, so that they can be counted.

    The numbers of one text lie together, so a batch of overlaps is counted without sorting it.
    """

    def __init__(self, marks: Marks, text: Ints) -> None:
        order = np.argsort(text, kind="stable")
        readers = runs(text[order])[1]
        sizes = marks.sizes[order]
        rows = spans((np.cumsum(marks.sizes) - marks.sizes)[order], sizes)
        room = np.repeat(np.repeat(readers, readers), sizes)
        self._first, self._seat = np.empty((2, len(marks)), np.int64)
        self._first[rows] = np.cumsum(room) - room
        self._seat[rows] = np.repeat(spans(np.zeros_like(readers), readers), sizes)

    def of(self, a: Ints, b: Ints) -> Ints:
        """Return two rows: `a` meeting the owner of `b`, and `b` meeting the owner of `a`."""
        return np.stack([self._first[a] + self._seat[b], self._first[b] + self._seat[a]])


def count_among(meetings: Ints, among: Ints) -> Ints:
    """Count how often each of the meetings occurs among others."""
    if not (meetings.size and among.size):
        return np.zeros_like(meetings)
    low = min(meetings.min(), among.min())
    if (span := max(meetings.max(), among.max()) - low + 1) <= 8 * among.size:
        return np.bincount(among.ravel() - low, minlength=span)[meetings - low]
    among = np.sort(among, axis=None)
    return np.searchsorted(among, meetings, "right") - np.searchsorted(among, meetings)


def match_one_to_one(marks: Marks, a: Ints, b: Ints, meetings: Ints) -> Mask:
    """Choose as many overlaps as can be, so that no passage meets another owner twice.

    The overlaps are a batch of `find_overlaps`, less those of different labels.
    """
    chosen: Mask = np.maximum(*count_among(meetings, meetings)) == 1
    contested = np.flatnonzero(~chosen)
    chosen[contested] = _sweep(marks, a[contested], b[contested])
    return chosen


def _sweep(marks: Marks, a: Ints, b: Ints) -> Mask:
    """Take the leftmost overlap that is still free, which is optimal, in all chains at once."""
    with_a, with_b = marks.owner[b] * len(marks) + a, marks.owner[a] * len(marks) + b
    order = np.argsort(with_a, kind="stable")
    next_free, begun = np.zeros(a.size, np.intp), np.zeros(a.size + 1, np.int8)
    for side in (with_a, with_b):
        starts, lengths = runs(side[order])
        next_free = np.maximum(next_free, np.repeat(starts + lengths, lengths))
        begun[starts] += 1
    begins_chain = np.append(begun[:-1] == 2, True)
    chosen, at = np.zeros(a.size, bool), np.flatnonzero(begins_chain[:-1])
    while at.size:
        chosen[order[at]] = True
        at = next_free[at][~begins_chain[next_free[at]]]
    return chosen
