"""JSON and JSON Lines."""

import json
from collections.abc import Callable, Iterator
from contextlib import suppress
from typing import Any

import numpy as np

from annotation.codebook import NONE_APPLIES, SEPARATOR
from annotation.errors import InputError
from annotation.formats import headers, limits
from annotation.formats.files.column import Column
from annotation.formats.files.json_values import read_values
from annotation.formats.files.table import Table, tidy
from annotation.formats.passages.lists import is_passage_list

Record = dict[str, Any]
# Each with its row: the line in JSON Lines, or the place in a JSON list.
Records = list[tuple[int, Record]]
# What these hold belongs to the record itself.
_WRAPPERS = ("metadata", "meta", "data")


def parse_records(name: str, pieces: Iterator[str]) -> Records:
    values = read_values(name, pieces)
    if len(values) == 1:
        values = _unwrap(values[0][1]) or values
    records = [(row, {"text": v} if isinstance(v, str) else v) for row, v in values if v != []]
    for row, record in records:
        if not isinstance(record, dict):
            raise InputError(f'{name}, row {row} must be an object such as {{"text": "…"}}.')
    if not records:
        raise InputError(f"{name} is empty.")
    return records


def _unwrap(value: Any) -> list[tuple[int, Any]]:
    """The rows of a JSON file: a list, or the one list of objects inside a wrapper."""
    if isinstance(value, dict) and (by_column := _by_column(value)):
        value = by_column
    elif isinstance(value, dict) and {"columns", "data"} <= set(value):
        value = _split_by_pandas(value["columns"], value["data"])
    elif isinstance(value, dict) and _is_keyed_by_id(value):
        value = [_with_id(key, record) for key, record in value.items()]
    elif isinstance(value, dict) and not {"text", "annotations", "fields"} & set(value):
        lists = [v for v in value.values() if isinstance(v, list) and v and isinstance(v[0], dict)]
        value = lists[0] if len(lists) == 1 else value
    return list(enumerate(value, start=1)) if isinstance(value, list) else []


def _split_by_pandas(names: Any, rows: Any) -> list[Record] | None:
    with suppress(TypeError, ValueError):
        return [dict(zip(map(cell, names), row, strict=True)) for row in rows]
    return None


def _is_keyed_by_id(value: Record) -> bool:
    """Whether it is like `{"a1": {"text": …}, "a2": {"text": …}}`, and no single record."""
    return not set(value) & {*_WRAPPERS, "fields"} and all(
        isinstance(record, dict) for record in value.values()
    )


def _with_id(key: str, record: Record) -> Record:
    names = list(record)
    has_id = headers.matching("item", names) or headers.matching("annotator", names)
    return record if has_id else {"item": key, **record}


def _by_column(columns: Record) -> list[Record]:
    """A whole table in one object, as pandas and R write it: a list or mapping for each column."""
    cells = [list(c.values()) if isinstance(c, dict) else c for c in columns.values()]
    names = [name for role in ("item", "text") for name in headers.matching(role, list(columns))]
    if names and all(isinstance(c, list) and len(c) == len(cells[0]) for c in cells):
        return [dict(zip(columns, row, strict=True)) for row in zip(*cells, strict=True)]
    return []


def from_records(name: str, records: Records) -> Table:
    """Return the records as a table. They are used up, so that no text is held twice."""
    flat = [_flatten(record) for _, record in records]
    keys = list({key: None for record in flat for key in record})
    limits.check_shape(name, len(flat), len(keys))
    limits.check_padding(name, len(flat) * len(keys), sum(map(len, flat)))
    of_labels = {*headers.matching("label", keys), "independent_label"}
    table = Table(name, {}, np.array([row for row, _ in records], dtype=np.int64))
    records.clear()
    for key in keys:
        write = label_cell if key in of_labels else cell
        column = Column.of(_cells([record.pop(key, None) for record in flat], write))
        for value in (key, *column.values):
            if "\0" in value or not (value.isascii() or _is_unicode(value)):
                row = table.lines[0 if value is key else column.first_row(value)]
                what = "a NUL character" if "\0" in value else "half of a Unicode character"
                raise InputError(f"{name}, row {row} holds {what}: remove it.")
        table.columns[key.strip()] = column.tidied()
    return tidy(table)


def _cells(values: list[Any], write: Callable[[Any], str]) -> Iterator[str]:
    """An item's field comes again for each of its answers, and is written only once."""
    last, text = None, ""
    for value in values:
        if value is not last:
            last, text = value, write(value)
        yield text


def _is_unicode(text: str) -> bool:
    return text.encode(errors="ignore").decode() == text


def _flatten(record: Record) -> Record:
    for key in _WRAPPERS:
        if isinstance(inner := record.get(key), dict):
            record = {**inner, **{k: value for k, value in record.items() if k != key}}
    return record


def cell(value: Any) -> str:
    if isinstance(value, str):
        return value
    if value is None or value != value:
        return ""
    if isinstance(value, float) and value.is_integer() and abs(value) < 1e16:
        return str(int(value))
    return json.dumps(value, ensure_ascii=False, default=str)


def label_cell(value: Any) -> str:
    if isinstance(value, list) and not is_passage_list(value):
        return SEPARATOR.join(map(cell, value)) or NONE_APPLIES
    return cell(value)
