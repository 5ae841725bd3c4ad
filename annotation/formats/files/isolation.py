"""Read a file in a process of its own, so that no file can take its caller down.

A few kilobytes of workbook can ask for gigabytes, and a native library that is refused memory
aborts the whole process.
"""

import os
import pickle
import subprocess
import sys
import threading
import time
from collections.abc import Callable
from contextlib import suppress
from typing import Any, TypeVar

from annotation.errors import InputError
from annotation.formats import limits

Result = TypeVar("Result")
_IS_ISOLATED = "INTERCODER_ISOLATED"
# Windows has no limit on a process's address space, and macOS does not enforce it.
_SYSTEM_LIMITS_MEMORY = sys.platform == "linux"
_WATCH_SECONDS = 0.02


def isolated(name: str, size: int, read: Callable[..., Result], *arguments: Any) -> Result:
    """Return `read(*arguments)`, given the memory and time that a file of this size may need."""
    if os.environ.get(_IS_ISOLATED):
        return read(*arguments)
    memory, seconds = limits.reading_memory(size), limits.reading_seconds(size)
    environment = os.environ | {
        _IS_ISOLATED: "1",
        "PYTHONPATH": os.pathsep.join(sys.path),
        # Each of NumPy's threads would reserve memory of its own.
        "OPENBLAS_NUM_THREADS": "1",
    }
    limit = memory if _SYSTEM_LIMITS_MEMORY else None
    command = [sys.executable, "-P", "-c", f"import {__name__} as it; it.answer({limit})"]
    call, pipe = pickle.dumps((read, arguments)), subprocess.PIPE
    with subprocess.Popen(command, stdin=pipe, stdout=pipe, stderr=pipe, env=environment) as reader:
        try:
            if not limit:
                threading.Thread(target=_kill_past, args=(reader, memory), daemon=True).start()
            output, _ = reader.communicate(call, seconds)
        except subprocess.TimeoutExpired:
            raise InputError(f"{name} is over the limit of {seconds:,} seconds to read.") from None
        finally:
            reader.kill()
    if reader.returncode:
        raise InputError(
            f"{name} is damaged, or over the limit of {memory // limits.MEGABYTE:,} MB of memory "
            "to read; in a workbook, look for a stray cell far from the table (Ctrl+End)."
        )
    result = pickle.loads(output)
    if isinstance(result, Exception):
        raise result
    return result


def _kill_past(reader: "subprocess.Popen[bytes]", memory: int) -> None:
    """Watch the reader until it ends, and kill it if it uses more memory than this."""
    import psutil

    with suppress(psutil.Error):
        started = psutil.Process(reader.pid)
        while reader.returncode is None:
            # In a virtual environment on Windows, what was started only launches the real Python.
            family = [started, *started.children()]
            if sum(process.memory_info().rss for process in family) > memory:
                for process in reversed(family):
                    process.kill()
                return
            time.sleep(_WATCH_SECONDS)


def answer(memory: int | None) -> None:
    """The other process: read a call from standard input, and write its result or its error."""
    if memory:
        import resource

        allowed = resource.getrlimit(resource.RLIMIT_AS)[0]
        memory = memory if allowed == resource.RLIM_INFINITY else min(memory, allowed)
        resource.setrlimit(resource.RLIMIT_AS, (memory, memory))
        resource.setrlimit(resource.RLIMIT_CORE, (0, 0))
    output, sys.stdout = sys.stdout.buffer, sys.stderr
    read, arguments = pickle.load(sys.stdin.buffer)
    try:
        result = read(*arguments)
    except MemoryError:
        raise
    except Exception as error:
        result = error
    pickle.dump(result, output)
    output.flush()
