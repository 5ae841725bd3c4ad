"""From any file to rows in the plain form."""

import csv
import unicodedata
import zipfile
import zlib
from collections.abc import Iterator, Sequence
from contextlib import suppress
from dataclasses import replace
from pathlib import Path, PurePosixPath

from annotation.codebook import Codebook, Question
from annotation.errors import ChoiceError, InputError
from annotation.formats import headers, limits, tools
from annotation.formats.files import documents, statistics, workbooks
from annotation.formats.files.delimited import read_delimited
from annotation.formats.files.records import parse_records
from annotation.formats.files.source import Source, unpacked_size
from annotation.formats.files.table import Table, from_grid
from annotation.formats.layouts.annotator_tables import drafts_of, join_annotators, with_annotators
from annotation.formats.layouts.draft import Need
from annotation.formats.layouts.model_rows import with_models_marked
from annotation.formats.options import ReadOptions
from annotation.formats.passages.columns import passage_roles
from annotation.formats.plain.rows import Rows
from annotation.formats.questions import QuestionReader
from annotation.formats.refi.project_variables import are_projects, read_project_variables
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
SUFFIXES = (*_IN_A_ZIP, ".zip", ".qdpx")
_NAMES_ARE_UTF8 = 0x800
_SAVE_AS = {".doc": "docx", ".odt": "docx", ".rtf": "docx", ".pages": "docx", ".html": "txt"}
_SAVE_AS |= {".numbers": "xlsx", ".rds": "CSV", ".parquet": "CSV"}


File = str | Path | Source


def read_rows(
    file: File,
    options: ReadOptions | None = None,
    question: Question | None = None,
    *,
    need: Need = "anything",
) -> Rows:
    """Read a path, or a `Source(name, data)`. The files of a zip are read as one.

    `need` says what the caller is after, and a file without it is refused: "answers" (`annotator`
    and `label` are set), "labels" (`label` is set: gold or answers) or "texts" (`text` is set, and
    no labels are read). Of several variables, it asks which.
    """
    return only_variable(read_variables([file], options, question, need=need)).rows()


def read_variables(
    files: Sequence[File | Table],
    options: ReadOptions | None = None,
    codebook: Codebook | Question | None = None,
    *,
    need: Need = "anything",
    models: bool = False,
) -> dict[str, Variable]:
    """Return each variable in the files, by name. With a codebook, those are its questions.

    Files with labels and no annotator are one annotator each. With `models`, the rows of models
    are read as answers too, and `model_rows.model_and_run` tells their names from people's.
    """
    options, notices = options or ReadOptions(), list[str]()
    if need == "texts":
        options = replace(options, texts_only=True)
    question, several = ways_to_read(codebook, options, need)
    wholes = [file if isinstance(file, Table) else Source.open(file) for file in files]
    if are_projects(wholes):
        return read_project_variables(wholes, options, codebook, need)  # type: ignore[arg-type]
    tables: list[Table] = []
    others: list[Table | Rows] = []
    for whole in wholes:
        for part in [whole] if isinstance(whole, Table) else unpack(whole, notices):
            if isinstance(part, Table):
                tables.append(part)
            elif is_document(part, options, need if part is whole else "anything"):
                others.append(documents.read_document(part, options))
            else:
                tables += read_tables(part, options, question, all_sheets=bool(several))
    name = ", ".join(whole.name for whole in wholes[:3]) + ", …" * (len(wholes) > 3)
    if models:
        tables = with_models_marked(tables, options)
    if several:
        return several.all_variables(name, tables, notices)
    others += with_annotators(name, tables, options, question)
    return variables_of(name, others, options, question, need, notices)


def ways_to_read(
    codebook: Codebook | Question | None, options: ReadOptions, need: Need = "anything"
) -> tuple[Question | None, QuestionReader | None]:
    """Return the one question that files answer, or else a reader for several."""
    if not isinstance(codebook, Codebook):
        return codebook, None
    if codebook.is_plain:
        return codebook.question(), None
    return None, QuestionReader(codebook, options, need)


