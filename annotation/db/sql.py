"""Plain SQL, for the annotator's loop and for bulk work, where the ORM costs more than the query.

Statements must read the same on SQLite and PostgreSQL.
"""

import re
import shutil
import time
from collections.abc import Callable, Iterable, Iterator, Mapping, Sequence
from contextlib import contextmanager
from contextvars import ContextVar
from itertools import islice
from typing import Any, TypeVar

from django.conf import settings
from django.db import DEFAULT_DB_ALIAS, connection, connections
from django.db.backends.base.base import BaseDatabaseWrapper
from django.db.backends.utils import CursorWrapper
from django.db.models import Model
from django.db.models.expressions import RawSQL
from django.utils import timezone

T = TypeVar("T")
Parameters = Sequence[Any]
_ROWS_PER_STATEMENT = 500
# Statements with more parameters than this are bulk work, and seldom come again.
_MOST_PREPARED = 1_000
_ROWS_PER_UPDATE = 12
_BULK_LOG_PAGES = 16_000
_TABLE = re.compile(r"^(?:INSERT INTO|UPDATE) (\w+)")
# By table, a statement and its parameters.
_Writes = dict[str, tuple[str, Parameters]]
_waiting = ContextVar[_Writes | None]("writes that wait", default=None)


def rows(
    statement: str, parameters: Parameters = (), *, prepare: bool = False
) -> list[tuple[Any, ...]]:
    """Run a query. `prepare` is for those of every save, whose plan PostgreSQL then keeps."""
    with _cursor(prepare and len(parameters) <= _MOST_PREPARED) as cursor:
        cursor.execute(statement, parameters)
        return cursor.fetchall()


def row(
    statement: str, parameters: Parameters = (), *, prepare: bool = False
) -> tuple[Any, ...] | None:
    return next(iter(rows(statement, parameters, prepare=prepare)), None)


def execute(statement: str, parameters: Parameters = ()) -> int:
    """Run a statement, and give the number of rows that it changed."""
    with connection.cursor() as cursor:
        cursor.execute(statement, parameters)
        return cursor.rowcount


def write(statement: str, parameters: Parameters) -> None:
    """Run a write of every save. It is prepared, and must read no table but the one it changes."""
    if (waiting := _waiting.get()) is None:
        with _cursor(len(parameters) <= _MOST_PREPARED) as cursor:
            cursor.execute(statement, parameters)
        return
    table = _TABLE.findall(statement)[0]
    if table in waiting:
        _send(waiting)
    waiting[table] = statement, parameters


@contextmanager
def writes_together() -> Iterator[None]:
    """On PostgreSQL, send `write`s that follow each other as one statement, to save round trips."""
    database, waiting = connections[DEFAULT_DB_ALIAS], _Writes()
    if database.vendor != "postgresql":
        yield
        return

    def send_them_first(execute: Callable[..., Any], *statement: Any) -> Any:
        _send(waiting)
        return execute(*statement)

    before = _waiting.set(waiting)
    try:
        with database.execute_wrapper(send_them_first):
            yield
    finally:
        _waiting.reset(before)
    _send(waiting)


def _send(waiting: _Writes) -> None:
    if waiting:
        parts = (f"{table}_write AS ({one})" for table, (one, _) in waiting.items())
        statement = f"WITH {', '.join(parts)} SELECT 1"
        parameters = [value for _, values in waiting.values() for value in values]
        waiting.clear()
        rows(statement, parameters, prepare=True)


def _cursor(prepare: bool) -> CursorWrapper:
    database = connections[DEFAULT_DB_ALIAS]
    if prepare and database.vendor == "postgresql":
        return database.prepared_cursor()  # type: ignore[attr-defined]
    return database.cursor()


def execute_many(statement: str, parameters: Sequence[Parameters]) -> None:
    with connection.cursor() as cursor:
        cursor.executemany(statement, parameters)


def insert_many(model: type[Model], columns: Sequence[str], values: Sequence[Parameters]) -> None:
    """Insert rows of values that are ready for the database: JSON as text, times from `now`."""
    target = f"{model._meta.db_table} ({', '.join(map(connection.ops.quote_name, columns))})"
    if connection.vendor == "postgresql":
        with (
            connection.cursor() as cursor,
            connection.wrap_database_errors,
            cursor.copy(f"COPY {target} FROM STDIN") as copy,
        ):
            for one_row in values:
                copy.write_row(one_row)
    else:
        execute_many(f"INSERT INTO {target} VALUES ({marks(columns)})", values)


