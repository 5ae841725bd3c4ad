"""Child processes that end with their parent, so that a killed server leaves nothing running."""

import os
import subprocess
import sys
import threading

from django.conf import settings

from annotation.jobs.wanting import new_work


def start_worker(*arguments: str, stdout: int | None = None) -> "subprocess.Popen[bytes]":
    # It must run this very code, whatever the working folder holds.
    paths = [str(settings.PACKAGE.parent), os.environ.get("PYTHONPATH", "")]
    return subprocess.Popen(
        [sys.executable, "-P", "-m", "intercoder", "worker", *arguments],
        env=os.environ | {"PYTHONPATH": os.pathsep.join(filter(None, paths))},
        stdin=subprocess.PIPE,
        stdout=stdout,
        # Keeps Ctrl+C from it.
        start_new_session=True,
    )


def follow_parent() -> None:
    """The parent writes to standard input when there is new work, and its death closes it."""

    def watch() -> None:
        while os.read(sys.stdin.fileno(), 1024):
            new_work.set()
        os._exit(1)

    threading.Thread(target=watch, daemon=True).start()
