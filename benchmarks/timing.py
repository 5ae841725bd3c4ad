"""What the timing scripts share: an installation of their own, and a stopwatch."""

import gc
import os
import tempfile
import time
from collections.abc import Iterator
from contextlib import ExitStack, contextmanager
from dataclasses import dataclass
from pathlib import Path
from typing import Any

import django
from django.db import connection

from intercoder.__main__ import COLLECT_EVERY


@contextmanager
def installation(home: Path | None = None) -> Iterator[Path]:
    """Start Django on this data folder, or on one that is then thrown away."""
    with tempfile.TemporaryDirectory() as scratch:
        os.environ["INTERCODER_HOME"] = str(home or scratch)
        os.environ["DJANGO_SETTINGS_MODULE"] = "intercoder.settings"
        gc.set_threshold(COLLECT_EVERY)
        django.setup()
        from annotation.db.installation import prepare

        prepare()
        yield home or Path(scratch)


@dataclass(order=True)
class Cost:
    """Times are in seconds."""

    wall: float = 0
    # This process's, and that of a PostgreSQL on this machine.
    cpu: float = 0
    queries: int = 0
    longest_transaction: float = 0


@contextmanager
def stopwatch() -> Iterator[Cost]:
    cost, began = Cost(), [0.0]
    connection.ensure_connection()
    set_autocommit = connection.set_autocommit

    def count(execute: Any, *query: Any) -> Any:
        cost.queries += 1
        return execute(*query)

    def note_transaction(autocommit: bool, **options: Any) -> None:
        set_autocommit(autocommit, **options)
        if autocommit:
            held = time.perf_counter() - began[0]
            cost.longest_transaction = max(cost.longest_transaction, held)
        began[0] = time.perf_counter()

    with ExitStack() as stack:
        stack.enter_context(connection.execute_wrapper(count))
        connection.set_autocommit = note_transaction  # type: ignore[method-assign, assignment]
        stack.callback(delattr, connection, "set_autocommit")
        wall, cpu, server = time.perf_counter(), time.process_time(), _server_cpu()
        yield cost
        cost.wall, cost.cpu = time.perf_counter() - wall, time.process_time() - cpu
        # Work that closes the connection takes the server's count with it.
        cost.cpu += max(_server_cpu() - server, 0)


def _server_cpu() -> float:
    if connection.vendor == "postgresql" and connection.connection:
        server = Path(f"/proc/{connection.connection.info.backend_pid}")
        if server.exists() and (server / "comm").read_text() == "postgres\n":
            return int((server / "schedstat").read_text().split()[0]) / 1e9
    return 0
