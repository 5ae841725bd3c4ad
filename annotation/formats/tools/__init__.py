"""Exports of other annotation tools, each turned into a table with one row per answer."""

from annotation.codebook import Codebook
from annotation.formats.cells import LabelNames
from annotation.formats.options import ReadOptions
from annotation.formats.records import Records, from_records
from annotation.formats.table import Table
from annotation.formats.tools import argilla, doccano, label_studio, potato, prodigy
from annotation.formats.tools.export import Export

_TOOLS = (label_studio, prodigy, argilla, potato, doccano)


def from_json(
    name: str, records: Records, options: ReadOptions, codebook: Codebook | None
) -> Table:
    keys = {key for _, record in records[:1000] for key in record}
    return _convert(name, keys, records, options, codebook) or from_records(name, records)


def from_table(table: Table, options: ReadOptions, codebook: Codebook | None) -> Table:
    keys = set(table.columns)
    if not any(tool.recognises(keys) for tool in _TOOLS):
        return table
    cells = zip(*(column.cells() for column in table.columns.values()), strict=True)
    rows = (dict(zip(table.columns, row, strict=True)) for row in cells)
    records = list(zip(table.lines.tolist(), rows, strict=True))
    converted = _convert(table.name, keys, records, options, codebook) or table
    converted.notices[:0] = table.notices
    return converted


def _convert(
    name: str, keys: set[str], records: Records, options: ReadOptions, codebook: Codebook | None
) -> Table | None:
    for tool in _TOOLS:
        if tool.recognises(keys):
            export = Export(name, tool.NAME, LabelNames(codebook), options)
            export.read(tool.read, records)
            return export.table()
    return None
