"""The passages of many answers, as integer columns."""

from dataclasses import dataclass
from functools import cached_property

import numpy as np

from reliability.stats.arrays import Ints, Mask, spans


@dataclass(frozen=True, eq=False)
class Marks:
    """Passages in order of owner, label and start. Make one with `of`.

    An owner is one answer, and counts from 0. Its passages of one label never overlap.
    """

    owner: Ints
    start: Ints
    end: Ints
    label: Ints
    # How many owners there are, those who marked nothing included.
    owners: int

    @classmethod
    def of(cls, owner: Ints, start: Ints, end: Ints, label: Ints, owners: int) -> "Marks":
        """Sort passages, and merge an owner's overlapping ones of a label, but not touching ones.

        >>> zeros = np.zeros(3, int)
        >>> marks = Marks.of(zeros, np.array([9, 0, 4]), np.array([12, 6, 9]), zeros, 1)
        >>> marks.start.tolist(), marks.end.tolist()
        ([0, 9], [9, 12])
        """
        group = owner.astype(np.int64) * (int(label.max(initial=0)) + 1) + label
        offset = group * (int(end.max(initial=0)) + 1)
        order = np.argsort(offset + start, kind="stable")
        reach = np.maximum.accumulate((offset + end)[order])
        apart = np.ones(order.size + 1, bool)
        apart[1:-1] = (offset + start)[order][1:] >= reach[:-1]
        first = order[apart[:-1]]
        ends = reach[apart[1:]] - offset[first]
        return cls(owner[first], start[first].astype(np.int64), ends, label[first], owners)

    def __len__(self) -> int:
        return self.owner.size

    @cached_property
    def length(self) -> Ints:
        return self.end - self.start

    @cached_property
    def sizes(self) -> Ints:
        """How many passages each owner has."""
        return np.bincount(self.owner, minlength=self.owners)

    def take(self, owners: Ints) -> "Marks":
        """Return the passages of these owners, who are numbered anew in this order."""
        sizes = self.sizes[owners]
        rows = spans((np.cumsum(self.sizes) - self.sizes)[owners], sizes)
        owner = np.repeat(np.arange(owners.size), sizes)
        return Marks(owner, self.start[rows], self.end[rows], self.label[rows], owners.size)

    @cached_property
    def stretches(self) -> "Marks":
        """What each owner marked at all: their passages, as if all had one label."""
        return Marks.of(self.owner, self.start, self.end, np.zeros_like(self.label), self.owners)

    @property
    def has_overlaps(self) -> bool:
        """Whether some owner gave a character two labels."""
        return len(self.stretches) < len(self)

    def flatten(self) -> "Marks":
        """Cut passages where an owner's overlap. A piece's label stands for its set of labels."""
        span = int(self.end.max(initial=0)) + 1
        place = np.concatenate([self.owner * span + self.start, self.owner * span + self.end])
        order = np.argsort(place, kind="stable")
        # A set of labels is known by the exclusive or of a random number for each.
        codes = np.random.default_rng(0).integers(1, 2**62, int(self.label.max(initial=0)) + 1)
        held = np.bitwise_xor.accumulate(np.tile(codes[self.label], 2)[order])[:-1]
        place = place[order]
        is_piece: Mask = (held != 0) & (place[1:] > place[:-1])
        owner, start = np.divmod(place[:-1][is_piece], span)
        label = np.unique(held[is_piece], return_inverse=True)[1]
        return Marks.of(owner, start, place[1:][is_piece] % span, label, self.owners)
