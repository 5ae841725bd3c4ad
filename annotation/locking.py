"""One lock per project orders every change to its items, answers, gold, team and codebook.

A save holds it for about a millisecond. With it, SQLite and PostgreSQL behave alike, and no two
transactions can deadlock or overfill an item.
"""

from collections.abc import Iterator
from contextlib import contextmanager

from django.db import connection, transaction
from django.db.models import Model

from annotation import sql
from annotation.models import Member, Project

# The columns that a save reads and that may have changed while it waited for the lock.
_PROJECT_COLUMNS = (
    "per_item",
    "blind_share",
    "blind_coders",
    "principal_id",
    "version",
    "model_influenced",
    "blind_chance",
    "lone_annotator",
    "active_annotators",
    "item_count",
    "last_item_id",
)
_MEMBER_COLUMNS = ("status", "quota", "annotates", "answered", "cursor")


@contextmanager
def locked(project: Project, member: Member | None = None) -> Iterator[None]:
    """A transaction that holds the project's lock, with both objects brought up to date."""
    with transaction.atomic():
        # On SQLite the transaction itself is the lock.
        _refresh(
            project, _PROJECT_COLUMNS, "" if connection.vendor == "sqlite" else "FOR NO KEY UPDATE"
        )
        if member:
            _refresh(member, _MEMBER_COLUMNS)
        yield


def _refresh(instance: Model, columns: tuple[str, ...], lock: str = "") -> None:
    names = ", ".join(f'"{column}"' for column in columns)
    table = instance._meta.db_table
    values = sql.row(f"SELECT {names} FROM {table} WHERE id = %s {lock}", [instance.pk])
    if values is None:
        raise instance.DoesNotExist  # type: ignore[attr-defined]
    instance.__dict__.update(zip(columns, values, strict=True))
