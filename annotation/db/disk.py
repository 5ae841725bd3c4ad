"""Looking after SQLite's files: bulk work leaves room for saves, and deleted text does not stay.

A PostgreSQL server looks after its own.
"""

import shutil
import sqlite3
from collections.abc import Iterator
from contextlib import contextmanager
from datetime import timedelta

from django.conf import settings
from django.db import DatabaseError, connection, transaction
from django.db.models import F, Q
from django.utils import timezone

from annotation import clock
from annotation.db import sql
from annotation.errors import InputError
from annotation.jobs.due import want
from annotation.models import Job

# Enough for SQLite's log, for taking the work back, and for the saves that come meanwhile.
AMPLE_BYTES = 500_000_000
# Saves wait while the file is rewritten, which takes a second or two at this size.
MAX_REWRITTEN_BYTES = 100_000_000
# A larger file waits until nobody has changed anything for this long.
QUIET = timedelta(minutes=5)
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
    if not _can_rewrite():
        return
    if not _empty_log():
        empty_log_soon()
    elif not (_is_small() and _rewrite()):
        _rewrite_later()


def rewrite_job(job: Job) -> None:
    """Rewrite the file. A large one waits while people work, which makes other jobs run."""
    if not _can_rewrite():
        return
    lately = Q(finished_at__range=clock.last(QUIET)) | Q(leased_until__gt=timezone.now())
    must_wait = not _is_small() and Job.objects.filter(lately).exclude(pk=job.pk).exists()
    if must_wait or not _rewrite():
        _rewrite_later()


def finish_deletions(*, only_if_quick: bool = False) -> None:
    """Do here and now what those two jobs have yet to do. If it cannot be done, they stay due."""
    if not _can_rewrite():
        return
    due = Job.objects.filter(kind__in=["empty_log", "rewrite"], wanted__gt=F("done"))
    wanted = dict(due.values_list("id", "wanted"))
    if wanted and (_is_small() or not only_if_quick) and _rewrite():
        with transaction.atomic():
            for id, count in wanted.items():
                due.filter(pk=id, done__lt=count).update(done=count)


def _can_rewrite() -> bool:
    return connection.vendor == "sqlite" and not connection.in_atomic_block


def _rewrite_later() -> None:
    with transaction.atomic():
        want(None, "rewrite")


def _empty_log() -> bool:
    """Saves wait while the second step waits for readers, so it soon gives up."""
    sql.rows("PRAGMA wal_checkpoint(PASSIVE)")
    with sql.pragmas(busy_timeout=_WAIT_FOR_READERS_MS):
        return not sql.pragma("wal_checkpoint(TRUNCATE)")


def _rewrite() -> bool:
    """Write the file anew, and tell whether readers and the disk's free space allowed it.

    A row that SQLite once moved between pages can leave pieces that no deletion overwrites.
    """
    # The new file is written twice: to a temporary file, and to the log.
    if not _empty_log() or _used_bytes() > shutil.disk_usage(settings.HOME).free // 3:
        return False
    try:
        sql.execute("VACUUM")
    except DatabaseError as error:
        # The temporary file may be on another disk.
        if not _comes_of_full_disk(error):
            raise
        return False
    return _empty_log()


def _is_small() -> bool:
    return _used_bytes() <= MAX_REWRITTEN_BYTES


def _used_bytes() -> int:
    return (sql.pragma("page_count") - sql.pragma("freelist_count")) * sql.pragma("page_size")
