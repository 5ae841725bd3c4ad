"""Grouping of integer arrays: the few steps that every coefficient is built from."""

from collections.abc import Callable, Hashable, Iterable, Iterator
from functools import partial
from typing import Any, TypeVar

import numpy as np
from numpy.typing import NDArray

Ints = NDArray[np.integer[Any]]
Floats = NDArray[np.floating[Any]]
Mask = NDArray[np.bool_]
Name = TypeVar("Name", bound=Hashable)

# How many numbers a temporary table may hold. Larger work is done in slices.
BLOCK = 1 << 20
# Arrays of this length stay in the processor's cache, which makes work on them twice as quick.
CACHED = 1 << 15


def encode(names: Iterable[Name]) -> tuple[Ints, list[Name]]:
    """A code for each name, and the name of each code."""
    codes: dict[Name, int] = {}
    return np.array([codes.setdefault(name, len(codes)) for name in names], np.intp), list(codes)


def distinct(keys: Ints) -> tuple[Ints, Ints]:
    """The sorted distinct keys (none negative), and where each key stands among them."""
    if keys.size and keys.max() < 8 * keys.size:
        present = np.flatnonzero(np.bincount(keys) > 0)
        position = np.empty(present[-1] + 1, np.intp)
        position[present] = np.arange(present.size)
        return present, position.take(keys)
    order, ordered = sort_stably(keys)
    starts, lengths = runs(ordered)
    position = np.empty(keys.size, np.intp)
    position[order] = np.repeat(np.arange(starts.size), lengths)
    return ordered[starts], position


def sort_stably(keys: Ints) -> tuple[Ints, Ints]:
    """Return the order that sorts the keys (none negative), and the keys in that order."""
    bits = keys.size.bit_length()
    if int(keys.max(initial=0)).bit_length() + bits > 63:
        order = np.argsort(keys, kind="stable")
        return order, keys[order]
    # Sorting numbers is several times as quick as finding their order, so each carries its place.
    packed = np.left_shift(keys, bits, dtype=np.int64)
    packed |= np.arange(keys.size)
    packed.sort()
    order = packed & ((1 << bits) - 1)
    packed >>= bits
    return order, packed


def sums(group: Ints, weights: NDArray[Any], groups: int) -> Floats:
    return np.bincount(group, weights, groups).astype(float, copy=False)


def summing(group: Ints, groups: int) -> Callable[[Floats], Floats]:
    """Return `sums` for these groups as a function, which is much quicker if they are long runs."""
    if group.size < 8 * max(groups, 1) or (group[1:] < group[:-1]).any():
        return partial(sums, group, groups=groups)
    starts = runs(group)[0]
    return partial(_sum_runs, starts, group[starts], groups)


def _sum_runs(starts: Ints, group: Ints, groups: int, weights: Floats) -> Floats:
    return sums(group, np.add.reduceat(weights, starts), groups)


def runs(keys: NDArray[Any]) -> tuple[Ints, Ints]:
    """The start and the length of each run of equal keys."""
    changes = np.ones(keys.size + 1, bool)
    np.not_equal(keys[1:], keys[:-1], out=changes[1:-1])
    edges = np.flatnonzero(changes)
    return edges[:-1], np.diff(edges)


def spans(starts: Ints, lengths: Ints) -> Ints:
    """The ranges `start` to `start + length`, joined."""
    return np.repeat(starts - np.cumsum(lengths) + lengths, lengths) + np.arange(lengths.sum())


def neighbours(group: Ints, among: Ints | None = None) -> Iterator[tuple[Ints, Ints]]:
    """Every two positions within the runs of a sorted array, once, in batches without repeats."""
    padded = np.append(group, -1)
    first = np.flatnonzero(padded[1:] == group) if among is None else among
    step = 1
    while (first := first[padded[first + step] == group[first]]).size:
        yield first, first + step
        step += 1


def slices(length: int, width: int) -> Iterator[slice]:
    """Slices of the rows of a table of this width, each within one block."""
    step = max(1, BLOCK // max(1, width))
    return (slice(start, min(start + step, length)) for start in range(0, length, step))
