"""Bringing a dump that an earlier version wrote up to date, through the real migrations."""

import tempfile
from collections.abc import Iterator
from contextlib import closing, contextmanager

from django.db import DEFAULT_DB_ALIAS, connection, connections, transaction
from django.db.migrations.loader import MigrationLoader
from django.db.utils import ConnectionHandler

from annotation.db import installation, sql
from annotation.db.replay import apply_migrations
from annotation.models import Project
from transfer.archive import archive_writer, counters, dump, tables

# With no path, SQLite uses a file of its own, which goes when it is closed or the process dies.
_SCRATCH = {"ENGINE": "django.db.backends.sqlite3", "NAME": "file:"}


def rebuild(reader: dump.Reader) -> None:
    """Make the tables as the dump's version had them, fill them, and migrate from there.

    The database has none of Intercoder's tables yet. The caller holds a transaction, and has
    turned off SQLite's checks of foreign keys.
    """
    is_current = _is_current(reader)
    # The libraries' tables hold nothing of a dump, so they are today's either way.
    libraries = [key for key in _last_migrations() if key[0] not in tables.OWN_APPS]
    models = installation.create_tables(None if is_current else [*reader.migrations, *libraries])
    with reader.blamed():
        _fill(reader, {tables.label(table): table for table in tables.backed_up(models)})
        if not is_current:
            apply_migrations()


@contextmanager
def up_to_date(reader: dump.Reader) -> Iterator[dump.Reader]:
    """The archive as this version would have written it.

    An older one is rebuilt in a scratch database and packed again. Jobs that a migration asks for
    stay behind there, like all of an archive's jobs.
    """
    if _is_current(reader):
        yield reader
        return
    with tempfile.TemporaryFile() as file:
        with _scratch_database(), connection.constraint_checks_disabled(), transaction.atomic():
            rebuild(reader)
            file.writelines(archive_writer.pack(Project.objects.get()))
        file.seek(0)
        yield dump.Reader(file, name=reader.name, kind="archive")


@contextmanager
def _scratch_database() -> Iterator[None]:
    """Stand in for this thread's database, so that no migration can reach the real one."""
    real = connections[DEFAULT_DB_ALIAS]
    scratch = ConnectionHandler({DEFAULT_DB_ALIAS: dict(_SCRATCH)})[DEFAULT_DB_ALIAS]
    with closing(scratch):
        connections[DEFAULT_DB_ALIAS] = scratch
        try:
            yield
        finally:
            connections[DEFAULT_DB_ALIAS] = real


def _is_current(reader: dump.Reader) -> bool:
    return all(key in reader.migrations for key in _last_migrations() if key[0] in tables.OWN_APPS)


def _last_migrations() -> list[tuple[str, str]]:
    return MigrationLoader(None).graph.leaf_nodes()


def _fill(reader: dump.Reader, known: dict[str, tables.Table]) -> None:
    for name, columns in reader.batches(known):
        dump.insert(known[name], columns)
    for name, last in dict(reader.header.get("last_ids", {})).items():
        counters.set_last_id(known[name], int(last))
    # An archive leaves tables behind, such as the accounts to which its members refer.
    for table in known.values():
        for field in tables.columns(table):
            following = tables.target(field)
            if following and field.null and tables.label(following) not in reader.tables_read:
                table._base_manager.update(**{field.name: None})
    connection.check_constraints()
    if connection.vendor == "postgresql":
        # It alters no table whose checks of foreign keys still wait for the commit.
        sql.execute("SET CONSTRAINTS ALL IMMEDIATE")
        # Without statistics, the first queries on the new tables would be planned blind.
        sql.execute("ANALYZE")
