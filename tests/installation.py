"""Intercoder as users run it: real processes on a data folder of their own."""

import re
import subprocess
import sys
import time

import psutil
import pytest

from tests.databases import copy_migrated_sqlite, own_environment

# Seconds to wait for anything. It is spent only where a test fails, and CI may be very busy.
PATIENCE = 120


class Installation:
    def __init__(self, home, **variables):
        self.home = home
        self.env = own_environment(home) | variables
        self.processes = []

    def migrated(self):
        """Give it the database that its first command would make."""
        copy_migrated_sqlite(self.home / "intercoder.sqlite3")
        return self

    def run(self, *arguments, check=True):
        command = [sys.executable, "-m", "intercoder", *map(str, arguments)]
        result = subprocess.run(command, env=self.env, capture_output=True, text=True, timeout=300)
        assert not check or result.returncode == 0, result.stderr
        return result

    def start(self, *arguments, module="intercoder", **options):
        command = [sys.executable, "-m", module, *map(str, arguments)]
        self.processes.append(subprocess.Popen(command, env=self.env, text=True, **options))
        return self.processes[-1]

    def serve(self, command="serve", port=0):
        """Start a server. Sets `server`, `url`, and `links` to those that it printed."""
        self.server = self.start(command, "--port", port, stdout=subprocess.PIPE)
        self.links = []
        for line in self.server.stdout:
            self.links += re.findall(r"http://\S+", line)
            if "is running" in line:
                self.url = self.links.pop().rstrip("/")
                return self
        raise AssertionError(f"{command} ended with status {self.server.wait()}")

    def stop(self):
        for process in self.processes:
            process.terminate()
        for process in self.processes:
            try:
                process.communicate(timeout=15)
            except subprocess.TimeoutExpired:
                process.kill()
                process.wait()
        self.processes.clear()


@pytest.fixture
def new_installation(tmp_path):
    """One that has no data folder yet."""
    made = Installation(tmp_path / "home")
    yield made
    made.stop()


@pytest.fixture
def installation(new_installation):
    return new_installation.migrated()


def eventually(check, *, seconds=PATIENCE, pause=0.1):
    """Wait for `check` to give something true, and give that."""
    deadline = time.monotonic() + seconds
    while not (result := check()):
        assert time.monotonic() < deadline, f"Still {result!r} after {seconds} s"
        time.sleep(pause)
    return result


def has_ended(process):
    """Nobody may ever collect an orphan in a container, so a zombie counts."""
    try:
        return process.status() == psutil.STATUS_ZOMBIE
    except psutil.NoSuchProcess:
        return True
