"""Who gave which value to which item, as integer columns."""

from collections.abc import Hashable, Iterable, Iterator, Mapping, Sequence
from dataclasses import dataclass, replace
from functools import cached_property
from itertools import pairwise
from typing import Any

import numpy as np

from reliability.stats.arrays import CACHED, Floats, Ints, Mask, encode, sort_stably
from reliability.stats.tally import Tally, count_answers
from reliability.stats.units import (
    copy_codes,
    count_documents,
    has_enough_documents,
    shared_units,
)


@dataclass(frozen=True, eq=False)
class Answers:
    """Who gave which value to which item. Make one with `from_rows` or `from_matrix`.

    Parameters
    ----------
    item, rater, value : arrays of int
        One entry for each answer. Codes count from 0, and a rater answers an item at most once.
    values : sequence
        What each value code stands for, unused ones included.
    raters : sequence, optional
        What each rater code stands for.
    document, text : arrays of int, optional
        By item code: its document, and a code that the copies of its text share. Negative is none.
    weight : array of float, optional
        By item code: how much it counts.

    References
    ----------
    Krippendorff (2011), Computing Krippendorff's Alpha-Reliability.

    Examples
    --------
    >>> answers = Answers(np.array([0, 0]), np.array([0, 1]), np.array([1, 1]), ["no", "yes"])
    >>> len(answers), answers.sizes.tolist()
    (2, [2])
    """

    item: Ints
    rater: Ints
    value: Ints
    values: Sequence[Any]
    raters: Sequence[Any] = ()
    document: Ints | None = None
    text: Ints | None = None
    weight: Floats | None = None

    @classmethod
    def from_rows(
        cls,
        rows: Iterable[Sequence[Any]],
        *,
        values: Sequence[Hashable] | None = None,
        documents: Mapping[Any, Hashable] | None = None,
        texts: Mapping[Any, Hashable] | None = None,
    ) -> "Answers":
        """Make answers from a row for each, such as `frame.itertuples(index=False)`.

        Parameters
        ----------
        rows : iterable of (item, rater, value)
            A value of None or NaN is a missing answer.
        values : sequence, optional
            The whole scheme in order, for ordinal data and Gwet's coefficients. By default, the
            sorted values found.
        documents, texts : mapping, optional
            Each item's document and text. An interval leaves out together the items that share
            one.

        Examples
        --------
        >>> answers = Answers.from_rows([(1, "ana", "yes"), (1, "bo", "no"), (2, "bo", None)])
        >>> len(answers), answers.values, answers.raters
        (2, ['no', 'yes'], ['ana', 'bo'])
        """
        given = [row for row in rows if row[2] is not None and row[2] == row[2]]
        item, items = encode(row[0] for row in given)
        rater, raters = encode(row[1] for row in given)
        value, found = encode(row[2] for row in given)
        if np.unique(item * len(raters) + rater).size < item.size:
            raise ValueError("A rater has two answers for one item.")
        values = sorted(found) if values is None else values
        position = {name: code for code, name in enumerate(values)}
        if unknown := [name for name in found if name not in position]:
            raise ValueError(f"The answer {unknown[0]!r} is not among the values.")

        def codes(by_item: Mapping[Any, Hashable]) -> Ints:
            return encode([None, *(by_item.get(name) for name in items)])[0][1:] - 1

        document = codes(documents) if documents else None
        text = copy_codes(codes(texts)) if texts else None
        value = np.array([position[name] for name in found], np.intp)[value]
        return cls(item, rater, value, values, raters, document, text)

    @classmethod
    def from_matrix(
        cls, matrix: Iterable[Iterable[Any]], *, values: Sequence[Hashable] | None = None
    ) -> "Answers":
        """Make answers from a row for each rater and a column for each item.

        Parameters
        ----------
        matrix : array-like of shape (raters, items)
            None or NaN is a missing answer.
        values : sequence, optional
            The whole scheme in order, for ordinal data and Gwet's coefficients. By default, the
            sorted values found.

        Examples
        --------
        >>> Answers.from_matrix([[1, 2, None], [1, 3, 3]]).sizes.tolist()
        [2, 2, 1]
        """
        if isinstance(matrix, np.ndarray) and matrix.dtype.kind in "iuf" and values is None:
            given = matrix == matrix
            rater, item = np.nonzero(given)
            found = np.unique(matrix[given])
            value = np.searchsorted(found, matrix[given])
            return cls(item, rater, value, found.tolist(), range(len(matrix)))
        rows = (
            (item, rater, value)
            for rater, row in enumerate(matrix)
            for item, value in enumerate(row)
        )
        return cls.from_rows(rows, values=values)

    def __len__(self) -> int:
        return self.item.size

    def where(self, keep: Mask | Ints) -> "Answers":
        return replace(self, item=self.item[keep], rater=self.rater[keep], value=self.value[keep])

    @cached_property
    def _sorting(self) -> "_Sorting":
        return _Sorting(self.item, self.rater)

    @property
    def in_order(self) -> "Answers":
        """The same answers, sorted by item and then by rater."""
        order, item, rater = self._sorting.found
        return replace(self, item=item, rater=rater, value=self.value.take(order))

    def by_items(self) -> Iterator["Answers"]:
        """Yield the answers of some items at a time, with those items numbered from 0."""
        whole = self.in_order if (self.item[1:] < self.item[:-1]).any() else self
        cuts = np.unique(np.searchsorted(whole.item, whole.item[::CACHED]))
        for start, stop in pairwise([*cuts, len(whole)]):
            item, rater, value = (of[start:stop] for of in (whole.item, whole.rater, whole.value))
            yield Answers(item - item[0], rater, value, self.values, self.raters)

    def recode(self, code: Ints, values: Sequence[Any]) -> "Answers":
        """The same answers with each value v turned into `code[v]`."""
        recoded = replace(self, value=code.take(self.value), values=values)
        recoded.__dict__.update(sizes=self.sizes, documents=self.documents, _sorting=self._sorting)
        return recoded

    @cached_property
    def sizes(self) -> Ints:
        """How many answers each item code has."""
        known = (column.size for column in self.grouping(slice(None)).values())
        return np.bincount(self.item, minlength=max(known, default=0))

    def grouping(self, items: Ints | slice) -> dict[str, Any]:
        """Give the `document`, `text` and `weight` of these items, as far as they are known."""
        columns = {"document": self.document, "text": self.text, "weight": self.weight}
        return {name: column[items] for name, column in columns.items() if column is not None}

    @cached_property
    def documents(self) -> int:
        """How many documents hold an item with two answers."""
        if self.document is None:
            return 0
        paired = self.document[self.sizes > 1]
        return int(count_documents(np.zeros_like(paired), paired, 1)[0])

    @property
    def copied(self) -> int:
        """How many items with two answers share their text with another such item."""
        codes = None if self.text is None else copy_codes(self.text[self.sizes > 1])
        return 0 if codes is None else int(np.count_nonzero(codes >= 0))

    @property
    def by_document(self) -> bool:
        """Whether intervals leave out whole documents, whose items are not independent."""
        return bool(has_enough_documents(np.array(self.documents)))

    def units(self, by_document: bool) -> Ints:
        """The unit of each item code: the item (i) itself, or one that it shares (-1 - u)."""
        items = np.arange(self.sizes.size)
        document = self.document if by_document else None
        shared = shared_units(np.full(items.size, -1) if document is None else document, self.text)
        return np.where(shared < 0, items, -1 - shared)

    @cached_property
    def tally(self) -> Tally:
        plain = not self.by_document and self.text is None and self.weight is None
        return self.count(None if plain else self.units(self.by_document), merge=True)

    def tally_without(self, rater: int) -> Tally:
        """Tally the others' answers. If this rater gave few, only their items are counted again."""
        is_own = self.rater == rater
        is_plain = self.tally.key is not None and not self.grouping(slice(None))
        if not is_plain or 4 * np.count_nonzero(is_own) > self.sizes.size:
            return self.where(~is_own).tally
        is_theirs = np.zeros(self.sizes.size, bool)
        is_theirs[self.item[is_own]] = True
        theirs = self.where(np.flatnonzero(is_theirs.take(self.item)))
        return self.tally.replacing(theirs.tally, theirs.where(theirs.rater != rater).tally)

    def count(self, unit_of_item: Ints | None, *, merge: bool = False) -> Tally:
        width = max(len(self.values), 1)
        return count_answers(self.item, self.value, width, unit_of_item, self.weight, merge=merge)


@dataclass(eq=False)
class _Sorting:
    """The order of answers by item and rater, found once it is needed. Recoded answers share it."""

    item: Ints
    rater: Ints

    @cached_property
    def found(self) -> tuple[Ints, Ints, Ints]:
        """The order, and the items and raters in that order."""
        bits = int(self.rater.max(initial=0)).bit_length()
        order, keys = sort_stably(np.left_shift(self.item, bits, dtype=np.int64) | self.rater)
        return order, keys >> bits, keys & ((1 << bits) - 1)
