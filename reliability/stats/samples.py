"""Whether the items done so far can speak for their corpus, and how much each one counts."""

from typing import NamedTuple

import numpy as np

from reliability.stats.arrays import Floats, Ints, Mask
from reliability.stats.units import MIN_DOCUMENTS

_DOCUMENT_SPAN = 2**24
# How many equal documents a random sample of whole ones must amount to.
LEAST_EVEN_DOCUMENTS = 8
# The corpus is cut into this many stretches, and the work done is compared between them.
STRETCHES = 10
# A share of the corpus too small to matter, and how rarely a random sample may be taken for none.
NEGLIGIBLE, FALSE_ALARMS = 0.03, 1e-4

UNEVEN = (
    "The answers so far come from too few documents, or from parts of them, "
    "to speak for the corpus."
)


class Frame(NamedTuple):
    """The items that the work is meant to reach, or every so many of them."""

    item: Ints
    place: Ints
    awaits_answers: Mask
    stride: int = 1

    def where(self, keep: Mask | Ints) -> "Frame":
        return Frame(self.item[keep], self.place[keep], self.awaits_answers[keep], self.stride)


def places(item: Ints, document: Ints, position: Ints) -> Ints:
    """Number items in reading order, from their ids. An item whose document is 0 is its own."""
    return np.where(document > 0, document, -item).astype(np.int64) * _DOCUMENT_SPAN + position


def speaks_for(done: Ints, frame: Frame) -> bool:
    """Tell whether the items at the places `done` can pass for a random sample of the frame.

    They can if the work is finished, if they come from many documents of many, or if they lie
    evenly over the frame. Half a document cannot, and nor can two documents out of fifty.
    """
    if not done.size or frame.awaits_answers.sum() <= NEGLIGIBLE * frame.item.size:
        return True
    return (_has_many_documents(done) and _has_many_documents(frame.place)) or _is_even(done, frame)


def copy_weights(chance: Floats, usual: float) -> Floats | None:
    """Weight blind items so that a text which was drawn for its copies counts by its true share.

    `chance` is 0 for items of other texts, whose chance is the `usual` one. It returns None if
    all items count alike.

    >>> copy_weights(np.array([0, 1, 0.5]), 0.25).tolist()
    [1.0, 0.25, 0.5]
    """
    # Whole multiples of a power of two add up exactly, so "every answer" stays a true equality.
    weight = np.ceil(usual / np.maximum(chance, usual) * 2**20 - 1e-3) / 2**20
    return None if (weight == 1).all() else weight


def _has_many_documents(place: Ints) -> bool:
    sizes = np.unique(place // _DOCUMENT_SPAN, return_counts=True)[1].astype(float)
    even = sizes.sum() ** 2 / (sizes**2).sum()
    return bool(sizes.size >= MIN_DOCUMENTS and even >= LEAST_EVEN_DOCUMENTS)


def _is_even(done: Ints, frame: Frame) -> bool:
    """A chi-squared test over the stretches, for a sample without replacement."""
    from scipy.special import chdtrc

    due = np.sort(frame.place)
    starts = np.unique(np.arange(STRETCHES) * due.size // STRETCHES)
    expected = np.diff(starts, append=due.size) / due.size
    stretch = np.searchsorted(due[starts[1:]], done, side="right")
    gap = np.bincount(stretch, minlength=starts.size) / done.size - expected
    if abs(gap).sum() / 2 <= NEGLIGIBLE:
        return True
    left = max(1 - done.size / (due.size * frame.stride), NEGLIGIBLE)
    statistic = done.size * (gap**2 / expected).sum() / left
    return bool(chdtrc(starts.size - 1, statistic) > FALSE_ALARMS)