def is_document(source: Source, options: ReadOptions, need: Need = "anything") -> bool:
    """Whether it is prose. A .txt whose header names a known column is a table."""
    if source.suffix != ".txt":
        return source.suffix in documents.SUFFIXES
    if need in ("answers", "labels") or options.text or options.label or options.wide:
        return False
    top = next(source.pieces(options.encoding))[:10_000].splitlines()[:5]
    for separator, least in (("\t", 1), (",", 2), (";", 2)):
        for row in csv.reader(top, delimiter=separator):
            if len(row) > 1 and sum(map(headers.is_known, row)) >= max(least, len(row) // 3):
                return False
    return True


def read_tables(
    source: Source, options: ReadOptions, question: Question | None, *, all_sheets: bool = False
) -> list[Table]:
    """Return a file's one table, or each of its sheets if they may be a variable each."""
    limits.check_size(source.name, source.size)
    if source.suffix == ".intercoder":
        raise InputError(
            f"{source.name} holds a whole project or installation: give it by itself to load or "
            'restore, or choose "Load an archive" in the account menu.'
        )
    if source.suffix == ".qdc":
        raise InputError(f"{source.name} is a codebook: give it as one, or open it in the editor.")
    if source.suffix in _SAVE_AS:
        raise InputError(f"{source.name} cannot be read: save it as {_SAVE_AS[source.suffix]}.")
    if source.head.startswith(b"\x1f\x8b"):
        raise InputError(
            f"{source.name} is gzipped: unpack it, or if it is a project's archive, load it alone "
            "as a new project."
        )
    if source.suffix in statistics.SUFFIXES:
        return [statistics.read_statistics(source).with_labels_of(question)]
    if source.suffix in workbooks.SUFFIXES or source.head.startswith(workbooks.SIGNATURES):
        all_sheets |= options.layout == "file-per-variable"
        return _tables_of_workbook(source, options, question, all_sheets)
    if source.suffix in _JSON_SUFFIXES or (
        not source.suffix and next(source.pieces(options.encoding)).startswith(("{", "["))
    ):
        records = parse_records(source.name, source.pieces(options.encoding))
        table = tools.from_json(source.name, records, options, question)
    else:
        table = read_delimited(source, options.encoding, no_header=options.no_header)
        table = tools.from_table(table, options, question)
    table.notices[:0] = source.encoding_notices(options.encoding)
    return [table]


def _tables_of_workbook(
    source: Source, options: ReadOptions, question: Question | None, all_sheets: bool
) -> list[Table]:
    notices: list[str] = []
    sheets = workbooks.sheets_of_tables(source, options.sheet, notices)

    def table_of(name: str, grid: list[list[str]]) -> Table:
        table = from_grid(name, grid, no_header=options.no_header)
        return tools.from_table(table, options, question)

    if len(sheets) < 2:
        tables = [table_of(source.name, next(iter(sheets.values()), []))]
    else:
        tables = []
        for name, grid in sheets.items():
            with suppress(InputError):  # it says why if it is chosen
                tables.append(replace(table_of(name, grid), is_sheet=True))
        # Passages have their texts on a sheet of its own.
        all_sheets |= any(passage_roles(table, options, is_expected=False) for table in tables)
        if not all_sheets or not tables:
            tables = [_sheet_per_annotator(source.name, list(sheets), tables, options, question)]
    for table in tables[:1]:
        table.notices += notices
    return tables


def _sheet_per_annotator(
    name: str,
    sheets: list[str],
    tables: list[Table],
    options: ReadOptions,
    question: Question | None,
) -> Table:
    joined, others = join_annotators(name, drafts_of(tables, options, question))
    if joined is None:
        raise ChoiceError(
            f"{name} has the sheets {headers.listing(sheets)}: choose one with --sheet.",
            field="sheet",
            choices=sheets,
        )
    if passed := [table.name for table in others]:
        joined.notices.append(f"Passed over: {headers.listing(passed)}; --sheet reads one.")
    return joined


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
        if part.head.startswith(b"PK\3\4"):  # workbooks and Word files are zips themselves
            unpacked += unpacked_size(part.unzip())
            limits.check_size(f"{source.name}, unpacked,", unpacked, limits.MAX_UNPACKED_BYTES)
        yield part


def _name_in(archive: zipfile.ZipFile, name: str) -> str:
    """Return a packed file's name, which a Mac writes in UTF-8 without saying so."""
    if not archive.getinfo(name).flag_bits & _NAMES_ARE_UTF8:
        with suppress(UnicodeError):
            name = name.encode("cp437").decode()
    return unicodedata.normalize("NFC", name)
