"""Backing up an installation, and restoring it on either kind of database."""

import sys
from collections.abc import Iterator
from contextlib import ExitStack
from pathlib import Path
from typing import IO

from django.db import connection, transaction

from annotation.db import installation, sql
from annotation.errors import InputError
from annotation.models import Project, User
from classifier.thorough.fallback import fall_back_everywhere
from transfer.archive import counters, dump, tables, upgrades
from transfer.files import write_whole
from transfer.snapshot import snapshot

_TABLE_PREFIXES = tuple(
    f"{app}_" for app in (*tables.OWN_APPS, "account", "socialaccount", "auth", "django")
)


def back_up(path: Path) -> None:
    if path.is_file() and path.stat().st_size:
        if not dump.is_dump_at(path):
            raise InputError(f"{path} is there already, and is no backup: choose another name.")
        # INTERCODER_HOME or DATABASE_URL was probably left unset.
        if not _has_data():
            raise InputError(f"This installation is empty, so {path} is not replaced.")
    # It holds everyone's work, and the hashes of their passwords.
    write_whole(path, _pieces(), mode=0o600)


def _pieces() -> Iterator[bytes]:
    with snapshot():
        everything = tables.backed_up()
        querysets = [table._base_manager.all() for table in everything]
        # Marks such as a project's `last_item_id` rely on ids never being given twice.
        last_ids = {
            tables.label(table): counters.last_id(table)
            for table in filter(counters.has_counter, everything)
        }
        yield from dump.write("backup", querysets, last_ids=last_ids)


def restore(file: IO[bytes], *, name: str, replace: bool = False) -> None:
    """Replace the installation's data by the backup's, brought up to this version.

    It is one transaction, so a failure leaves the old data as it was.
    """
    reader = dump.Reader(file, name=name, kind="backup")
    with installation.only_server(), ExitStack() as set_aside:
        if installation.is_damaged():
            if not replace:
                raise InputError(
                    "This installation's database is damaged: give --replace to set it aside and "
                    "build a new one from the backup."
                )
            set_aside.enter_context(installation.damaged_database_set_aside())
        elif _has_data():
            if not replace:
                raise InputError(
                    "This installation has accounts or projects already: "
                    "give --replace to overwrite them all."
                )
            if connection.vendor == "sqlite":
                copy = installation.keep_copy("before-restore")
                print(f"A copy of the old database is in {copy}", file=sys.stderr)
        with connection.constraint_checks_disabled(), transaction.atomic():
            _drop_tables()
            upgrades.rebuild(reader)
    for project in fall_back_everywhere():
        lost = "a thorough model, which no backup holds: train it again. The quick model serves."
        print(f'The project "{project.slug}" used {lost}', file=sys.stderr)


def _has_data() -> bool:
    present = connection.introspection.table_names()
    return any(
        table in present and sql.row(f"SELECT 1 FROM {table} LIMIT 1")
        for table in (User._meta.db_table, Project._meta.db_table)
    )


def _drop_tables() -> None:
    cascade = "CASCADE" if connection.vendor == "postgresql" else ""
    for table in connection.introspection.table_names():
        if table.startswith(_TABLE_PREFIXES):
            sql.execute(f"DROP TABLE {connection.ops.quote_name(table)} {cascade}")
