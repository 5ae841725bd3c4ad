"""What the benchmark asks of each tool, and the running of its server."""

import os
import subprocess
import sys
import time
from abc import ABC, abstractmethod
from collections import Counter
from collections.abc import Callable, Iterator
from contextlib import suppress
from pathlib import Path

import psutil
from playwright.sync_api import Page

from benchmarks.rivals.client import Client, RequestError
from benchmarks.rivals.tasks import Answer, Task
from tests.services import free_port

IDLE_SECONDS = 2
PASSWORD = "benchmark-password"
# For each item, the labels that each of two simulated annotators gave it.
Answers = list[tuple[list[str], list[str]]]


class Tool(ABC):
    name: str
    first_page: str
    # The address of the annotation screen, its key that submits, and where it shows the text.
    screen: str
    submit_key: str
    text_selector: str
    variables: dict[str, str] = {}

    def __init__(self, task: Task, folder: Path, environments: Path) -> None:
        self.task, self.folder, self.environments = task, folder, environments
        # The texts whose answers it has acknowledged.
        self.answered: list[str] = []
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
    def sign_up(self, name: str) -> Client:
        """Give a new annotator's signed-in session."""

    @abstractmethod
    def steps(self, client: Client) -> Iterator[tuple[str, float]]:
        """Answer one item after another with the requests that its own page sends.

        Gives each text, and the seconds of those requests that save it and fetch the next one
        once the annotator has submitted."""

    @abstractmethod
    def stored(self) -> Iterator[tuple[str, Answer]]:
        """Each answer in its export, with the text."""

    @abstractmethod
    def export(self) -> bytes:
        """Export all answers, in the tool's quickest format."""

    def keys_for(self, answer: Answer) -> list[str]:
        """The keys that choose these labels."""
        return [self.task.keys[name, label] for name, labels in answer.items() for label in labels]

    def mark(self, page: Page, question: str, label: str, select: Callable[[], None]) -> None:
        """Give a label to the words that `select` drags the mouse over."""
        page.keyboard.press(self.task.keys[question, label])
        select()

    def count_lost(self) -> int:
        """How many acknowledged answers its export lacks, or has in another form."""
        whole = Counter(text for text, answer in self.stored() if answer == self.task.answer(text))
        return (Counter(self.answered) - whole).total()

    def fresh_agreement(self) -> float | None:
        """The seconds that it takes to get figures that include the latest answer."""
        return None

    def rest(self) -> None:
        """Wait until it has nothing left to do."""
        time.sleep(IDLE_SECONDS)

    def installed(self, requirement: str) -> Path:
        """The programs of the tool's own virtual environment, which is made the first time.

        It has the Python that runs Intercoder, since builds differ in speed."""
        environment = self.environments / self.name.lower().replace(" ", "-")
        ready, wanted = environment / "ready", f"{requirement} {sys.version}"
        if not ready.exists() or ready.read_text() != wanted:
            uv = [sys.executable, "-m", "uv", "--quiet", "--no-config"]
            subprocess.run([*uv, "venv", "--clear", "-p", sys.executable, environment], check=True)
            install = ["pip", "install", "--compile-bytecode", "-p", str(environment), requirement]
            subprocess.run([*uv, *install], check=True)
            ready.write_text(wanted)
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