def insert_rows(
    target: str, values: Sequence[Parameters], on_conflict: str = "", *, prepare: bool = False
) -> None:
    """Insert rows into "table (columns)", a few hundred to a statement.

    With `prepare`, each statement is a `write`.
    """
    for start in range(0, len(values), _ROWS_PER_STATEMENT):
        part = values[start : start + _ROWS_PER_STATEMENT]
        (write if prepare else execute)(
            f"INSERT INTO {target} VALUES {', '.join([f'({marks(part[0])})'] * len(part))} "
            f"{on_conflict}",
            [value for one_row in part for value in one_row],
        )


def update_rows(table: str, columns: Mapping[str, str], values: Sequence[Parameters]) -> None:
    """Set each column to its expression, which takes one value. A row's id follows its values.

    A few rows are changed with one statement.
    """
    if len(values) > _ROWS_PER_UPDATE:
        changes = ", ".join(f"{name} = {new}" for name, new in columns.items())
        execute_many(f"UPDATE {table} SET {changes} WHERE id = %s", values)
    elif values:
        changes = ", ".join(
            # The column itself tells PostgreSQL the type of the values.
            f"{name} = CASE id {f'WHEN %s THEN {new} ' * len(values)}ELSE {name} END"
            for name, new in columns.items()
        )
        cases = [
            part for at in range(len(columns)) for one in values for part in (one[-1], one[at])
        ]
        write(
            f"UPDATE {table} SET {changes} WHERE id IN ({marks(values)})",
            [*cases, *(one[-1] for one in values)],
        )


def marks(values: Sequence[Any]) -> str:
    return ", ".join(["%s"] * len(values))


def listed(values: Sequence[Any]) -> RawSQL:
    """For `__in`. Given a list, the ORM takes longer to check each value than the query takes."""
    return RawSQL(marks(values), values)


def tune_connection(connection: BaseDatabaseWrapper, **_: Any) -> None:
    """On large tables PostgreSQL would compile a page's query for longer than it takes to run.

    It would also plan some prepared statements again at every run.
    """
    if connection.vendor == "postgresql":
        connection.connection.execute("SET jit = off; SET plan_cache_mode = force_generic_plan")


def refresh_statistics() -> None:
    """After many rows changed. PostgreSQL would plan by the old ones until autovacuum came."""
    if connection.vendor == "postgresql":
        names = ("item", "document", "assignment", "answer", "gold", "revision")
        tables = (f"annotation_{name}" for name in names)
        execute(f"ANALYZE (SKIP_LOCKED) {', '.join(tables)}")


@contextmanager
def in_bulk() -> Iterator[None]:
    """Around many batches of items. Each touches pages all over SQLite's indexes.

    Commits inside do not wait for the disk. The first one afterwards does, for them all.
    """
    if connection.vendor != "sqlite" or connection.in_atomic_block:
        yield
        return
    # SQLite's log must not fill a disk that has little room left.
    spare = shutil.disk_usage(settings.HOME).free // pragma("page_size") // 8
    log_pages = max(1, min(spare, _BULK_LOG_PAGES))
    with pragmas(cache_size=-64_000, wal_autocheckpoint=log_pages, synchronous="NORMAL"):
        yield


def pragma(name: str) -> Any:
    return rows(f"PRAGMA {name}")[0][0]


@contextmanager
def pragmas(**values: int | str) -> Iterator[None]:
    """Change settings of this connection to SQLite for a while."""
    usual = {name: pragma(name) for name in values}
    for name, value in values.items():
        rows(f"PRAGMA {name} = {value}")
    try:
        yield
    finally:
        for name, value in usual.items():
            rows(f"PRAGMA {name} = {value}")


def now() -> Any:
    return connection.ops.adapt_datetimefield_value(timezone.now())


def batches(values: Iterable[T], size: int = 5_000) -> Iterator[list[T]]:
    """Cut bulk work into short transactions, and let waiting saves in between them."""
    remaining = iter(values)
    while batch := list(islice(remaining, size)):
        yield batch
        if len(batch) == size:
            time.sleep(0.005)
