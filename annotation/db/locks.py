"""One lock per project orders every change to its items, answers, gold, team and codebook.

A save holds it for about a millisecond. With it, SQLite and PostgreSQL behave alike, and no two
transactions can deadlock or overfill an item.
"""

import zlib
from collections.abc import Iterator
from contextlib import ExitStack, contextmanager

from django.conf import settings
from django.db import connection, transaction
from django.db.models import Model
from filelock import FileLock, Timeout

from annotation.db import sql
from annotation.errors import ConflictError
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
    "has_training",
    "has_pilot",
    "item_count",
    "last_item_id",
)
_MEMBER_COLUMNS = (
    "status",
    "quota",
    "set_aside",
    "annotates",
    "answered",
    "cursor",
    "training",
    "next_check",
    "next_repeat",
)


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


@contextmanager
def exclusive(name: str, *, refusal: str | None = None) -> Iterator[None]:
    """For long work that only one process may do at a time. A process that dies lets go.

    It waits its turn, or with a `refusal` raises that at once.
    """
    with ExitStack() as held:
        if connection.vendor == "sqlite":
            try:
                held.enter_context(FileLock(settings.HOME / f"{name}.lock", 0 if refusal else -1))
            except Timeout:
                raise ConflictError(refusal or "") from None
        else:
            key = [zlib.crc32(name.encode())]
            function = "pg_try_advisory_lock" if refusal else "pg_advisory_lock"
            if sql.rows(f"SELECT {function}(%s)", key)[0][0] is False:
                raise ConflictError(refusal or "")
            held.callback(sql.rows, "SELECT pg_advisory_unlock(%s)", key)
        yield


def _refresh(instance: Model, columns: tuple[str, ...], lock: str = "") -> None:
    names = ", ".join(f'"{column}"' for column in columns)
    table = instance._meta.db_table
    values = sql.row(f"SELECT {names} FROM {table} WHERE id = %s {lock}", [instance.pk])
    if values is None:
        raise instance.DoesNotExist  # type: ignore[attr-defined]
    instance.__dict__.update(zip(columns, values, strict=True))
