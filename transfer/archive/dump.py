"""The file format: gzipped JSON Lines that are written and read a few rows at a time.

The first line describes the dump. Each table then has a line with its name and columns, followed
by lines that each hold a list of rows. The line `null` ends the file.
"""

import base64
import gzip
import json
import zlib
from collections.abc import Callable, Iterable, Iterator, Mapping, Sequence
from contextlib import contextmanager
from datetime import date, datetime
from pathlib import Path
from typing import IO, Any, NamedTuple

import orjson
from django.core.exceptions import MultipleObjectsReturned, ObjectDoesNotExist
from django.db import DataError, IntegrityError, connection
from django.db.migrations.loader import MigrationLoader
from django.db.migrations.recorder import MigrationRecorder
from django.db.models import BinaryField, Field, JSONField, QuerySet
from django.utils import timezone

from annotation.db import sql
from annotation.errors import InputError
from annotation.formats import limits
from transfer.archive import line_limits, tables
from transfer.archive.tables import Table
from transfer.snapshot import in_pieces

FORMAT_VERSION = 1
SUFFIX = ".intercoder"
# What storing the rows of a damaged file can raise.
_BAD_DATA = (
    *(KeyError, TypeError, ValueError, OverflowError),
    *(DataError, IntegrityError, ObjectDoesNotExist, MultipleObjectsReturned),
)
_SIGNATURE = b'{"intercoder": '
_ROWS_PER_LINE = 500
_LINE_OPTIONS = orjson.OPT_NAIVE_UTC | orjson.OPT_APPEND_NEWLINE


class Batch(NamedTuple):
    """Rows of one table, kept by column, under their fields' names."""

    table: str
    columns: dict[str, list[Any]]


def write(kind: str, querysets: Iterable[QuerySet[Any]], **about: Any) -> Iterator[bytes]:
    """The caller holds a snapshot."""
    applied = MigrationRecorder(connection).applied_migrations()
    header = {
        "intercoder": FORMAT_VERSION,
        "kind": kind,
        "made_at": timezone.now().isoformat(),
        "migrations": sorted(key for key in applied if key[0] in tables.OWN_APPS),
        **about,
    }
    packer = zlib.compressobj(3, wbits=31)
    yield packer.compress(f"{json.dumps(header)}\n".encode())
    for line in _lines(querysets):
        if piece := packer.compress(line):
            yield piece
    yield packer.flush()


def _lines(querysets: Iterable[QuerySet[Any]]) -> Iterator[bytes]:
    """Rows come past the ORM, which would take most of the time to parse what is written back."""
    for queryset in querysets:
        table, fields = tables.label(queryset.model), tables.columns(queryset.model)
        yield _line({"table": table, "columns": [field.name for field in fields]})
        key_column = [field.primary_key for field in fields].index(True)
        size = 1 if any(isinstance(field, BinaryField) for field in fields) else _ROWS_PER_LINE
        json_columns = [n for n, field in enumerate(fields) if isinstance(field, JSONField)]
        query = queryset.order_by("pk").values_list(*(field.attname for field in fields)).query
        for rows in in_pieces(*query.sql_with_params(), size=size):
            cells = [_with_json(row, json_columns) for row in rows] if json_columns else rows
            yield from _readable_lines(cells, table, key_column)
    yield _line(None)


