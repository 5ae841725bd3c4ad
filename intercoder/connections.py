"""A waitress server that always has room for a new connection, however few files it may open."""

import ctypes
import platform
import socket
import sys
import threading
import time
from contextlib import suppress
from typing import Any

from waitress.channel import HTTPChannel
from waitress.server import TcpWSGIServer
from waitress.task import ThreadedTaskDispatcher

MAX_CONNECTIONS = 1_000
# For the database, its locks, the worker and Python itself.
RESERVED_FILES = 64
# A connection younger than this may not have sent its request yet.
LEAST_IDLE_SECONDS = 1
MAX_BYTES_PER_SEND = 2**16
_M_ARENA_MAX = -8


class _Channel(HTTPChannel):
    def __init__(self, *arguments: Any, **options: Any) -> None:
        """Send downloads in small pieces. By default each thread would hold on to megabytes."""
        super().__init__(*arguments, **options)
        self.sendbuf_len = MAX_BYTES_PER_SEND


class _LatestFirst:
    """A condition that wakes the thread which began to wait last.

    That thread's database connection still has its pages and statements at hand. SQLite drops the
    pages of all others at every commit.
    """

    def __init__(self, lock: "threading.Lock") -> None:
        self._lock, self._waiting = lock, list[threading.Condition]()

    def wait(self) -> None:
        self._waiting.append(own := threading.Condition(self._lock))
        own.wait()

    def notify(self) -> None:
        if self._waiting:
            self._waiting.pop().notify()

    def notify_all(self) -> None:
        while self._waiting:
            self.notify()


class Server(TcpWSGIServer):
    channel_class = _Channel

    def __init__(self, application: Any, listener: socket.socket, **options: Any) -> None:
        _share_freed_memory()
        address = (listener.family, listener.type, listener.proto, listener.getsockname())
        threads = ThreadedTaskDispatcher()
        threads.queue_cv = _LatestFirst(threads.lock)
        super().__init__(
            application,
            dispatcher=threads,
            map={},
            _sock=listener,
            sockinfo=address,
            bind_socket=False,
            connection_limit=_make_room(),
            asyncore_use_poll=True,
            **options,
        )
        threads.set_thread_count(self.adj.threads)

    def readable(self) -> bool:
        """At the limit, close the connections that browsers have only left open for later."""
        has_room = super().readable()
        if not has_room:
            for channel in self.active_channels.values():
                in_use = channel.request or channel.requests or channel.total_outbufs_len
                if not in_use and abs(time.time() - channel.last_activity) > LEAST_IDLE_SECONDS:
                    channel.will_close = True
        return has_room


def _share_freed_memory() -> None:
    """Have all threads use one heap. With glibc, each would keep as much as it ever needed."""
    if platform.libc_ver()[0] == "glibc":
        ctypes.CDLL(None).mallopt(_M_ARENA_MAX, 1)


def _make_room() -> int:
    """Raise the limit on open files, which is 256 on macOS, and tell how many connections fit."""
    if sys.platform == "win32":
        # There Python cannot wait on more than 512 sockets.
        return 500
    import resource

    # Each may also have a file open, for an upload or a download.
    needed = 2 * MAX_CONNECTIONS + RESERVED_FILES
    limits = resource.getrlimit(resource.RLIMIT_NOFILE)
    allowed, most = (needed if n == resource.RLIM_INFINITY else min(n, needed) for n in limits)
    if allowed < most:
        with suppress(ValueError, OSError):
            resource.setrlimit(resource.RLIMIT_NOFILE, (most, limits[1]))
            allowed = most
    return (allowed - RESERVED_FILES) // 2
