import compileall
import csv
import json
import re
import subprocess
import sys
import time
import uuid
from collections.abc import Callable
from pathlib import Path

from playwright.sync_api import Page

from benchmarks.rivals.client import Client
from benchmarks.rivals.tool import ANSWER, PASSWORD, Answers, Tool, timed

API = "/api/v1/projects/benchmark"
# Long enough for the worker to have finished with the change before.
REST_SECONDS = 4


class Intercoder(Tool):
    """The one-machine default, with its worker running."""

    name = "Intercoder"
    first_page = "/accounts/login/"
    submit_key = "Enter"
    text_selector = ".sentence[aria-current] .item-text"

    def __init__(self, folder: Path, environments: Path) -> None:
        super().__init__(folder, environments)
        checkout = Path(__file__).resolve().parents[2]
        # As pip has done for the others.
        for package in checkout.glob("*/__init__.py"):
            compileall.compile_dir(package.parent, quiet=1)
        self.variables = {"INTERCODER_HOME": str(folder), "PYTHONPATH": str(checkout)}

    def command(self) -> list[str]:
        return [sys.executable, "-m", "intercoder", "serve", "--port", str(self.port)]

    def intercoder(self, *arguments: str) -> subprocess.CompletedProcess[str]:
        return self.run(sys.executable, "-m", "intercoder", *arguments)

    def set_up(self, texts: list[str], answers: Answers) -> float:
        with (self.folder / "items.csv").open("w", newline="") as file:
            csv.writer(file).writerows([("item", "text"), *enumerate(texts)])
        with (self.folder / "answers.csv").open("w", newline="") as file:
            rows = [
                (item, f"simulated{number}", "|".join(labels))
                for item, pair in enumerate(answers)
                for number, labels in enumerate(pair)
            ]
            csv.writer(file).writerows([("item", "annotator", "label"), *rows])
        self.intercoder("create_project", "benchmark", "--codebook", "values")
        self.admin = self._with_token("admin", "admin")
        files = ["items.csv", "answers.csv"] if answers else ["items.csv"]
        seconds = timed(lambda: self.intercoder("load", "benchmark", *files))
        # A second annotator in the team, as in the other tools, so that items want two answers.
        self._with_token("second", "annotator")
        self.start()
        return seconds

    def annotator(self, name: str) -> Callable[[], None]:
        client = self._with_token(name, "annotator")
        shown = [client.post(f"{API}/next/")]

        def answer() -> None:
            sent = {"item": shown[0]["item"]["id"], "labels": ANSWER, "key": uuid.uuid4().hex}
            shown[0] = client.post(f"{API}/answers/", sent)["next"]

        return answer

    def open_screen(self, page: Page) -> None:
        notices = self.intercoder(
            "add_member", "benchmark", "browser", "--role", "annotator"
        ).stderr
        page.goto(f"http://127.0.0.1:{self.port}{re.findall(r'/link/[0-9a-f]+/', notices)[0]}")
        for field in page.locator("input[type=password]").all():
            field.fill(PASSWORD)
        with page.expect_navigation():
            page.keyboard.press("Enter")
        page.goto(f"http://127.0.0.1:{self.port}/projects/benchmark/annotate/")

    def export(self) -> None:
        self.admin.get(f"{API}/exports/answers/")

    def fresh_agreement(self) -> float:
        """From the moment that a changed answer is saved until the worker's report has it."""
        if not hasattr(self, "reviser"):
            self.reviser = self._with_token("simulated0", "annotator")
            self.revisable = json.loads(self.reviser.get(f"{API}/my-answers/"))["results"]
        time.sleep(REST_SECONDS)
        before = self._alpha()
        self.reviser.post(
            f"{API}/answers/", {"item": self.revisable.pop()["item"]["id"], "labels": []}
        )
        started = time.perf_counter()
        while self._alpha() == before:
            time.sleep(0.01)
        return time.perf_counter() - started

    def rest(self) -> None:
        """After a load, the worker makes first suggestions from the codebook's definitions."""
        while any(
            job["state"] != "done" for job in json.loads(self.admin.get(f"{API}/jobs/"))["results"]
        ):
            time.sleep(1)
        super().rest()

    def _alpha(self) -> object:
        return json.loads(self.admin.get(f"{API}/report/"))["alpha"]

    def _with_token(self, name: str, role: str) -> Client:
        token = self.intercoder("add_member", "benchmark", name, "--role", role, "--token").stdout
        return Client(self.port, Authorization=f"Token {token.strip()}")
