"""One lock per project orders every change to its items, answers, gold, team and codebook.

A save holds it for about a millisecond. With it, SQLite and PostgreSQL behave alike, and no two
transactions can deadlock or overfill an item.
"""

import zlib
from collections.abc import Iterator
from contextlib import ExitStack, contextmanager

from django.conf import settings
from django.db import connection, transaction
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
        columns = [f'p."{name}"' for name in _PROJECT_COLUMNS]
        if member:
            columns += [f'm."{name}"' for name in _MEMBER_COLUMNS]
            source = f", annotation_member m WHERE m.id = %s AND p.id = %s {lock_rows('p, m')}"
        else:
            source = f" WHERE p.id = %s {lock_rows('p')}"
        found = sql.row(
            f"SELECT {', '.join(columns)} FROM annotation_project p{source}",
            [member.pk, project.pk] if member else [project.pk],
        )
        if found is None:
            is_there = member and Project.objects.filter(pk=project.pk).exists()
            raise Member.DoesNotExist if is_there else Project.DoesNotExist
        project.__dict__.update(zip(_PROJECT_COLUMNS, found, strict=False))
        if member:
            member.__dict__.update(
                zip(_MEMBER_COLUMNS, found[len(_PROJECT_COLUMNS) :], strict=True)
            )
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


def lock_rows(tables: str) -> str:
    """Return the end of a query that locks its rows of these tables, with the project's first.

    Only locked rows are read anew after a wait. On SQLite the transaction itself is the lock.
    """
    return "" if connection.vendor == "sqlite" else f"FOR NO KEY UPDATE OF {tables}"
