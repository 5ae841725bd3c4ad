"""From any file to rows in the plain form."""

import csv
import unicodedata
import zipfile
import zlib
from collections.abc import Iterator, Sequence
from contextlib import suppress
from dataclasses import replace
from pathlib import Path, PurePosixPath

from annotation.codebook import Question
from annotation.errors import ChoiceError, InputError
from annotation.formats import headers, limits, tools
from annotation.formats.cells import LabelNames
from annotation.formats.files import documents, statistics, workbooks
from annotation.formats.files.delimited import read_delimited
from annotation.formats.files.table import Table, from_grid
from annotation.formats.layouts.annotator_tables import join_annotators, with_annotator
from annotation.formats.layouts.draft import Draft, Need
from annotation.formats.options import ReadOptions
from annotation.formats.records import parse_records
from annotation.formats.rows import Rows
from annotation.formats.source import Source, unpacked_size
from annotation.formats.variables import Variable, only_variable, variables_of

_JSON_SUFFIXES = (".json", ".jsonl", ".ndjson")
_IN_A_ZIP = (
    ".csv",
    ".tsv",
    ".tab",
    *_JSON_SUFFIXES,
    *workbooks.SUFFIXES,
    *statistics.SUFFIXES,
    *documents.SUFFIXES,
)
SUFFIXES = (*_IN_A_ZIP, ".zip")
_NAMES_ARE_UTF8 = 0x800
_SAVE_AS = {".doc": "docx", ".odt": "docx", ".rtf": "docx", ".pages": "docx", ".html": "txt"}
_SAVE_AS |= {".numbers": "xlsx", ".rds": "CSV", ".parquet": "CSV"}


File = str | Path | Source


def read_rows(
    file: File,
    options: ReadOptions | None = None,
    codebook: Question | None = None,
    *,
    need: Need = "anything",
) -> Rows:
    """Read a path, or a `Source(name, data)`. The files of a zip are read as one.

    `need` says what the caller is after, and a file without it is refused: "answers" (`annotator`
    and `label` are set), "labels" (`label` is set: gold or answers) or "texts" (`text` is set, and
    no labels are read). Of several variables, it asks which.
    """
    return only_variable(read_variables([file], options, codebook, need=need)).rows()


def read_variables(
    files: Sequence[File | Table],
    options: ReadOptions | None = None,
    codebook: Question | None = None,
    *,
    need: Need = "anything",
) -> dict[str, Variable]:
    """Each variable in the files, by name. Files with labels and no annotator are one each."""
    options, notices = options or ReadOptions(), list[str]()
    if need == "texts":
        options = replace(options, texts_only=True)
    wholes = [file if isinstance(file, Table) else Source.open(file) for file in files]
    parts: list[Table | Rows] = []
    for whole in wholes:
        for part in [whole] if isinstance(whole, Table) else unpack(whole, notices):
            if isinstance(part, Table):
                parts.append(part)
            elif is_document(part, options, need if part is whole else "anything"):
                parts.append(documents.read_document(part, options))
            else:
                parts += read_tables(part, options, codebook)
    name = ", ".join(whole.name for whole in wholes[:3]) + ", …" * (len(wholes) > 3)
    parts = with_annotators(name, parts, options, codebook)
    return variables_of(name, parts, options, codebook, need, notices)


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


def read_tables(source: Source, options: ReadOptions, codebook: Question | None) -> list[Table]:
    """A file's one table, unless its sheets are said to be a variable each."""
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
    if source.suffix in statistics.SUFFIXES:
        return [_named_as_in(codebook, statistics.read_statistics(source))]
    if source.suffix in workbooks.SUFFIXES or source.data.startswith(workbooks.SIGNATURES):
        return _tables_of_workbook(source, options, codebook)
    notices: list[str] = []
    text = source.text(options.encoding, notices)
    if source.suffix in _JSON_SUFFIXES or (not source.suffix and text.startswith(("{", "["))):
        table = tools.from_json(source.name, parse_records(source.name, text), options, codebook)
    else:
        table = read_delimited(source.name, text, no_header=options.no_header)
        table = tools.from_table(table, options, codebook)
    table.notices[:0] = notices
    return [table]


