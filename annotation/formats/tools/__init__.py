"""Exports of other annotation tools, each turned into a table with one row per answer."""

from types import ModuleType

from annotation.codebook import Question
from annotation.formats.files.records import Records, from_records
from annotation.formats.files.table import Table
from annotation.formats.layouts.cells import LabelNames
from annotation.formats.layouts.descriptions import without_descriptions
from annotation.formats.layouts.draft import Draft
from annotation.formats.options import ReadOptions
from annotation.formats.tools import argilla, doccano, label_studio, mturk, potato, prodigy
from annotation.formats.tools.export import Export
from annotation.formats.tools.surveys import from_survey

_TOOLS = (label_studio, prodigy, argilla, potato, doccano, mturk)


def from_json(
    name: str, records: Records, options: ReadOptions, question: Question | None
) -> Table:
    tool = _tool_with({key for _, record in records[:1000] for key in record})
    return _convert(tool, name, records, options, question) if tool else from_records(name, records)


def from_table(table: Table, options: ReadOptions, question: Question | None) -> Table:
    if not (tool := _tool_with(set(table.columns))):
        survey = from_survey(Draft(table, options, LabelNames(question), "anything"))
        return without_descriptions(survey, options.skip_rows)
    cells = zip(*(column.cells() for column in table.columns.values()), strict=True)
    rows = (dict(zip(table.columns, row, strict=True)) for row in cells)
    records = list(zip(table.lines.tolist(), rows, strict=True))
    converted = _convert(tool, table.name, records, options, question)
    converted.notices[:0] = table.notices
    return converted


def _tool_with(keys: set[str]) -> ModuleType | None:
    return next((tool for tool in _TOOLS if tool.recognises(keys)), None)


def _convert(
    tool: ModuleType, name: str, records: Records, options: ReadOptions, question: Question | None
) -> Table:
    export = Export(name, tool.NAME, LabelNames(question), options)
    export.read(tool.read, prodigy.whole_tasks(export, records) if tool is prodigy else records)
    return export.table()
