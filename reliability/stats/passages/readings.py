"""What each reader of a text marked, and how much of it the text's other readers marked too."""

from dataclasses import dataclass
from functools import cached_property
from typing import NamedTuple

import numpy as np

from reliability.stats.arrays import Floats, Ints, runs, sums
from reliability.stats.passages.marks import Marks
from reliability.stats.passages.overlaps import (
    Meetings,
    count_shared,
    find_overlaps,
    match_one_to_one,
)


class Cells(NamedTuple):
    """Sums over a reader's passages of one label."""

    reading: Ints
    label: Ints
    passages: Floats
    characters: Floats
    # Of the passages' lengths.
    squares: Floats
    # These three are summed over the other readers too.
    shared: Floats
    exact: Floats
    matched: Floats


class Coverage(NamedTuple):
    """Sums over the characters that a reader marked, whatever their labels."""

    characters: Floats
    squares: Floats
    # Summed over the other readers: marked by them too, and with the very same labels.
    shared: Floats
    alike: Floats


@dataclass(frozen=True, eq=False)
class Readings:
    """One entry for each reader of each text. `marks` has them as its owners."""

    text: Ints
    marks: Marks

    @property
    def cells(self) -> Cells:
        return self._compared[0]

    @cached_property
    def coverage(self) -> Coverage:
        marks, whole = self.marks, self.marks.stretches
        if marks.has_overlaps:
            cells, shared = Readings(self.text, marks.flatten())._compared
        else:
            cells, shared = self._compared
        return Coverage(
            sums(whole.owner, whole.length, marks.owners),
            sums(whole.owner, whole.length**2, marks.owners),
            shared,
            sums(cells.reading, cells.shared, marks.owners),
        )

    @cached_property
    def _compared(self) -> tuple[Cells, Floats]:
        """The cells, and how many characters each reader's passages share with any others."""
        marks = self.marks
        first, sizes = runs(marks.owner * (int(marks.label.max(initial=0)) + 1) + marks.label)
        cell = np.repeat(np.arange(first.size), sizes)
        with_others, with_any = np.zeros((3, first.size)), np.zeros(marks.owners)
        meetings = Meetings(marks, self.text)
        for a, b in find_overlaps(marks, self.text):
            shared = count_shared(marks, a, b)
            with_any += sum(sums(marks.owner[side], shared, marks.owners) for side in (a, b))
            alike = np.flatnonzero(marks.label[a] == marks.label[b])
            a, b, shared = a[alike], b[alike], shared[alike]
            exact = shared == np.maximum(marks.length[a], marks.length[b])
            terms = shared, exact, match_one_to_one(marks, a, b, meetings.of(a, b))
            for side in (cell[a], cell[b]):
                with_others += [sums(side, term, first.size) for term in terms]
        own = (sums(cell, marks.length**power, first.size) for power in range(3))
        return Cells(marks.owner[first], marks.label[first], *own, *with_others), with_any
