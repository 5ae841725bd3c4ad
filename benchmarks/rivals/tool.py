"""What the benchmark asks of each tool, and the running of its server."""

import os
import subprocess
import sys
import time
from abc import ABC, abstractmethod
from collections.abc import Callable
from contextlib import suppress
from pathlib import Path

import psutil
from playwright.sync_api import Page

from annotation.codebook.spec import builtin
from benchmarks.rivals.client import Client, RequestError
from tests.services import free_port

LABELS = [label.name for label in builtin("values").labels]
ANSWER = ["Power", "Wealth"]
IDLE_SECONDS = 5
PASSWORD = "benchmark-password"
# For each item, the labels that each of two simulated annotators gave it.
Answers = list[tuple[list[str], list[str]]]


class Tool(ABC):
    name: str
    first_page: str
    # The keys that choose two labels, the key that submits, and where the text is shown.
    choose_keys = ("1", "3")
    submit_key: str
    text_selector: str
    variables: dict[str, str] = {}

    def __init__(self, folder: Path, environments: Path) -> None:
        self.folder, self.environments = folder, environments
        folder.mkdir(parents=True)
        self.port = free_port()
        self.server: subprocess.Popen[bytes] | None = None

    @abstractmethod
    def command(self) -> list[str]:
        """What starts the server."""

    @abstractmethod
    def set_up(self, texts: list[str], answers: Answers) -> float:
        """Start with one project of these texts, two answers wanted for each, and the first of
        them answered. Gives the seconds that loading took."""

    @abstractmethod
    def annotator(self, name: str) -> Callable[[], None]:
        """Sign someone up, and give a function that saves an answer and gets the next item."""

    @abstractmethod
    def open_screen(self, page: Page) -> None:
        """Show the annotation screen to a new annotator."""

    @abstractmethod
    def export(self) -> None:
        """Export all answers, in the tool's quickest format."""

    def fresh_agreement(self) -> float | None:
        """The seconds that it takes to get figures that include the latest answer."""
        return None

    def rest(self) -> None:
        """Wait until it has nothing left to do."""
        time.sleep(IDLE_SECONDS)

    def installed(self, requirement: str) -> Path:
        """The programs of the tool's own virtual environment, which is made the first time."""
        environment = self.environments / self.name.lower().replace(" ", "-")
        if not (environment / "ready").exists():
            subprocess.run([sys.executable, "-m", "venv", environment], check=True)
            subprocess.run([environment / "bin/pip", "install", "-q", requirement], check=True)
            (environment / "ready").touch()
        return environment / "bin"

    def run(self, *command: str | Path) -> subprocess.CompletedProcess[str]:
        env = os.environ | self.variables
        return subprocess.run(
            command, cwd=self.folder, env=env, check=True, capture_output=True, text=True
        )

    def start(self) -> float:
        """Gives the seconds until the first page is served."""
        command, started = self.command(), time.perf_counter()
        with (self.folder / "server.log").open("ab") as log:
            self.server = subprocess.Popen(
                command, cwd=self.folder, env=os.environ | self.variables, stdout=log, stderr=log
            )
        while self.server.poll() is None:
            with suppress(OSError, RequestError):
                Client(self.port).get(self.first_page)
                return time.perf_counter() - started
            time.sleep(0.02)
        raise RuntimeError((self.folder / "server.log").read_text()[-2000:])

    def processes(self) -> list[psutil.Process]:
        assert self.server
        server = psutil.Process(self.server.pid)
        return [server, *server.children(recursive=True)]

    def stop(self) -> None:
        if self.server:
            processes = self.processes()
            for process in processes:
                with suppress(psutil.NoSuchProcess):
                    process.kill()
            self.server.wait()
            self.server = None


def timed(work: Callable[[], object]) -> float:
    started = time.perf_counter()
    work()
    return time.perf_counter() - started
