"""Child processes that end with their parent, so that a killed server leaves nothing running.

None reads standard input. On Windows, a thread that waits on that pipe deadlocks the first import
of SciPy (numpy issue 24290).
"""

import os
import socket
import subprocess
import sys
import threading
import time
from collections.abc import Callable
from contextlib import suppress

from django.conf import settings

from annotation.jobs.due import new_work

LOOPBACK = "127.0.0.1"
# So that a stream of saves does not wake the worker for each.
WAKING_GAP_SECONDS = 0.05
BEAT_SECONDS = 0.1
# A job's process writes one of these at every beat, by whether it has used the CPU.
_BUSY, _IDLE = b"\0", b"\1"
_LEAST_CPU_SECONDS = 0.02


def keep_worker_running() -> None:
    """Run the worker of `serve`. This thread tells it of new work, so no request waits for it."""
    while True:
        with (
            suppress(OSError),
            socket.create_server((LOOPBACK, 0)) as listener,
            _start("--of-serve", str(listener.getsockname()[1])) as worker,
        ):
            listener.settimeout(1)
            while worker.poll() is None:
                with suppress(TimeoutError), listener.accept()[0] as line:
                    listener.close()
                    _wake_while_running(worker, line)
        time.sleep(1)


def follow_server(port: int) -> None:
    """In the worker of `serve`: it sends a byte for new work, and its death closes the line."""

    def listen() -> None:
        with suppress(OSError), socket.create_connection((LOOPBACK, port)) as line:
            while line.recv(1024):
                new_work.set()
        os._exit(1)

    threading.Thread(target=listen, daemon=True).start()


def start_job(job_id: int) -> "subprocess.Popen[bytes]":
    return _start("--job", str(job_id), stdout=subprocess.PIPE)


def read_reason(process: "subprocess.Popen[bytes]", on_busy: Callable[[], None]) -> str:
    """Follow a job's process until it ends, and give the reason for a failure that it printed."""
    assert process.stdout
    reason = b""
    while output := os.read(process.stdout.fileno(), 4096):
        if _BUSY in output:
            on_busy()
        reason += output.translate(None, _BUSY + _IDLE)
    return reason.decode(errors="replace").strip()


def beat_for_worker() -> None:
    """In a job's process: keep telling the worker whether it is busy, and end if that has died."""
    output = sys.stdout.fileno()

    def beat() -> None:
        told = 0.0
        with suppress(OSError):
            while True:
                used = time.process_time() - time.thread_time()
                busy = used - told >= _LEAST_CPU_SECONDS
                told = used if busy else told
                os.write(output, _BUSY if busy else _IDLE)
                time.sleep(BEAT_SECONDS)
        os._exit(1)

    threading.Thread(target=beat, daemon=True).start()


def _wake_while_running(worker: "subprocess.Popen[bytes]", line: socket.socket) -> None:
    line.setsockopt(socket.IPPROTO_TCP, socket.TCP_NODELAY, True)
    while worker.poll() is None:
        if new_work.wait(1):
            new_work.clear()
            line.sendall(b"\n")
            time.sleep(WAKING_GAP_SECONDS)


def _start(*arguments: str, stdout: int | None = None) -> "subprocess.Popen[bytes]":
    # It must run this very code, whatever the working folder holds.
    paths = [str(settings.PACKAGE.parent), os.environ.get("PYTHONPATH", "")]
    return subprocess.Popen(
        [sys.executable, "-P", "-m", "intercoder", "worker", *arguments],
        env=os.environ | {"PYTHONPATH": os.pathsep.join(filter(None, paths))},
        stdin=subprocess.DEVNULL,
        stdout=stdout,
        # Keeps Ctrl+C from it.
        start_new_session=True,
    )
