"""The process that keeps models in memory, for calls that wait for their labels.

A web process starts it at the first such call, and it ends with that process or when idle. So the
web process never holds a model, and annotators' requests never wait for one. This module is also
what the new process imports first, so it needs nothing of Django until that is set up.
"""

import multiprocessing
import os
import signal
import threading
from collections.abc import Sequence
from contextlib import suppress
from multiprocessing.connection import Connection
from multiprocessing.process import BaseProcess
from typing import Any

from annotation.errors import InputError

IDLE_SECONDS = 3_600
# Loading a model of 100,000 examples takes a minute on a slow machine.
REPLY_SECONDS = 300
# A web process has eight threads. Calls may take up so many, and the next waits only briefly.
WAITING_CALLS, GRACE_SECONDS = 4, 0.25


class UnavailableError(Exception):
    """The same call may succeed later."""


class ModelProcess:
    def __init__(self) -> None:
        self._places = threading.BoundedSemaphore(WAITING_CALLS)
        self._turn = threading.Lock()
        self._running: tuple[BaseProcess, Connection] | None = None

    def label(
        self, version_ids: Sequence[int], texts: Sequence[dict[str, str]], *, is_alone: bool
    ) -> dict[str, Any]:
        """Return what `text_labels.label_texts` gives."""
        if not self._places.acquire(timeout=GRACE_SECONDS):
            raise UnavailableError("The model is busy with other calls: try again in a moment.")
        try:
            with self._turn:
                reply = self._ask((version_ids, texts, is_alone))
        finally:
            self._places.release()
        if isinstance(reply, InputError):
            raise reply
        return reply

    def _ask(self, request: tuple[Any, ...]) -> Any:
        # One that was running may have ended since, and then a new one takes over.
        for _ in range(2 if self._running else 1):
            with suppress(EOFError, OSError):
                _, line = self._running = self._running or _start()
                line.send(request)
                if line.poll(REPLY_SECONDS):
                    return line.recv()
            self.stop()
        raise UnavailableError("The model gave no answer; the server's log may say why.")

    def stop(self) -> None:
        if self._running:
            (process, line), self._running = self._running, None
            line.close()
            process.kill()
            process.join()


def _start() -> tuple[BaseProcess, Connection]:
    context = multiprocessing.get_context("spawn")
    ours, theirs = context.Pipe()
    with theirs:
        process = context.Process(target=_serve, args=[theirs], daemon=True)
        process.start()
    return process, ours


def _serve(line: Connection) -> None:
    signal.signal(signal.SIGINT, signal.SIG_IGN)
    if hasattr(os, "nice"):
        # After annotators' requests, and before the workers.
        os.nice(2)
    import django

    django.setup()
    from django.db import close_old_connections
    from threadpoolctl import threadpool_limits

    from classifier.production.text_labels import LoadedModels, answer_call

    # On a busy machine, threads that wait for each other cost a small product more than they save.
    threadpool_limits(1)
    loaded = LoadedModels()
    with suppress(EOFError, ConnectionError):
        while line.poll(IDLE_SECONDS):
            request = line.recv()
            close_old_connections()
            line.send(answer_call(loaded, *request))


PROCESS = ModelProcess()
