"""Read all the files of one load, and describe each for the preview."""

from collections.abc import Iterable, Mapping
from dataclasses import dataclass, field, replace
from typing import Any

from annotation.codebook import Question
from annotation.formats import ReadOptions, Rows, Source, limits, reader
from annotation.formats.files import documents
from annotation.formats.files.table import Table
from annotation.formats.options import COLUMN_LISTS, COLUMN_OPTIONS
from annotation.formats.variables import only_variable, variables_of

PREVIEWED_TABLES = 10
PREVIEWED_COLUMNS = 200
_SAMPLES = 3


@dataclass
class Reading:
    """`preview` fills as far as reading gets, so that a refused file still shows its columns."""

    codebook: Question
    options: ReadOptions
    parts: list[Rows] = field(default_factory=list)
    preview: list[dict[str, Any]] = field(default_factory=list)
    notices: list[str] = field(default_factory=list)

    def read(
        self, sources: Iterable[Source], edited: Mapping[str, list[str]] | None = None
    ) -> None:
        files: list[Table | Rows] = []
        total = 0
        for source in (part for whole in sources for part in reader.unpack(whole, self.notices)):
            if reader.is_document(source, self.options):
                rows = documents.read_document(source, self.options)
                if edited and source.name in edited:
                    rows = documents.with_sentences(rows, edited[source.name])
                files.append(rows)
            else:
                files += reader.read_tables(source, self.options, self.codebook)
            total += len(files[-1])
            limits.check_limit("This load", total, limits.MAX_ROWS, "rows")
        self.interpret(files)

    def interpret(self, files: list[Table | Rows]) -> None:
        name = ", ".join(file.name for file in files[:3]) + ", …" * (len(files) > 3)
        files = reader.with_annotators(name, files, self.options, self.codebook)
        tables = [file for file in files if isinstance(file, Table)]
        described = {id(table): _describe(table) for table in tables[:PREVIEWED_TABLES]}
        self.preview += described.values()
        for file in files:
            rows = file
            if isinstance(rows, Table):
                options = _for_table(self.options, rows, tables)
                rows = only_variable(variables_of(rows.name, [rows], options, self.codebook)).rows()
            if description := described.get(id(file)):
                description.update(layout=rows.layout, holds=rows.kind)
                for column in description["columns"]:
                    column["role"] = rows.roles.get(column["name"], "metadata")
            self.parts += [rows, rows.gold] if rows.gold else [rows]
            self.notices += rows.notices


def _describe(table: Table) -> dict[str, Any]:
    columns = [
        {
            "name": header,
            "role": "",
            "samples": [v[:200] for v in column.values[:9] if v][:_SAMPLES],
        }
        for header, column in list(table.columns.items())[:PREVIEWED_COLUMNS]
    ]
    return {"name": table.name, "rows": len(table), "layout": "", "holds": "", "columns": columns}


def _for_table(options: ReadOptions, table: Table, tables: list[Table]) -> ReadOptions:
    """Among several files, an option that names a column is for those that have it."""

    def is_for_another(header: str) -> bool:
        return bool(header) and not table.find(header) and any(t.find(header) for t in tables)

    changes: dict[str, Any] = {n: "" for n in COLUMN_OPTIONS if is_for_another(getattr(options, n))}
    for name in COLUMN_LISTS:
        changes[name] = tuple(h for h in getattr(options, name) if not is_for_another(h))
    return replace(options, **changes)
