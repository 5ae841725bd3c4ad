"""What every exported table shares: its shape, the item's columns, and people's names."""

from collections.abc import Callable, Iterable, Sequence
from functools import lru_cache
from hashlib import blake2b
from typing import Any, NamedTuple

import orjson
from django.db import connection

from annotation import label_sets
from annotation.db import sql
from annotation.formats import own
from annotation.formats.headers import simple
from annotation.formats.records import cell
from annotation.models import Project

Row = Sequence[Any]
ITEM_COLUMNS = ("item", "text", "document", "target", "date")
# Selects those of an item `i`, and then its metadata as JSON text.
ITEM_SQL = (
    'i."key", i.text, (SELECT d.name FROM annotation_document d WHERE d.id = i.document_id), '
    "i.target, CAST(i.date AS TEXT), CAST(i.metadata AS TEXT)"
)


class Sheet(NamedTuple):
    """Cells are text, numbers or None. The rows can be read once."""

    columns: Sequence[str]
    rows: Iterable[Row]


class Metadata:
    """Items' metadata, as the columns that follow an export's own."""

    def __init__(self, names: Iterable[str], own_columns: Sequence[str]) -> None:
        self.names = sorted(names)
        taken = set(map(simple, own_columns))
        self.columns = [*own_columns, *(own.metadata_header(name, taken) for name in self.names)]

    @classmethod
    def of(cls, project: Project, own_columns: Sequence[str]) -> "Metadata":
        keys = "json_each" if connection.vendor == "sqlite" else "jsonb_each"
        found = sql.rows(
            f'SELECT DISTINCT m."key" FROM annotation_item i, {keys}(i.metadata) m '
            "WHERE i.project_id = %s AND i.id <= %s AND i.metadata IS NOT NULL",
            [project.pk, project.last_item_id],
        )
        return cls((name for (name,) in found), own_columns)

    def cells(self, stored: str | dict[str, Any] | None) -> list[str]:
        values = orjson.loads(stored) if isinstance(stored, str) else stored or {}
        return [cell(values.get(name)) for name in self.names]


def label_writer(project: Project) -> Callable[[str | None], str]:
    """Turns a label set's key into its cell."""

    @lru_cache(maxsize=10_000)
    def write(key: str | None) -> str:
        return (
            "" if key is None else project.codebook.question().format(label_sets.read(project, key))
        )

    return write


def member_names(project: Project, *, pseudonyms: bool) -> dict[int, str]:
    names = project.members.values_list("id", "name")
    return {id: pseudonym(project, name) if pseudonyms else name for id, name in names}


def pseudonym(project: Project, name: str) -> str:
    """The same in every export of one project, and unrelated between projects."""
    digest = blake2b(name.encode(), digest_size=4, key=project.seed.to_bytes(8), person=b"name")
    return f"person-{digest.hexdigest()}"
