"""Bringing the database up to date before a command uses it."""

import sqlite3
import sys
from contextlib import closing
from pathlib import Path

from django.conf import settings
from django.core.management import call_command
from django.db import connection
from django.db.migrations.executor import MigrationExecutor
from django.utils import timezone

from annotation.errors import InputError
from annotation.locking import exclusive


def prepare() -> None:
    """Create or migrate the database, and refuse one that a later version has written."""
    if not _is_behind():
        return
    with exclusive("migrate"):
        if not _is_behind():
            return
        if (
            connection.vendor == "sqlite"
            and "annotation_project" in connection.introspection.table_names()
        ):
            copy = settings.HOME / f"before-upgrade-{timezone.now():%Y%m%d-%H%M%S}.sqlite3"
            copy_sqlite(copy)
            print(f"Upgrading the database. A copy of the old one is in {copy}", file=sys.stderr)
        call_command("createcachetable", verbosity=0)
        call_command("migrate", verbosity=0, skip_checks=True)


def copy_sqlite(path: Path) -> None:
    """A consistent copy of the SQLite database, while others write to it."""
    connection.ensure_connection()
    with closing(sqlite3.connect(path)) as copy:
        connection.connection.backup(copy)


def _is_behind() -> bool:
    executor = MigrationExecutor(connection)
    loader = executor.loader
    for app, name in loader.applied_migrations:
        if app in loader.migrated_apps and (app, name) not in loader.disk_migrations:
            raise InputError(
                f"This data was written by a newer version of Intercoder ({app}.{name}); "
                "upgrade Intercoder to open it."
            )
    return bool(executor.migration_plan(loader.graph.leaf_nodes()))
