"""The one-machine broker: Kombu's in-memory one, whose consumer is woken instead of polling."""

import threading
from typing import Any

from kombu.transport import memory

_messages = threading.Semaphore(0)


class Channel(memory.Channel):
    def _put(self, queue: str, message: Any, **options: Any) -> None:
        super()._put(queue, message, **options)
        _messages.release()


class Transport(memory.Transport):
    Channel = Channel

    def drain_events(self, connection: Any, timeout: float | None = None) -> None:  # type: ignore[override]
        if not _messages.acquire(timeout=timeout):
            raise TimeoutError
        super().drain_events(connection, timeout)