def _named_as_in(codebook: Question | None, table: Table) -> Table:
    """A codebook may know the value labels of SPSS and Stata, or only their codes."""
    if codebook is None:
        return table
    known = [h for h, names in table.value_labels.items() if any(map(codebook.has, names.values()))]
    return table.with_value_labels(known)


def _tables_of_workbook(
    source: Source, options: ReadOptions, codebook: Question | None
) -> list[Table]:
    notices: list[str] = []
    sheets = workbooks.sheets_of_tables(source, options.sheet, notices)

    def table_of(name: str, grid: list[list[str]]) -> Table:
        table = from_grid(name, grid, no_header=options.no_header)
        return tools.from_table(table, options, codebook)

    if len(sheets) < 2:
        tables = [table_of(source.name, next(iter(sheets.values()), []))]
    else:
        tables = []
        for name, grid in sheets.items():
            with suppress(InputError):  # it says why if it is chosen
                tables.append(replace(table_of(name, grid), is_sheet=True))
        if options.layout != "file-per-variable":
            tables = [_sheet_per_annotator(source.name, list(sheets), tables, options, codebook)]
    for table in tables[:1]:
        table.notices += notices
    return tables


def _sheet_per_annotator(
    name: str,
    sheets: list[str],
    tables: list[Table],
    options: ReadOptions,
    codebook: Question | None,
) -> Table:
    joined, others = join_annotators(name, _drafts(tables, options, codebook))
    if joined is None:
        raise ChoiceError(
            f"{name} has the sheets {headers.listing(sheets)}: choose one with --sheet.",
            field="sheet",
            choices=sheets,
        )
    if passed := [table.name for table in others]:
        joined.notices.append(f"Passed over: {headers.listing(passed)}; --sheet reads one.")
    return joined


def with_annotators(
    name: str, parts: list[Table | Rows], options: ReadOptions, codebook: Question | None
) -> list[Table | Rows]:
    """The files of one reading, with those that are one annotator's each made into one table."""
    tables = [part for part in parts if isinstance(part, Table)]
    others: list[Table | Rows] = [part for part in parts if not isinstance(part, Table)]
    if options.annotator_name and len(tables) > 1:
        raise InputError(
            "--annotator-name is for a single table; several are named after their files.",
            field="annotator_name",
        )
    if options.annotator_name and tables:
        return [*others, with_annotator(tables[0], options.annotator_name)]
    if len(tables) < 2 or options.layout == "file-per-variable":
        return parts
    joined, tables = join_annotators(name, _drafts(tables, options, codebook))
    return [*others, *tables, joined] if joined else parts


def _drafts(tables: list[Table], options: ReadOptions, codebook: Question | None) -> list[Draft]:
    names = LabelNames(codebook, options.map)
    return [Draft(table, options, names, "anything") for table in tables if len(table)]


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
                part = Source(
                    _name_in(archive, name), packed.read(archive.getinfo(name).file_size + 1)
                )
        except (zipfile.BadZipFile, zlib.error, RuntimeError, EOFError, OSError) as error:
            raise InputError(f"{source.name} is damaged or has a password.") from error
        if part.data.startswith(b"PK\3\4"):  # workbooks and Word files are zips themselves
            unpacked += unpacked_size(part.unzip())
            limits.check_size(f"{source.name}, unpacked,", unpacked, limits.MAX_UNPACKED_BYTES)
        yield part


def _name_in(archive: zipfile.ZipFile, name: str) -> str:
    """A Mac writes names in UTF-8 without saying so, and with each accent apart."""
    if not archive.getinfo(name).flag_bits & _NAMES_ARE_UTF8:
        with suppress(UnicodeError):
            name = name.encode("cp437").decode()
    return unicodedata.normalize("NFC", name)
