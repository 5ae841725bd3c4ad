"""How readers of a text differ: in whether to mark, in where a passage ends, or in its label."""

from collections import Counter
from typing import NamedTuple

import numpy as np

from reliability.stats.arrays import Floats, sums
from reliability.stats.passages.overlaps import Meetings, count_among, find_overlaps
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
    met, meetings = np.zeros(len(whole)), Meetings(whole, readings.text)
    for a, b in find_overlaps(whole, readings.text):
        sides = meetings.of(a, b)
        # A reader who meets a passage several times counts once.
        for rows, times in zip((a, b), count_among(sides, sides), strict=True):
            met += sums(rows, 1 / times, met.size)
    touched = sums(whole.owner, met.round() * whole.length, whole.owners)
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
    meetings = Meetings(marks, readings.text)
    for a, b in find_overlaps(marks, readings.text):
        is_alike = marks.label[a] == marks.label[b]
        alike, differ = np.flatnonzero(is_alike), np.flatnonzero(~is_alike)
        settled = meetings.of(a[alike], b[alike])
        a, b = a[differ], b[differ]
        is_open = ~count_among(meetings.of(a, b), settled).any(axis=0)
        one, other = marks.label[a], marks.label[b]
        keys = (np.minimum(one, other) * width + np.maximum(one, other))[is_open]
        for key, count in zip(*np.unique(keys, return_counts=True), strict=True):
            found[divmod(int(key), width)] += int(count)
    return found
