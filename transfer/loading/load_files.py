"""Read all the files of one load, and describe each for the preview."""

from collections.abc import Iterable, Mapping
from dataclasses import dataclass, field, replace
from itertools import zip_longest
from typing import Any

from annotation.codebook import Codebook
from annotation.formats import ReadOptions, Rows, Source, limits, reader
from annotation.formats.files import documents
from annotation.formats.files.table import Table
from annotation.formats.headers import matching
from annotation.formats.layouts.annotator_tables import with_annotators
from annotation.formats.options import COLUMN_LISTS, COLUMN_OPTIONS
from annotation.formats.refi import package
from annotation.formats.refi.project_file import ProjectFile
from annotation.formats.refi.project_rows import describe_project, read_project_rows
from annotation.formats.variables import naming, only_variable, variables_of
from transfer.loading.spool import Spool

PASSAGE_ROLES = ("start", "end", "quote", "note")
PREVIEWED_TABLES = 10
PREVIEWED_COLUMNS = 200
_SAMPLES = 3


def usual_split(codebook: Codebook) -> str:
    """Return what documents are split into by default. A passage cannot leave its item."""
    only_marks = codebook.with_passages and not codebook.with_labels
    return "paragraphs" if only_marks else "sentences"


@dataclass
class Reading:
    """The files of one load, as they were understood.

    `preview` fills as far as reading gets, so that a refused file still shows its columns.
    """

    codebook: Codebook
    options: ReadOptions
    # For each table or document: its rows, once for each question that it answers.
    tables: Spool[list[Rows]] = field(default_factory=Spool)
    preview: list[dict[str, Any]] = field(default_factory=list)
    notices: list[str] = field(default_factory=list)

    def __post_init__(self) -> None:
        self.question, self.several = reader.ways_to_read(self.codebook, self.options)

    def read(
        self, sources: Iterable[Source], edited: Mapping[str, list[str]] | None = None
    ) -> None:
        tables: list[Table] = []
        total, projects = 0, list[dict[str, Any]]()
        for source in (part for whole in sources for part in reader.unpack(whole, self.notices)):
            if source.suffix in package.SUFFIXES:
                total += self._read_project(ProjectFile(source, self.options), projects)
            elif reader.is_document(source, self.options):
                split = self.options.split or usual_split(self.codebook)
                rows = documents.read_document(source, replace(self.options, split=split))
                if edited and source.name in edited:
                    rows = documents.with_sentences(rows, edited[source.name])
                self._add_document(rows)
                total += len(rows)
            else:
                all_sheets = bool(self.several)
                found = reader.read_tables(
                    source, self.options, self.question, all_sheets=all_sheets
                )
                tables += found
                total += sum(map(len, found))
            limits.check_limit("This load", total, limits.MAX_ROWS, "rows")
        self.interpret(tables)
        self.preview += projects[:PREVIEWED_TABLES]

    def _read_project(self, project: ProjectFile, previews: list[dict[str, Any]]) -> int:
        found = read_project_rows(project, self.codebook)
        self.tables.append(found)
        self.notices += found[0].notices
        previews.append(describe_project(project, found[0]))
        return max(map(len, found))

    def interpret(self, tables: list[Table]) -> None:
        name = ", ".join(table.name for table in tables[:3]) + ", …" * (len(tables) > 3)
        if self.several:
            tables = self.several.join_annotators(name, tables)
        else:
            tables = with_annotators(name, tables, self.options, self.question)
        self.preview += map(_describe, tables[:PREVIEWED_TABLES])
        for table, description in zip_longest(tables, self.preview):
            found = self._rows_of(table, _for_table(self.options, table, tables))
            if description and found:
                self._add_roles(description, table, max(found, key=lambda rows: rows.has_passages))
            self._add([one for rows in found for one in (rows, rows.gold) if one is not None])
        questions = (rows.question for table in self.tables for rows in table)
        if self.several and (not self.tables or (self.several.chosen and not any(questions))):
            raise self.several.nothing_in(name or "This load")

    def _rows_of(self, table: Table, options: ReadOptions) -> list[Rows]:
        if not self.several:
            return [only_variable(variables_of(table.name, [table], options, self.question)).rows()]
        found = []
        for name, variable in self.several.variables(table, options).items():
            with naming(name):
                found.append(variable.rows())
        if found:
            return found
        taken = [h for one in self.several.columns(table).values() for h in one.headers]
        if not options.texts_only and (
            taken or table.question or (table.is_sheet and not matching("text", [*table.columns]))
        ):
            self.notices.append(f'Passed over: "{table.name}".')
            return []
        options = replace(options, texts_only=True, question="", label="")
        return [only_variable(variables_of(table.name, [table], options, None)).rows()]

    def _add_document(self, rows: Rows) -> None:
        assert rows.text
        self.tables.append([rows], items=len(rows), characters=sum(map(len, rows.text.values)))
        self.notices += rows.notices

    def _add(self, found: list[Rows]) -> None:
        if found:
            self.tables.append(found)
        for rows in found:
            name = rows.question.name if self.several and rows.question else ""
            self.notices += [
                f"{name}: {notice}"
                if name and any(notice not in r.notices for r in found)
                else notice
                for notice in rows.notices
            ]

    def _add_roles(self, description: dict[str, Any], table: Table, rows: Rows) -> None:
        description.update(layout=rows.layout, holds=rows.kind)
        roles = dict(rows.roles)
        if self.several and rows.question:
            for question, columns in self.several.columns(table).items():
                roles |= dict.fromkeys(columns.headers, f"question {question.name}")
            roles |= {h: role for h, role in rows.roles.items() if role in PASSAGE_ROLES}
            if header := self.several.question_column(table):
                roles[header] = "question"
        for column in description["columns"]:
            column["role"] = roles.get(column["name"], "metadata")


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
    """Return the options less those that name a column of another of the files."""

    def is_for_another(header: str) -> bool:
        return bool(header) and not table.find(header) and any(t.find(header) for t in tables)

    changes: dict[str, Any] = {n: "" for n in COLUMN_OPTIONS if is_for_another(getattr(options, n))}
    for name in COLUMN_LISTS:
        changes[name] = tuple(h for h in getattr(options, name) if not is_for_another(h))
    return replace(options, **changes)
