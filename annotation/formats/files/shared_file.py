"""One open file that several readers go through at once, each from a place of its own."""

import io
from typing import IO, Any


class SharedFile(io.RawIOBase):
    """A reader's view of the file. Closing it leaves the file open."""

    def __init__(self, file: IO[bytes]) -> None:
        self._file, self._place = file, 0

    def readable(self) -> bool:
        return True

    def seekable(self) -> bool:
        return True

    def seek(self, offset: int, whence: int = io.SEEK_SET) -> int:
        self._file.seek(self._place)
        self._place = self._file.seek(offset, whence)
        return self._place

    def readinto(self, buffer: Any) -> int:
        data = self._read(len(buffer))
        buffer[: len(data)] = data
        return len(data)

    def readall(self) -> bytes:
        return self._read(-1)

    def _read(self, size: int) -> bytes:
        self._file.seek(self._place)
        self._place += len(data := self._file.read(size))
        return data
