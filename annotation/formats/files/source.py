"""A file's name and bytes, wherever they came from."""

import io
import zipfile
from dataclasses import dataclass
from pathlib import Path, PurePosixPath

import chardet

from annotation.errors import InputError
from annotation.formats import limits

# Windows' code pages. Older ones cannot be told from these in a short file.
_ENCODINGS = (
    *("ascii", "utf-8", "utf-8-sig", "utf-16", "utf-16-le", "utf-16-be", "utf-32", "cp1252"),
    *("cp1250", "cp1254", "cp1251", "cp1253", "cp1255", "cp1256", "cp932", "cp949", "gb18030"),
)


@dataclass(frozen=True)
class Source:
    name: str
    data: bytes

    @classmethod
    def open(cls, path: "str | Path | Source") -> "Source":
        if isinstance(path, Source):
            return path
        path = Path(path)
        try:
            limits.check_size(path.name, path.stat().st_size)
            return cls(path.name, path.read_bytes())
        except OSError as error:
            raise InputError(f"Cannot read {path}: {error.strerror}.") from error

    @property
    def suffix(self) -> str:
        return PurePosixPath(self.name).suffix.lower()

    def text(self, encoding: str = "", notices: list[str] | None = None) -> str:
        found = encoding or chardet.detect(
            self.data, max_bytes=len(self.data) or 1, include_encodings=_ENCODINGS
        ).get("encoding")
        try:
            text = self.data.decode(found or "utf-8")
        except LookupError as error:
            raise InputError(f'"{encoding}" is not an encoding.', field="encoding") from error
        except UnicodeError as error:
            raise InputError(
                f"{self.name} is not {found or 'UTF-8'} text: save it as UTF-8 or give --encoding."
            ) from error
        if (position := text.find("\0")) >= 0:
            line = text.count("\n", 0, position) + 1
            raise InputError(f"{self.name}, line {line} holds a NUL character: remove it.")
        is_unicode = (found or "utf").lower().startswith(("utf", "ascii"))
        if notices is not None and not encoding and not is_unicode:
            notices.append(
                f"{self.name} was read as {found}; if letters look wrong, give --encoding."
            )
        return _without_fence(text.removeprefix("\ufeff"))

    def unzip(self, limit: int = limits.MAX_UNPACKED_BYTES) -> zipfile.ZipFile:
        """Open a zip, workbook or Word file, unless it says that it unpacks past the limit."""
        try:
            archive = zipfile.ZipFile(io.BytesIO(self.data))
        except (zipfile.BadZipFile, NotImplementedError, ValueError) as error:
            raise InputError(f"{self.name} is damaged, or is no {self.suffix} file.") from error
        limits.check_limit(self.name, len(archive.infolist()), limits.MAX_FILES, "files")
        limits.check_size(f"{self.name}, unpacked,", unpacked_size(archive), limit)
        return archive


def unpacked_size(archive: zipfile.ZipFile) -> int:
    return sum(entry.file_size for entry in archive.infolist())


def _without_fence(text: str) -> str:
    """Return the text without the lines of backticks that a chat puts around it."""
    if text[:100].lstrip().startswith("```"):
        return "\n" + text.lstrip().partition("\n")[2].rstrip().removesuffix("```")
    return text
