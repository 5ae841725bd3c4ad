"""What every exported table shares: its shape, the item's cells, values, and people's names."""

from collections.abc import Iterable, Sequence
from hashlib import blake2b
from typing import Any, NamedTuple

import orjson
from django.db import connection

from annotation.codebook import Question, Value
from annotation.codebook.values import from_key, to_cell, to_json
from annotation.db import sql
from annotation.formats.files.records import cell
from annotation.models import Project
from transfer.exporting.columns import Columns

Row = Sequence[Any]
# Selects the `ITEM_COLUMNS` of an item `i`, and then its metadata as JSON text.
ITEM_SQL = (
    'i."key", i.text, (SELECT d.name FROM annotation_document d WHERE d.id = i.document_id), '
    "i.target, CAST(i.date AS TEXT), CAST(i.metadata AS TEXT)"
)
# How many distinct answers an export remembers the cells of.
REMEMBERED = 4_096


class Sheet(NamedTuple):
    """A table to write. Its cells are text, numbers or None, and its rows can be read once."""

    columns: Sequence[str]
    rows: Iterable[Row]


class Metadata:
    """Items' metadata, as the columns that follow an export's own."""

    def __init__(self, names: Iterable[str]) -> None:
        self.names = sorted(names)

    @classmethod
    def of(cls, project: Project) -> "Metadata":
        keys = "json_each" if connection.vendor == "sqlite" else "jsonb_each"
        found = sql.rows(
            f'SELECT DISTINCT m."key" FROM annotation_item i, {keys}(i.metadata) m '
            "WHERE i.project_id = %s AND i.id <= %s AND i.metadata IS NOT NULL",
            [project.pk, project.last_item_id],
        )
        return cls(name for (name,) in found)

    def headers_after(self, own_headers: Sequence[str], columns: Columns) -> list[str]:
        """Return all of a table's headers: its own, and then those of the metadata."""
        return [*own_headers, *columns.for_metadata(self.names, own_headers)]

    def cells(self, stored: str | dict[str, Any] | None) -> list[str]:
        values = orjson.loads(stored) if isinstance(stored, str) else stored or {}
        return [cell(values.get(name)) for name in self.names]


def pack_rows(columns: str, source: str) -> str:
    """Return a subquery that gives these columns of several rows as one text, for `unpack_rows`.

    A join would send an item's text once for each question.
    """
    if connection.vendor == "sqlite":
        return f"(SELECT json_group_array(json_array({columns})) FROM {source})"
    return f"(SELECT CAST(json_agg(json_build_array({columns})) AS TEXT) FROM {source})"


def unpack_rows(packed: str | None) -> list[list[Any]]:
    return orjson.loads(packed) if packed else []


def value_cell(question: Question, value: Value) -> str | float:
    """Return a value's cell, in which a number stays a number."""
    return to_json(question, value) if isinstance(value, float) else to_cell(question, value)  # type: ignore[return-value]


def key_cell(question: Question, key: str | None) -> str | float | None:
    """Return the cell for a stored key, and None for no answer."""
    return None if key is None else value_cell(question, from_key(question, key))


def member_names(project: Project, *, pseudonyms: bool) -> dict[int, str]:
    names = project.members.values_list("id", "name")
    return {id: pseudonym(project, name) if pseudonyms else name for id, name in names}


def pseudonym(project: Project, name: str) -> str:
    """Return a stand-in that is the same in every export of a project, and in no other project."""
    digest = blake2b(name.encode(), digest_size=4, key=project.seed.to_bytes(8), person=b"name")
    return f"person-{digest.hexdigest()}"
