"""Read a file in a process of its own, so that no file can take its caller down.

A few kilobytes of workbook can ask for gigabytes, and a native library that is refused memory
aborts the whole process.
"""

import os
import pickle
import subprocess
import sys
from collections.abc import Callable
from typing import Any, TypeVar

from annotation.errors import InputError
from annotation.formats import limits

Result = TypeVar("Result")
_IS_ISOLATED = "INTERCODER_ISOLATED"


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
    try:
        ended = subprocess.run(
            [sys.executable, "-P", "-c", f"import {__name__} as it; it.answer({memory})"],
            input=pickle.dumps((read, arguments)),
            capture_output=True,
            env=environment,
            timeout=seconds,
        )
    except subprocess.TimeoutExpired:
        raise InputError(f"{name} is over the limit of {seconds:,} seconds to read.") from None
    if ended.returncode:
        raise InputError(
            f"{name} is damaged, or over the limit of {memory // limits.MEGABYTE:,} MB of memory "
            "to read; in a workbook, look for a stray cell far from the table (Ctrl+End)."
        )
    result = pickle.loads(ended.stdout)
    if isinstance(result, Exception):
        raise result
    return result


def answer(memory: int) -> None:
    """The other process: read a call from standard input, and write its result or its error."""
    if sys.platform == "linux":  # Windows has no such limit, and macOS does not enforce it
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
