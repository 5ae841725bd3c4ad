"""SQLite with one lock, across threads and processes, around every transaction.

SQLite's own wait for a busy database sleeps in growing steps, so under load an unlucky request
waits for over a second. Waiting on a lock wakes it as soon as the writer before it is done.
"""

import threading
from collections import defaultdict
from contextlib import ExitStack
from pathlib import Path
from typing import Any

from django.db.backends.sqlite3 import base
from filelock import FileLock

from intercoder import home

_thread_locks: dict[str, threading.Lock] = defaultdict(threading.Lock)


class DatabaseWrapper(base.DatabaseWrapper):
    def __init__(self, *args: Any, **kwargs: Any) -> None:
        super().__init__(*args, **kwargs)
        self._held = ExitStack()

    def get_new_connection(self, conn_params: dict[str, Any]) -> Any:
        path = Path(self.settings_dict["NAME"])
        home.create(path.parent)
        self._thread_lock = _thread_locks[str(path)]
        self._process_lock = FileLock(f"{path}.lock", poll_interval=0.002, thread_local=False)
        connection = super().get_new_connection(conn_params)
        # Deleted rows are overwritten. Only some builds of SQLite do that by default.
        connection.execute("PRAGMA secure_delete = ON")
        return connection

    def _start_transaction_under_autocommit(self) -> None:
        with ExitStack() as locks:
            locks.enter_context(self._thread_lock)
            locks.enter_context(self._process_lock)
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
