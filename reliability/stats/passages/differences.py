"""How readers of a text differ: in whether to mark, in where a passage ends, or in its label."""

from collections import Counter
from typing import NamedTuple

import numpy as np

from reliability.stats.arrays import Floats, Ints, sums
from reliability.stats.passages.overlaps import find_overlaps
from reliability.stats.passages.readings import Readings


class Characters(NamedTuple):
    """The characters that either of two readers marked. A text counts as it does in uα."""

    alike: float
    # Both marked them, with different labels.
    label: float
    # One marked them, in a passage of which the other marked a part.
    ends: float
    # One marked them, in a passage of which the other marked nothing.
    missed: float


def sort_characters(readings: Readings, weight: Floats) -> Characters:
    """Sort the marked characters of all pairs of readers. `weight` is that of each text."""
    own, whole = readings.coverage, readings.marks.stretches
    others = np.bincount(readings.text)[readings.text] - 1
    met = np.zeros(len(whole))
    for a, b in find_overlaps(whole, readings.text):
        meetings = np.sort(np.concatenate(_with_other_owner(whole.owner, whole.owners, a, b)))
        met += np.bincount(
            meetings[np.diff(meetings, prepend=-1) > 0] // whole.owners, None, met.size
        )
    touched = sums(whole.owner, met * whole.length, whole.owners)
    # What both marked is in the sums of both.
    parts = own.alike / 2, (own.shared - own.alike) / 2, touched - own.shared
    per_pair = weight[readings.text] / np.maximum(others, 1)
    return Characters(
        *(float(one @ per_pair) for one in (*parts, own.characters * others - touched))
    )


def count_confusions(readings: Readings) -> Counter[tuple[int, int]]:
    """Count overlaps of two labels, where neither passage meets its own label there too."""
    marks, found = readings.marks, Counter[tuple[int, int]]()
    width = int(marks.label.max(initial=0)) + 1
    for a, b in find_overlaps(marks, readings.text):
        sides = _with_other_owner(marks.owner, marks.owners, a, b)
        one, other = marks.label[a], marks.label[b]
        differ = one != other
        settled = np.sort(np.concatenate([*(side[~differ] for side in sides), [2**62]]))
        for side in sides:
            differ[differ] = settled[np.searchsorted(settled, side[differ])] != side[differ]
        keys = (np.minimum(one, other) * width + np.maximum(one, other))[differ]
        for key, count in zip(*np.unique(keys, return_counts=True), strict=True):
            found[divmod(int(key), width)] += int(count)
    return found


def _with_other_owner(owner: Ints, owners: int, a: Ints, b: Ints) -> tuple[Ints, Ints]:
    """Return, for both sides of each overlap, a key of its passage and the other side's owner."""
    return a * owners + owner[b], b * owners + owner[a]
