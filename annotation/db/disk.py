"""Looking after SQLite's files: bulk work leaves room for saves, and deleted text does not stay.

A PostgreSQL server looks after its own.
"""

import shutil
import sqlite3
from collections.abc import Iterator
from contextlib import contextmanager

from django.conf import settings
from django.db import DatabaseError, connection, transaction

from annotation.db import sql
from annotation.errors import InputError
from annotation.jobs.due import want
from annotation.models import Job

# Enough for SQLite's log, for taking the work back, and for the saves that come meanwhile.
AMPLE_BYTES = 500_000_000
# Saves wait while the file is rewritten, which takes a second or two at this size.
MAX_REWRITTEN_BYTES = 100_000_000
_WAIT_FOR_READERS_MS = 50


@contextmanager
def leaving_room() -> Iterator[None]:
    """Stop bulk writing with an `InputError` while the disk still has room to take it back.

    On a disk that is really full, SQLite can neither delete rows nor store an answer.
    """
    if connection.vendor != "sqlite":
        yield
        return
    size, pages, unused = map(sql.pragma, ("page_size", "page_count", "freelist_count"))
    room = shutil.disk_usage(settings.HOME).free // size + unused
    allowed = max(room // 3, room - AMPLE_BYTES // size)
    try:
        with sql.pragmas(max_page_count=pages - unused + allowed):
            yield
    except DatabaseError as error:
        if not _comes_of_full_disk(error):
            raise
        raise InputError(
            "The server's disk is too full for this, so nothing was stored: free some space on "
            "the disk that holds Intercoder's data folder, and try again."
        ) from error


def _comes_of_full_disk(error: BaseException | None) -> bool:
    """Cleaning up after that error can raise others."""
    while error and getattr(error, "sqlite_errorcode", None) != sqlite3.SQLITE_FULL:
        error = error.__context__
    return error is not None


def empty_log_soon() -> None:
    """Call after a deletion. SQLite overwrites deleted rows, but its log still has their pages."""
    if connection.vendor == "sqlite":
        with transaction.atomic():
            want(None, "empty_log")


def empty_log_job(job: Job) -> None:
    """Remove the last traces of deleted rows, or try again later if a long export is reading."""
    if connection.vendor != "sqlite" or connection.in_atomic_block:
        return
    if _empty_log():
        _rewrite_if_small()
        if _empty_log():
            return
    empty_log_soon()


def _empty_log() -> bool:
    """Saves wait while the second step waits for readers, so it soon gives up."""
    sql.rows("PRAGMA wal_checkpoint(PASSIVE)")
    with sql.pragmas(busy_timeout=_WAIT_FOR_READERS_MS):
        return not sql.pragma("wal_checkpoint(TRUNCATE)")


def _rewrite_if_small() -> None:
    """A row that SQLite once moved between pages can leave pieces that no deletion overwrites."""
    used = (sql.pragma("page_count") - sql.pragma("freelist_count")) * sql.pragma("page_size")
    # The new file is written twice: to a temporary file, and to the log.
    if used <= min(MAX_REWRITTEN_BYTES, shutil.disk_usage(settings.HOME).free // 3):
        sql.execute("VACUUM")
