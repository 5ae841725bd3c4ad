"""The zip of a .qdpx. Only what is inside it is ever read."""

import io
import zipfile
import zlib
from collections.abc import Iterator
from contextlib import contextmanager
from typing import IO
from urllib.parse import unquote

from annotation.errors import InputError
from annotation.formats import limits
from annotation.formats.files.source import Source

# A .qde is a project's XML without its zip.
SUFFIXES = (".qdpx", ".qde")
INTERNAL = "internal://"
# Real projects unpack to some 10 times their size.
_MOST_GROWTH = 100
_ALWAYS_UNPACKED = 50 * limits.MEGABYTE


class Package:
    def __init__(self, source: Source) -> None:
        self.source, self.name = source, source.name
        growth = max(_ALWAYS_UNPACKED, _MOST_GROWTH * source.size)
        self._limit, self._unpacked = min(growth, limits.MAX_UNPACKED_BYTES), 0
        self._zip = None if source.suffix == ".qde" else source.unzip()
        entries = self._zip.infolist() if self._zip else []
        # Programs differ in the case and place of the folder, and the files are named by GUID.
        self._entries = {
            name: entry for entry in entries if not (name := _bare(entry.filename)).startswith(".")
        }

    @contextmanager
    def open_project(self) -> Iterator[IO[bytes]]:
        if self._zip is None:
            yield io.BytesIO(self.source.data)
            return
        found = [one for one in self._zip.infolist() if _is_project(one.filename)]
        if len(found) != 1:
            raise InputError(f"{self.name} must hold one .qde file, and has {len(found)}.")
        with self.open(found[0]) as file:
            yield file

    def find(self, path: str) -> zipfile.ZipInfo | None:
        """Return the packed file that a source's path names. Any path to the outside has none."""
        if not path.lower().startswith(INTERNAL):
            return None
        return self._entries.get(_bare(path)) or self._entries.get(_bare(unquote(path)))

    def count_unpacked(self, size: int) -> None:
        """Count something at each use, since many sources can name one file, memo or case."""
        self._unpacked += size
        limits.check_size(f"{self.name}, unpacked,", self._unpacked, self._limit)

    @contextmanager
    def open(self, entry: zipfile.ZipInfo) -> Iterator[IO[bytes]]:
        assert self._zip
        self.count_unpacked(entry.file_size)
        try:
            with self._zip.open(entry) as file:
                yield file
        except (zipfile.BadZipFile, zlib.error, RuntimeError, EOFError, OSError) as error:
            raise InputError(f"{self.name} is damaged or has a password.") from error

    def read(self, entry: zipfile.ZipInfo) -> bytes:
        with self.open(entry) as file:
            return file.read(entry.file_size + 1)


def _bare(path: str) -> str:
    name = path.replace("\\", "/").rpartition("/")[2]
    return name.replace("{", "").replace("}", "").lower()


def _is_project(path: str) -> bool:
    return _bare(path).endswith(".qde") and not _bare(path).startswith(".")