def _readable_lines(rows: Sequence[Sequence[Any]], table: str, key_column: int) -> Iterator[bytes]:
    """Yield the rows as one line, or as several if they are large, so that each can be read."""
    line, most = _line(rows), line_limits.safe_bytes()
    if len(line) <= most:
        yield line
    elif len(rows) == 1:
        # Failing now is better than a file that turns out not to open when it is needed.
        line_limits.check(f"The row {rows[0][key_column]} of {table}", line)
        yield line
    else:
        step = max(1, len(rows) * most // len(line))
        del line
        for start in range(0, len(rows), step):
            yield from _readable_lines(rows[start : start + step], table, key_column)


def _line(content: Any) -> bytes:
    return orjson.dumps(content, _as_base64, _LINE_OPTIONS)


def _with_json(row: tuple[Any, ...], columns: list[int]) -> list[Any]:
    cells = list(row)
    for column in columns:
        cells[column] = cells[column] and orjson.Fragment(cells[column])
    return cells


def _as_base64(value: bytes) -> str:
    return base64.b64encode(value).decode()


def is_dump(file: IO[bytes]) -> bool:
    start = file.read(4096)
    file.seek(0)
    try:
        return zlib.decompressobj(wbits=31).decompress(start, len(_SIGNATURE)) == _SIGNATURE
    except zlib.error:
        return False


def is_dump_at(path: Path) -> bool:
    if not path.is_file():
        return False
    with path.open("rb") as file:
        return is_dump(file)


class Reader:
    """Refuses a file of another kind, or from a newer version, as soon as it is opened."""

    def __init__(self, file: IO[bytes], *, name: str, kind: str) -> None:
        self.name = name
        self.tables_read: set[str] = set()
        if not is_dump(file):
            raise InputError(f"{name} is not an Intercoder {kind}.", field="file")
        self._lines = gzip.GzipFile(fileobj=file, mode="rb")
        self.header: dict[str, Any] = self._next_line()
        try:
            self.migrations = [(str(app), str(step)) for app, step in self.header["migrations"]]
            is_newer = self.header["intercoder"] > FORMAT_VERSION
        except (KeyError, TypeError, ValueError) as error:
            raise self.damaged() from error
        if is_newer:
            raise self._unknown(f"the format {self.header['intercoder']}")
        if unknown := set(self.migrations) - set(MigrationLoader(None).graph.nodes):
            raise self._unknown(f"the migration {'.'.join(min(unknown))}")
        if self.header.get("kind") != kind:
            raise InputError(f"{name} {_WRONG_KIND[kind]}.", field="file")

    def batches(self, known: Mapping[str, Table]) -> Iterator[Batch]:
        """`known` has, by label, the tables as they were after the dump's migrations."""
        table: dict[str, Any] = {}
        while (line := self._next_line()) is not None:
            if isinstance(line, dict):
                self._check_table(table := line, known)
                self.tables_read.add(table["table"])
            else:
                cells = map(list, zip(*line, strict=True))
                yield Batch(table["table"], dict(zip(table["columns"], cells, strict=True)))
        # Reading on makes gzip compare its checksum.
        if self._read_line():
            raise self.damaged()

    def damaged(self) -> InputError:
        return InputError(
            f"{self.name} is damaged or cut short; nothing was changed.", field="file"
        )

    @contextmanager
    def blamed(self) -> Iterator[None]:
        """Around code that stores its rows: rows that do not fit mean that the file is damaged."""
        try:
            yield
        except InputError:
            raise
        except _BAD_DATA as error:
            raise self.damaged() from error

    def _check_table(self, line: dict[str, Any], known: Mapping[str, Table]) -> None:
        """Dropping a column, or giving a missing one its default, would lose data unseen."""
        name, given = line["table"], set(line["columns"])
        if name not in known:
            raise self._unknown(f"the table {name}")
        expected = {field.name for field in tables.columns(known[name])}
        if extra := given - expected:
            raise self._unknown(f"the column {name}.{min(extra)}")
        if missing := expected - given:
            raise InputError(
                f"{self.name} lacks the column {name}.{min(missing)}; nothing was changed.",
                field="file",
            )

    def _unknown(self, what: str) -> InputError:
        return InputError(
            f"{self.name} has {what[:200]}, which this version of Intercoder does not know. "
            "If a newer version wrote it, upgrade to open it. Nothing was changed.",
            field="file",
        )

    def _next_line(self) -> Any:
        line = self._read_line()
        try:
            # Given bytes, it would also take UTF-16, in which the lists were not counted rightly.
            return json.loads(line.decode())
        except (ValueError, RecursionError) as error:
            raise self.damaged() from error

    def _read_line(self) -> bytearray:
        line, what = bytearray(), f"A line of {self.name}"
        try:
            while not line.endswith(b"\n") and (piece := self._lines.readline(limits.MEGABYTE)):
                line += piece
                limits.check_size(what, len(line), line_limits.MAX_BYTES)
        except (gzip.BadGzipFile, EOFError, zlib.error) as error:
            raise self.damaged() from error
        line_limits.check(what, line)
        return line


_WRONG_KIND = {
    "archive": "is the backup of a whole installation: use restore",
    "backup": "is the archive of one project: use load",
}


def insert(table: Table, given: dict[str, list[Any]]) -> None:
    fields = tables.columns(table)
    names = [str(field.column) for field in fields]
    values = [_for_database(field, given[field.name]) for field in fields]
    sql.insert_many(table, names, list(zip(*values, strict=True)))


def _for_database(field: "Field[Any, Any]", cells: list[Any]) -> list[Any]:
    """Raises TypeError for a cell of the wrong type, which SQLite would store."""
    kind = field.get_internal_type()
    if convert := _CONVERTERS.get(kind):
        return [None if cell is None else convert(cell) for cell in cells]
    if not set(map(type, cells)) <= {_PLAIN_TYPES.get(kind, int), type(None)}:
        raise TypeError(field.name)
    return cells


_PLAIN_TYPES = {"CharField": str, "SlugField": str, "TextField": str, "BooleanField": bool}
_CONVERTERS: dict[str, Callable[[Any], Any]] = {
    "FloatField": float,
    "JSONField": json.dumps,
    "BinaryField": base64.b64decode,
    "DateField": lambda cell: date.fromisoformat(cell).isoformat(),
    "DateTimeField": lambda c: connection.ops.adapt_datetimefield_value(datetime.fromisoformat(c)),
}
