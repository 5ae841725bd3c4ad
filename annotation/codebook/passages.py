"""Marked stretches of an item's text. Offsets count code points from 0, and the end is left out."""

from collections.abc import Iterable, Iterator
from dataclasses import dataclass
from itertools import pairwise
from typing import NamedTuple


class Passage(NamedTuple):
    """One stretch of text with one label: `text[start:end]`."""

    start: int
    end: int
    # A label's id. `Question.label` gives the label.
    label: int
    note: str = ""


@dataclass(frozen=True, slots=True)
class Passages:
    """One answer to a question of the kind "passages". With none in it, it is "nothing to mark".

    `==` counts the notes, so that none is lost. Two answers agree if their `places` are equal.

    Examples
    --------
    >>> noted = Passages.of([Passage(6, 9, 4, "unsure"), Passage(0, 3, 8)])
    >>> [(one.start, one.end) for one in noted]
    [(0, 3), (6, 9)]
    >>> noted.places == Passages.of([Passage(0, 3, 8), Passage(6, 9, 4)]).places
    True
    """

    # In order of start, end and label, and no two with the same three.
    marked: tuple[Passage, ...] = ()

    @classmethod
    def of(cls, passages: Iterable[Passage]) -> "Passages":
        """Put passages in order. One that is given twice stays once, with the notes of both."""
        kept: list[Passage] = []
        for one in sorted(set(passages)):
            if kept and kept[-1][:3] == one[:3]:
                earlier = kept.pop().note
                kept.append(one._replace(note=f"{earlier}\n{one.note}" if earlier else one.note))
            else:
                kept.append(one)
        return cls(tuple(kept))

    def __iter__(self) -> Iterator[Passage]:
        return iter(self.marked)

    @property
    def places(self) -> tuple[tuple[int, int, int], ...]:
        """The start, end and label of each passage: all but the notes."""
        return tuple(one[:3] for one in self.marked)

    def find_overlap(self) -> tuple[Passage, Passage] | None:
        """Return two passages that share a character, if any do."""
        return next(((a, b) for a, b in pairwise(self.marked) if b.start < a.end), None)

    def likeness(self, other: "Passages") -> float:
        """Return the share of both answers' marked characters that the other gave the same label.

        Examples
        --------
        >>> Passages.of([Passage(0, 6, 1)]).likeness(Passages.of([Passage(2, 4, 1)]))
        0.5
        """
        total = _count_marked(self) + _count_marked(other)
        return 2 * (total - _count_marked([*self, *other])) / total if total else 1.0

    def distance(self, other: "Passages") -> float:
        """Return the share of both answers' passages that the other answer lacks."""
        total = len(self.marked) + len(other.marked)
        return len({*self.places} ^ {*other.places}) / total if total else 0.0


def _count_marked(passages: Iterable[Passage]) -> int:
    """Count the characters in these passages, once for each label that they have."""
    count, reach = 0, dict[int, int]()
    for start, end, label, _ in sorted(passages):
        if end > (before := reach.get(label, 0)):
            count += end - max(start, before)
            reach[label] = end
    return count
