"""Bringing the database up to date before a command uses it."""

import sqlite3
import sys
from collections.abc import Iterator
from contextlib import closing, contextmanager, suppress
from pathlib import Path

from django.apps import apps
from django.apps.registry import Apps
from django.conf import settings
from django.core.management import call_command
from django.db import DatabaseError, connection
from django.db.migrations.executor import MigrationExecutor
from django.utils import timezone
from filelock import FileLock, Timeout

from annotation.db import sql
from annotation.db.locks import exclusive
from annotation.db.replay import apply_migrations
from annotation.errors import InputError


def prepare() -> None:
    """Create or migrate the database, and refuse one that a later version has written."""
    if not _is_behind():
        return
    with exclusive("migrate"):
        if not _is_behind():
            return
        tables = connection.introspection.table_names()
        if not tables:
            create_tables()
            return
        if connection.vendor == "sqlite" and "annotation_project" in tables:
            copy = keep_copy("before-upgrade")
            print(f"Upgrading the database. A copy of the old one is in {copy}", file=sys.stderr)
        migrate()


def migrate() -> None:
    call_command("createcachetable", verbosity=0)
    apply_migrations()


def create_tables(last: list[tuple[str, str]] | None = None) -> Apps:
    """Give an empty database its tables, in a tenth of the time that its migrations take.

    They are today's, or as the migrations up to `last` left them. Returns their models.
    """
    executor = MigrationExecutor(connection)
    graph = executor.loader.graph
    models = executor.loader.project_state(last).apps if last else apps
    applied = {key for end in last for key in graph.forwards_plan(end)} if last else graph.nodes
    executor.recorder.ensure_schema()
    call_command("createcachetable", verbosity=0)
    with connection.schema_editor() as editor:
        for model in models.get_models():
            editor.create_model(model)
        for app, name in applied:
            executor.recorder.record_applied(app, name)
    return models


def keep_copy(occasion: str) -> Path:
    """A consistent copy of the SQLite database, beside it."""
    path = _path_of_copy(occasion)
    connection.ensure_connection()
    with closing(sqlite3.connect(path)) as copy:
        connection.connection.backup(copy)
    return path


def is_damaged() -> bool:
    """Whether SQLite finds its file corrupt. It reads the whole of it."""
    try:
        return connection.vendor == "sqlite" and sql.pragma("quick_check(1)") != "ok"
    except DatabaseError as error:
        if not shows_damage(error):
            raise
        return True


def shows_damage(error: DatabaseError) -> bool:
    # The higher bits only say in which part of the file.
    code = getattr(error.__cause__, "sqlite_errorcode", 0) & 0xFF
    return code in (sqlite3.SQLITE_CORRUPT, sqlite3.SQLITE_NOTADB)


@contextmanager
def damaged_database_set_aside() -> Iterator[None]:
    """Make way for a new SQLite database. If that fails, the damaged one is put back."""
    path, aside = Path(connection.settings_dict["NAME"]), _path_of_copy("damaged")
    _move_database(path, aside)
    try:
        yield
    except BaseException:
        _move_database(aside, path)
        raise
    print(f"The old database was damaged, and is kept in {aside}", file=sys.stderr)


def _move_database(source: Path, target: Path) -> None:
    """Its log goes along, since SQLite would apply that to whatever file it finds beside it."""
    connection.close()
    for suffix in ("", "-wal", "-shm"):
        Path(f"{target}{suffix}").unlink(missing_ok=True)
        with suppress(FileNotFoundError):
            Path(f"{source}{suffix}").rename(f"{target}{suffix}")


def _path_of_copy(occasion: str) -> Path:
    return settings.HOME / f"{occasion}-{timezone.now():%Y%m%d-%H%M%S}.sqlite3"


@contextmanager
def only_server() -> Iterator[None]:
    settings.HOME.mkdir(mode=0o700, parents=True, exist_ok=True)
    try:
        lock = FileLock(settings.HOME / "serve.lock").acquire(blocking=False)
    except Timeout:
        raise InputError(
            f"Intercoder is already serving {settings.HOME}; stop it, or set INTERCODER_HOME to "
            "another folder."
        ) from None
    with lock:
        yield


def is_served() -> bool:
    try:
        with only_server():
            return False
    except InputError:
        return True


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
