"""Reading much of the database as it stood at one moment, while people go on working."""

from collections.abc import Iterator
from contextlib import contextmanager
from typing import Any

from django.db import connection, transaction

from annotation.db import sql

_ROWS_AT_ONCE = 1_000


@contextmanager
def snapshot() -> Iterator[None]:
    """Every query inside sees the same data, and none keeps a writer waiting. Only read in it."""
    if connection.in_atomic_block:
        yield
    elif connection.vendor == "sqlite":
        # Django's own transactions take the write lock.
        sql.execute("BEGIN DEFERRED")
        try:
            yield
        finally:
            sql.execute("ROLLBACK")
    else:
        with transaction.atomic():
            sql.execute("SET TRANSACTION ISOLATION LEVEL REPEATABLE READ, READ ONLY")
            yield


def in_pieces(
    statement: str, parameters: sql.Parameters, *, size: int = _ROWS_AT_ONCE
) -> Iterator[list[tuple[Any, ...]]]:
    with connection.chunked_cursor() as cursor:
        cursor.execute(statement, parameters)
        while rows := cursor.fetchmany(size):
            yield rows


def stream(statement: str, parameters: sql.Parameters = ()) -> Iterator[tuple[Any, ...]]:
    """A query's rows, fetched a few at a time."""
    for rows in in_pieces(statement, parameters):
        yield from rows
