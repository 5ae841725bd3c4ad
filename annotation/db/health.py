"""Whether this installation can store an answer, for `/health/` and `intercoder health`."""

import secrets
import shutil
from contextlib import suppress
from datetime import UTC, datetime, timedelta
from pathlib import Path

from django.conf import settings
from django.db import Error, connection, transaction

from annotation import clock
from annotation.models import Job

MIN_FREE_BYTES = 20_000_000
FAILURE_COUNTS_FOR = timedelta(seconds=30)
# More than fits in what is left of a database page.
_TRIAL_BYTES = 8_192


def problem() -> str | None:
    """A sentence on what keeps answers from being stored, if anything does."""
    try:
        _try_writing()
    except Error:
        return "The database cannot be reached or written to."
    if connection.vendor == "sqlite":
        folder = Path(connection.settings_dict["NAME"]).parent
        if shutil.disk_usage(folder).free < MIN_FREE_BYTES:
            return f"The data folder's disk has less than {MIN_FREE_BYTES // 10**6} MB free."
    with suppress(FileNotFoundError):
        failed_at = datetime.fromtimestamp(_failure_mark().stat().st_mtime, UTC)
        if clock.is_recent(failed_at, FAILURE_COUNTS_FOR):
            return f"The database refused a save in the last {FAILURE_COUNTS_FOR.seconds} seconds."
    return None


def note_failed_save() -> None:
    """An empty file needs no space, and the installation's other processes see it."""
    with suppress(OSError):
        settings.HOME.mkdir(mode=0o700, parents=True, exist_ok=True)
        _failure_mark().touch()


def _failure_mark() -> Path:
    return settings.HOME / "save-failed"


def _try_writing() -> None:
    """A full database still answers questions, so only a commit can tell."""
    with transaction.atomic():
        Job.objects.create(name=secrets.token_hex(), error=secrets.token_hex(_TRIAL_BYTES)).delete()
