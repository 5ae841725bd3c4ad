"""A file's name and bytes, wherever they came from."""

import codecs
import io
import zipfile
from collections.abc import Iterator
from dataclasses import dataclass
from functools import cached_property
from pathlib import Path, PurePosixPath
from typing import IO, Any

from annotation.errors import InputError
from annotation.formats import limits
from annotation.formats.files.shared_file import SharedFile

# Windows' code pages. Older ones cannot be told from these in a short file.
_ENCODINGS = (
    *("ascii", "utf-8", "utf-8-sig", "utf-16", "utf-16-le", "utf-16-be", "utf-32", "cp1252"),
    *("cp1250", "cp1254", "cp1251", "cp1253", "cp1255", "cp1256", "cp932", "cp949", "gb18030"),
)
_PIECE = 1 << 20
_HEAD = 200
_BIG_ENDIAN = codecs.BOM_UTF16_BE, codecs.BOM_UTF32_BE
_BOUNDED_METHODS = {zipfile.ZIP_STORED, zipfile.ZIP_DEFLATED}


@dataclass(frozen=True)
class Source:
    name: str
    # A file on disk is read when it is needed, so that a large one is never held whole.
    content: bytes | Path | IO[bytes]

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

    def __reduce__(self) -> tuple[Any, ...]:
        # Another process cannot use this one's open file.
        return Source, (self.name, self.data)

    @property
    def suffix(self) -> str:
        return PurePosixPath(self.name).suffix.lower()

    @cached_property
    def size(self) -> int:
        with self._stream() as file:
            return file.seek(0, io.SEEK_END)

    @property
    def data(self) -> bytes:
        with self._stream() as file:
            return file.read()

    @cached_property
    def head(self) -> bytes:
        """The first bytes, which tell what kind of file it is."""
        with self._stream() as file:
            return file.read(_HEAD)

    def _stream(self) -> IO[bytes]:
        if isinstance(self.content, Path):
            return self.content.open("rb")
        if isinstance(self.content, bytes):
            return io.BytesIO(self.content)
        return io.BufferedReader(SharedFile(self.content))

    @cached_property
    def _encoding(self) -> str:
        data = self.data
        # The library would say the same, after a tenth of a large report's time to start.
        if data.isascii() and b"\0" not in data:
            return "ascii"
        import chardet

        found = chardet.detect(data, max_bytes=len(data), include_encodings=_ENCODINGS)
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
            codec = codecs.lookup(encoding or "utf-8").name
            # People choose these where the byte-order mark is missing, which a stream insists on.
            if codec in ("utf-16", "utf-32") and not self.head.startswith(_BIG_ENDIAN):
                codec += "-le"
            with self._stream() as stream, io.TextIOWrapper(stream, codec, newline="") as file:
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
