"""From any file to rows in the plain form."""

from pathlib import Path

from annotation.codebook import Codebook
from annotation.errors import InputError
from annotation.formats import headers, limits, workbooks
from annotation.formats.cells import LabelNames
from annotation.formats.delimited import read_delimited
from annotation.formats.layout import LayoutFinder, Need
from annotation.formats.options import ReadOptions
from annotation.formats.records import from_records, parse_records
from annotation.formats.reshape import reshape
from annotation.formats.rows import Rows
from annotation.formats.source import Source
from annotation.formats.table import Table

JSON_SUFFIXES = (".json", ".jsonl", ".ndjson")


def read_rows(
    file: str | Path | Source,
    options: ReadOptions | None = None,
    codebook: Codebook | None = None,
    *,
    need: Need = "anything",
) -> Rows:
    """Read a path, or a `Source(name, data)`.

    `need` says what the caller is after, and a file without it is refused: "answers" (`annotator`
    and `label` are set), "labels" (`label` is set: gold or answers) or "texts" (`text` is set, and
    no labels are read).
    """
    options = options or ReadOptions()
    return rows_of(read_table(Source.open(file), options), options, codebook, need)


def read_table(source: Source, options: ReadOptions) -> Table:
    limits.check_size(source.name, len(source.data))
    if source.suffix in workbooks.SUFFIXES:
        return workbooks.read_workbook(source, options.sheet)
    notices: list[str] = []
    text = source.text(options.encoding, notices)
    if source.suffix in JSON_SUFFIXES:
        table = from_records(source.name, parse_records(source.name, text))
    else:
        table = read_delimited(source.name, text)
    table.notices[:0] = notices
    return table


def rows_of(table: Table, options: ReadOptions, codebook: Codebook | None, need: Need) -> Rows:
    if not len(table):
        raise InputError(f"{table.name} has a header but no rows.")
    names = LabelNames(codebook)
    rows = reshape(table, LayoutFinder(table, options, names, need).find(), options, names)
    needed = {"answers": ("annotator", "label"), "labels": ("label",), "texts": ("text",)}
    for role in needed.get(need, ()):
        if getattr(rows, role) is None:
            raise InputError(
                f"{table.name} has no {role} column: name one of "
                f"{headers.listing(list(table.columns))} with --{role}"
                + (", or one column per annotator with --wide." if role == "annotator" else "."),
                field=role,
            )
    return rows
