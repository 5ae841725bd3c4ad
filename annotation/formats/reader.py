"""From any file to rows in the plain form."""

import csv
import zipfile
import zlib
from collections.abc import Iterator
from dataclasses import replace
from pathlib import Path, PurePosixPath

from annotation.codebook import Codebook
from annotation.errors import InputError
from annotation.formats import headers, limits, own, tools
from annotation.formats.cells import LabelNames
from annotation.formats.files import documents, workbooks
from annotation.formats.files.delimited import read_delimited
from annotation.formats.files.table import Table
from annotation.formats.layouts.draft import Draft, Need
from annotation.formats.layouts.reshape import reshape
from annotation.formats.layouts.roles import find_layout
from annotation.formats.options import ReadOptions
from annotation.formats.records import parse_records
from annotation.formats.rows import Rows
from annotation.formats.source import Source, unpacked_size

_JSON_SUFFIXES = (".json", ".jsonl", ".ndjson")
_IN_A_ZIP = (".csv", ".tsv", ".tab", *_JSON_SUFFIXES, *workbooks.SUFFIXES, *documents.SUFFIXES)
SUFFIXES = (*_IN_A_ZIP, ".zip")
_SAVE_AS = {".doc": "docx", ".odt": "docx", ".rtf": "docx", ".pages": "docx", ".html": "txt"}
_SAVE_AS |= {".numbers": "xlsx", ".sav": "CSV", ".dta": "CSV", ".rds": "CSV", ".parquet": "CSV"}


def read_rows(
    file: str | Path | Source,
    options: ReadOptions | None = None,
    codebook: Codebook | None = None,
    *,
    need: Need = "anything",
) -> Rows:
    """Read a path, or a `Source(name, data)`. The files of a zip are read as one.

    `need` says what the caller is after, and a file without it is refused: "answers" (`annotator`
    and `label` are set), "labels" (`label` is set: gold or answers) or "texts" (`text` is set, and
    no labels are read).
    """
    source, options = Source.open(file), options or ReadOptions()
    if need == "texts":
        options = replace(options, texts_only=True)
    if source.suffix != ".zip":
        return _read_file(source, options, codebook, need)
    notices: list[str] = []
    parts = [_read_file(part, options, codebook) for part in unpack(source, notices)]
    rows = Rows.concat(source.name, parts)
    rows.notices += notices
    return _checked(rows, need)


def _read_file(
    source: Source, options: ReadOptions, codebook: Codebook | None, need: Need = "anything"
) -> Rows:
    if is_document(source, options, need):
        return _checked(documents.read_document(source, options), need)
    return rows_of(read_table(source, options, codebook), options, codebook, need)


def is_document(source: Source, options: ReadOptions, need: Need = "anything") -> bool:
    """Excel and SPSS save tables as .txt too: those have a header that names a known column."""
    if source.suffix != ".txt":
        return source.suffix in documents.SUFFIXES
    if need in ("answers", "labels") or options.text or options.label or options.wide:
        return False
    top = source.text(options.encoding)[:10_000].splitlines()[:5]
    for separator, least in (("\t", 1), (",", 2), (";", 2)):
        for row in csv.reader(top, delimiter=separator):
            if len(row) > 1 and sum(map(headers.is_known, row)) >= max(least, len(row) // 3):
                return False
    return True


def read_table(source: Source, options: ReadOptions, codebook: Codebook | None = None) -> Table:
    limits.check_size(source.name, len(source.data))
    if source.suffix == ".intercoder":
        raise InputError(
            f"{source.name} holds a whole project or installation: give it by itself to load or "
            'restore, or choose "Load an archive" in the account menu.'
        )
    if source.suffix in _SAVE_AS:
        raise InputError(f"{source.name} cannot be read: save it as {_SAVE_AS[source.suffix]}.")
    if source.data.startswith(b"\x1f\x8b"):
        raise InputError(
            f"{source.name} is gzipped: unpack it, or if it is a project's archive, load it alone "
            "as a new project."
        )
    if source.suffix in workbooks.SUFFIXES or source.data.startswith(workbooks.SIGNATURES):
        table = workbooks.read_workbook(source, options.sheet, no_header=options.no_header)
        return tools.from_table(table, options, codebook)
    notices: list[str] = []
    text = source.text(options.encoding, notices)
    if source.suffix in _JSON_SUFFIXES or (not source.suffix and text.startswith(("{", "["))):
        table = tools.from_json(source.name, parse_records(source.name, text), options, codebook)
    else:
        table = read_delimited(source.name, text, no_header=options.no_header)
        table = tools.from_table(table, options, codebook)
    table.notices[:0] = notices
    return table


def rows_of(table: Table, options: ReadOptions, codebook: Codebook | None, need: Need) -> Rows:
    table = own.without_remarks(table)
    if not len(table):
        raise InputError(f"{table.name} has a header but no rows.")
    names = LabelNames(codebook)
    rows = reshape(table, find_layout(Draft(table, options, names, need)), options, names)
    if table.tool:
        rows.tool, rows.layout = table.tool, f"an export of {table.tool}"
    return _checked(rows, need)


def _checked(rows: Rows, need: Need) -> Rows:
    needed = {"answers": ("annotator", "label"), "labels": ("label",), "texts": ("text",)}
    for role in needed.get(need, ()):
        if getattr(rows, role) is None:
            columns = headers.listing([*rows.roles, *rows.metadata])
            wide = ", or one column per annotator with --wide" if role == "annotator" else ""
            advice = f": name one of {columns} with --{role}{wide}" if columns else ""
            raise InputError(f"{rows.name} has no {role} column{advice}.", field=role)
    return rows


def unpack(source: Source, notices: list[str]) -> Iterator[Source]:
    """A zip's tables and documents in order of name, or the file itself if it is no zip."""
    if source.suffix != ".zip":
        yield source
        return
    archive = source.unzip()
    names = [
        name
        for name in sorted(archive.namelist())
        if not name.endswith("/")
        if not any(part.startswith((".", "__MACOSX", "~$")) for part in PurePosixPath(name).parts)
    ]
    readable = [name for name in names if name.lower().endswith(_IN_A_ZIP)]
    if not readable:
        raise InputError(f"{source.name} holds no table or document.")
    if others := sorted(set(names) - set(readable)):
        notices.append(
            f"{source.name}: {headers.listing(others, 5)} cannot be read, and is skipped."
        )
    unpacked = unpacked_size(archive)
    for name in readable:
        limits.check_size(name, archive.getinfo(name).file_size)
        try:
            with archive.open(name) as packed:
                part = Source(name, packed.read(archive.getinfo(name).file_size + 1))
        except (zipfile.BadZipFile, zlib.error, RuntimeError, EOFError, OSError) as error:
            raise InputError(f"{source.name} is damaged or has a password.") from error
        if part.data.startswith(b"PK\3\4"):  # workbooks and Word files are zips themselves
            unpacked += unpacked_size(part.unzip())
            limits.check_size(f"{source.name}, unpacked,", unpacked, limits.MAX_UNPACKED_BYTES)
        yield part
