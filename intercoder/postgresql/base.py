"""PostgreSQL with prepared statements for saves, and with no query to check a connection."""

import re
import selectors
import time
from functools import lru_cache
from itertools import count
from typing import Any

import psycopg
from django.db.backends.postgresql import base, operations
from django.db.backends.utils import CursorWrapper

# After a longer pause, a firewall may have dropped the connection without a word.
TRUSTED_SECONDS = 60
# A plan made while a table was small would stay until the table is next analysed.
_RUNS_PER_PLANNING = 1_000
_PREPARED = "prepared"


class _PreparedCursor(psycopg.RawCursor[Any]):
    def execute(self, query: Any, params: Any = (), **options: Any) -> Any:
        # Sent as text, a number has no type, like None. Each mix of types would be prepared anew.
        untyped = [str(value) if type(value) is int else value for value in params]
        return super().execute(_numbered(query), untyped, prepare=True)


@lru_cache(maxsize=256)
def _numbered(query: str) -> str:
    """Rewrite a statement's placeholders once. psycopg would do so each time for a long one."""
    numbers = count(1)
    return re.sub("%s", lambda _: f"${next(numbers)}", query)


class _Operations(operations.DatabaseOperations):
    def last_executed_query(self, cursor: Any, sql: str, params: Any) -> str:
        """For the log of queries. psycopg does not keep the text of a prepared one."""
        return super().last_executed_query(cursor, sql, params) or sql


class DatabaseWrapper(base.DatabaseWrapper):
    ops_class = _Operations
    _used_at, _prepared_runs = 0.0, 0

    def get_new_connection(self, conn_params: dict[str, Any]) -> Any:
        connection = super().get_new_connection(conn_params)
        # Django turns prepared statements off. Its own cursors still make none.
        connection.prepare_threshold = 5
        return connection

    def prepared_cursor(self) -> CursorWrapper:
        """Return a cursor whose statements are planned once. That takes longer than a run."""
        return self._cursor(_PREPARED)  # type: ignore[attr-defined]

    def create_cursor(self, name: Any = None) -> Any:
        self._used_at = time.monotonic()
        if name != _PREPARED:
            return super().create_cursor(name)
        self._prepared_runs += 1
        if self._prepared_runs % _RUNS_PER_PLANNING == 0:
            self.connection.execute("DISCARD PLANS")
        return _PreparedCursor(self.connection)

    def is_usable(self) -> bool:
        """A server that ends a connection says so. An idle one has nothing else to read."""
        is_trusted = time.monotonic() - self._used_at < TRUSTED_SECONDS and not self.errors_occurred
        if is_trusted and self.connection and not self.connection.closed:
            with selectors.DefaultSelector() as selector:
                selector.register(self.connection, selectors.EVENT_READ)
                if not selector.select(0):
                    return True
        return super().is_usable()
