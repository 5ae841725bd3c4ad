"""Cuts items into batches that stay small, however long their texts are."""

from collections.abc import Iterable, Iterator
from typing import Protocol, TypeVar


class _HasText(Protocol):
    @property
    def text(self) -> str: ...


T = TypeVar("T", bound=_HasText)


def text_batches(items: Iterable[T], count: int, characters: int) -> Iterator[list[T]]:
    """Yield lists that end once they have this many items, or this many characters."""
    batch, size = [], 0
    for item in items:
        batch.append(item)
        size += len(item.text)
        if len(batch) == count or size >= characters:
            yield batch
            batch, size = [], 0
    if batch:
        yield batch
