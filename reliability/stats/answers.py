"""Who gave which value to which item, as integer columns."""

from collections.abc import Hashable, Iterable, Mapping, Sequence
from dataclasses import dataclass, replace
from functools import cached_property
from typing import Any

import numpy as np

from reliability.stats.arrays import Ints, Mask, encode
from reliability.stats.tally import MIN_DOCUMENTS, Tally, count_answers


@dataclass(frozen=True, eq=False)
class Answers:
    """One entry per answer. Codes count from 0, and a rater answers an item at most once.

    `values` holds what each value code stands for, unused ones included. `document` is indexed
    by item code, and is -1 for an item that stands alone.
    """

    item: Ints
    rater: Ints
    value: Ints
    values: Sequence[Any]
    raters: Sequence[Any] = ()
    document: Ints | None = None

    @classmethod
    def from_rows(
        cls,
        rows: Iterable[Sequence[Any]],
        *,
        values: Sequence[Hashable] | None = None,
        documents: Mapping[Any, Hashable] | None = None,
    ) -> "Answers":
        """From (item, rater, value) rows. A value of None or NaN is a missing answer.

        `values` lists the whole scheme in order; by default it is the sorted values found.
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
        document = None
        if documents:
            document = encode([None, *(documents.get(name) for name in items)])[0][1:] - 1
        value = np.array([position[name] for name in found], np.intp)[value]
        return cls(item, rater, value, values, raters, document)

    @classmethod
    def from_matrix(
        cls, matrix: Iterable[Iterable[Any]], *, values: Sequence[Hashable] | None = None
    ) -> "Answers":
        """From one row per rater and one column per item, with None or NaN where missing."""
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

    def recode(self, code: Ints, values: Sequence[Any]) -> "Answers":
        """The same answers with each value v turned into `code[v]`."""
        recoded = replace(self, value=code.take(self.value), values=values)
        recoded.__dict__.update(sizes=self.sizes, documents=self.documents)
        return recoded

    @cached_property
    def sizes(self) -> Ints:
        """How many answers each item code has."""
        return np.bincount(self.item, minlength=0 if self.document is None else self.document.size)

    @cached_property
    def documents(self) -> int:
        """How many documents hold an item with two answers."""
        if self.document is None:
            return 0
        return int(np.count_nonzero(np.bincount(self.document[self.sizes > 1] + 1)[1:]))

    @property
    def by_document(self) -> bool:
        """Whether intervals leave out whole documents, whose items are not independent."""
        return self.documents >= MIN_DOCUMENTS

    def units(self, by_document: bool) -> Ints:
        """The unit of each item code: the item (i) itself, or its document (-1 - d)."""
        items = np.arange(self.sizes.size)
        if self.document is None or not by_document:
            return items
        return np.where(self.document < 0, items, -1 - self.document)

    @cached_property
    def tally(self) -> Tally:
        return self.count(self.units(True) if self.by_document else None)

    def count(self, unit_of_item: Ints | None) -> Tally:
        return count_answers(self.item, self.value, max(len(self.values), 1), unit_of_item)
