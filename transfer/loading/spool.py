"""A list that puts what no longer fits its share of memory in a temporary file."""

import pickle
import tempfile
import weakref
from collections.abc import Iterator
from functools import cached_property
from typing import IO, Any, Generic, TypeVar

from annotation.formats import limits

T = TypeVar("T")

_HELD_BYTES = 50 * limits.MEGABYTE
# About what Python's objects for an item take, apart from its text.
_BYTES_PER_ITEM = 300


class Spool(Generic[T]):
    """An entry from the file is a copy, so a change to it must be put back."""

    def __init__(self) -> None:
        # Each is the value itself, or its place in the file.
        self._entries: list[T | int] = []
        self._given, self._end = 0, 0

    def append(self, value: T, *, items: int = 0, characters: int = 0) -> None:
        """Add a value that holds so many items and characters. One with none stays in memory."""
        self._given += (size := items * _BYTES_PER_ITEM + characters)
        self._entries.append(self._write(value) if size and self._given > _HELD_BYTES else value)

    def __len__(self) -> int:
        return len(self._entries)

    def __iter__(self) -> Iterator[T]:
        return map(self._read, self._entries) if self._end else iter(self._entries)  # type: ignore[arg-type]

    def __getitem__(self, index: int) -> T:
        return self._read(self._entries[index])

    def __setitem__(self, index: int, value: T) -> None:
        is_in_file = isinstance(self._entries[index], int)
        self._entries[index] = self._write(value) if is_in_file else value

    def pack(self, value: T) -> Any:
        return value

    def unpack(self, packed: Any) -> T:
        return packed

    @cached_property
    def _file(self) -> IO[bytes]:
        file = tempfile.TemporaryFile()  # noqa: SIM115
        weakref.finalize(self, file.close)
        return file

    def _write(self, value: T) -> int:
        place = self._file.seek(self._end)
        self._end += self._file.write(pickle.dumps(self.pack(value)))
        return place

    def _read(self, entry: T | int) -> T:
        if not isinstance(entry, int):
            return entry
        self._file.seek(entry)
        return self.unpack(pickle.load(self._file))
