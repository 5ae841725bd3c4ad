"""The items that a load will add, however many or long they are."""

from array import array
from collections import defaultdict
from collections.abc import Iterable, Iterator
from typing import Any

import numpy as np

from annotation.formats.files.column import tidy_cell
from annotation.items.additions import NewItem
from annotation.text_batches import text_batches
from transfer.loading.spool import Spool

_ITEMS_PER_BATCH, _CHARACTERS_PER_BATCH = 2_500, 2_500_000


class NewItems(Spool[NewItem]):
    def __init__(self) -> None:
        super().__init__()
        self.documents: set[str] = set()
        self._text_hashes = array("q")
        # By key and by text, built only once a later file needs them.
        self._indexes: dict[str, _Index] = defaultdict(_Index)

    def add(self, item: NewItem) -> None:
        self.append(item, items=1, characters=len(item.text))
        self.documents.add(item.document)
        self._text_hashes.append(hash((item.text, item.target)))

    def pack(self, value: NewItem) -> Any:
        # Pickling a text would leave it with a second copy, in UTF-8, for as long as it lives.
        return value.key, value.text.encode(), *value[2:]

    def unpack(self, packed: Any) -> NewItem:
        return NewItem(packed[0], packed[1].decode(), *packed[2:])

    @property
    def duplicates(self) -> int:
        """How many have the text and target of an earlier one."""
        return int(np.count_nonzero(np.diff(np.sort(self._text_hashes)) == 0))

    def find(self, field: str, wanted: Iterable[str]) -> Iterator[tuple[int, NewItem]]:
        """Yield the items whose "key" or "text" is among these, each with its index."""
        index = self._indexes[field]
        for number in range(len(index.before), len(self)):
            index.add(tidy_cell(getattr(self[number], field)))
        for value in wanted if index.before else ():
            for number in index.candidates(value):
                if tidy_cell(getattr(item := self[number], field)) == value:
                    yield number, item

    def batches(self) -> Iterator[list[NewItem]]:
        """Yield as many at a time as make a short transaction."""
        return text_batches(self, _ITEMS_PER_BATCH, _CHARACTERS_PER_BATCH)


class _Index:
    """Finds values by their hashes, and so holds none of them."""

    def __init__(self) -> None:
        self.last: dict[int, int] = {}
        # For each value, the one before it with the same hash, or -1.
        self.before = array("q")

    def add(self, value: str) -> None:
        self.before.append(self.last.get(hash(value), -1))
        self.last[hash(value)] = len(self.before) - 1

    def candidates(self, value: str) -> list[int]:
        found, number = [], self.last.get(hash(value), -1)
        while number >= 0:
            found.append(number)
            number = self.before[number]
        return found[::-1]
