"""A file's name and bytes, wherever they came from."""

import io
import zipfile
from collections.abc import Iterator
from dataclasses import dataclass
from functools import cached_property
from pathlib import Path, PurePosixPath
from typing import BinaryIO

from annotation.errors import InputError
from annotation.formats import limits

# Windows' code pages. Older ones cannot be told from these in a short file.
_ENCODINGS = (
    *("ascii", "utf-8", "utf-8-sig", "utf-16", "utf-16-le", "utf-16-be", "utf-32", "cp1252"),
    *("cp1250", "cp1254", "cp1251", "cp1253", "cp1255", "cp1256", "cp932", "cp949", "gb18030"),
)
_PIECE = 1 << 20
_HEAD = 200
_BOUNDED_METHODS = {zipfile.ZIP_STORED, zipfile.ZIP_DEFLATED}


@dataclass(frozen=True)
class Source:
    name: str
    # A file on disk is read when it is needed, so that a large one is never held whole.
    content: bytes | Path

    @classmethod
    def open(cls, path: "str | Path | Source") -> "Source":
        if isinstance(path, Source):
            return path
        path = Path(path)
        try:
            with path.open("rb") as file:
                # A pipe can be read only once.
                source = cls(path.name, path if path.is_file() else file.read())
        except OSError as error:
            raise InputError(f"Cannot read {path}: {error.strerror}.") from error
        limits.check_size(path.name, source.size)
        return source

    @property
    def suffix(self) -> str:
        return PurePosixPath(self.name).suffix.lower()

    @property
    def size(self) -> int:
        return self.content.stat().st_size if isinstance(self.content, Path) else len(self.content)

    @property
    def data(self) -> bytes:
        return self.content.read_bytes() if isinstance(self.content, Path) else self.content

    @cached_property
    def head(self) -> bytes:
        """The first bytes, which tell what kind of file it is."""
        with self._stream() as file:
            return file.read(_HEAD)

    def _stream(self) -> BinaryIO:
        return self.content.open("rb") if isinstance(self.content, Path) else io.BytesIO(self.data)

    @cached_property
    def _encoding(self) -> str:
        with self._stream() as file:
            # ASCII reads alike in every code page, so the sample starts where there is more.
            blocks = iter(lambda: file.read(_PIECE), b"")
            telling = next((one for one in blocks if not one.isascii() or b"\0" in one), b"")
            sample = telling + file.read(_PIECE + 1)
        if not sample:
            return "ascii"
        import chardet

        found = chardet.detect(sample, max_bytes=2 * _PIECE, include_encodings=_ENCODINGS)
        return found["encoding"] or ""

    def encoding_notices(self, encoding: str) -> list[str]:
        """Say which code page was guessed, if the text is not Unicode and none was given."""
        if encoding or (self._encoding or "utf").lower().startswith(("utf", "ascii")):
            return []
        return [
            f"{self.name} was read as {self._encoding}; if letters look wrong, give --encoding."
        ]

    def text(self, encoding: str = "") -> str:
        return "".join(self.pieces(encoding))

    def pieces(self, encoding: str = "", *, whole_lines: bool = False) -> Iterator[str]:
        """Yield the text about a million characters at a time."""
        pieces = self._decoded(encoding or self._encoding, whole_lines)
        first = next(pieces, "").removeprefix("\ufeff")
        if first[:100].lstrip().startswith("```"):
            first = _without_fence("".join([first, *pieces]))
        yield first
        yield from pieces

    def _decoded(self, encoding: str, whole_lines: bool) -> Iterator[str]:
        try:
            with (
                self._stream() as stream,
                io.TextIOWrapper(stream, encoding or "utf-8", newline="") as file,
            ):
                while piece := file.read(_PIECE) + (file.readline() if whole_lines else ""):
                    if "\0" in piece:
                        file.seek(0)
                        line = next(n for n, text in enumerate(file, start=1) if "\0" in text)
                        raise InputError(
                            f"{self.name}, line {line} holds a NUL character: remove it."
                        )
                    yield piece
        except LookupError as error:
            raise InputError(f'"{encoding}" is not an encoding.', field="encoding") from error
        except UnicodeError as error:
            raise InputError(
                f"{self.name} is not {encoding or 'UTF-8'} text: "
                "save it as UTF-8 or give --encoding."
            ) from error

    def unzip(self, limit: int = limits.MAX_UNPACKED_BYTES) -> zipfile.ZipFile:
        """Open a zip, workbook or Word file, unless it says that it unpacks past the limit."""
        try:
            archive = zipfile.ZipFile(
                self.content if isinstance(self.content, Path) else self._stream()
            )
        except (zipfile.BadZipFile, NotImplementedError, ValueError) as error:
            raise InputError(f"{self.name} is damaged, or is no {self.suffix} file.") from error
        limits.check_limit(self.name, len(archive.infolist()), limits.MAX_FILES, "files")
        limits.check_size(f"{self.name}, unpacked,", unpacked_size(archive), limit)
        # Python unpacks the other methods without a bound, whatever size the zip states.
        if {entry.compress_type for entry in archive.infolist()} - _BOUNDED_METHODS:
            raise InputError(f"{self.name} is packed in an unusual way: zip it again.")
        return archive


def unpacked_size(archive: zipfile.ZipFile) -> int:
    return sum(entry.file_size for entry in archive.infolist())


def _without_fence(text: str) -> str:
    """Return the text without the lines of backticks that a chat puts around it."""
    return "\n" + text.lstrip().partition("\n")[2].rstrip().removesuffix("```")
