"""SQLite with one lock, across threads and processes, around every transaction.

SQLite's own wait for a busy database sleeps in growing steps, so under load an unlucky request
waits for over a second. Waiting on a lock wakes it as soon as the writer before it is done.
"""

import os
import threading
from contextlib import ExitStack
from functools import cache, lru_cache
from pathlib import Path
from typing import Any

from django.db.backends.sqlite3 import base
from filelock import lock_descriptor, unlock_descriptor

from intercoder import home

# Longer statements are those of bulk work, which seldom repeat.
_MAX_REMEMBERED = 4_000


class _Cursor(base.SQLiteCursorWrapper):
    def convert_query(self, query: str, *, param_names: Any = None) -> str:
        if param_names is None and len(query) < _MAX_REMEMBERED:
            return _with_question_marks(query)
        return super().convert_query(query, param_names=param_names)


@lru_cache(maxsize=512)
def _with_question_marks(query: str) -> str:
    """Rewrite a statement's placeholders once: that takes as long as running a short one."""
    return base.FORMAT_QMARK_REGEX.sub("?", query).replace("%%", "%")


@cache
def _locks(database: Path) -> tuple["threading.Lock", int]:
    """Return the lock among this process's threads, and the file that is locked among processes.

    The file stays open, since opening it for each transaction would slow every save.
    """
    return threading.Lock(), os.open(f"{database}.lock", os.O_RDWR | os.O_CREAT, 0o600)


class DatabaseWrapper(base.DatabaseWrapper):
    def __init__(self, *args: Any, **kwargs: Any) -> None:
        super().__init__(*args, **kwargs)
        self._held = ExitStack()

    def get_new_connection(self, conn_params: dict[str, Any]) -> Any:
        path = Path(self.settings_dict["NAME"])
        home.create(path.parent)
        self._thread_lock, self._lock_file = _locks(path)
        connection = super().get_new_connection(conn_params)
        # Deleted rows are overwritten. Only some builds of SQLite do that by default.
        connection.execute("PRAGMA secure_delete = ON")
        return connection

    def create_cursor(self, name: Any = None) -> Any:
        return self.connection.cursor(factory=_Cursor)

    def _start_transaction_under_autocommit(self) -> None:
        with ExitStack() as locks:
            locks.enter_context(self._thread_lock)
            lock_descriptor(self._lock_file, poll_interval=0.002)
            locks.callback(unlock_descriptor, self._lock_file)
            super()._start_transaction_under_autocommit()  # type: ignore[misc]
            self._held = locks.pop_all()

    def _commit(self) -> None:
        # A commit that fails is followed by a rollback, which lets go.
        super()._commit()  # type: ignore[misc]
        self._held.close()

    def _rollback(self) -> None:
        with self._held:
            super()._rollback()  # type: ignore[misc]

    def _close(self) -> None:
        with self._held:
            super()._close()  # type: ignore[misc]
