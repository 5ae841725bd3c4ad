import compileall
import csv
import json
import re
import subprocess
import sys
import time
import uuid
from collections.abc import Callable, Iterator
from pathlib import Path
from typing import Any

from playwright.sync_api import Page

from benchmarks.rivals.client import Client
from benchmarks.rivals.tasks import VALUES, Answer, Passage, Task
from benchmarks.rivals.tool import PASSWORD, Answers, Tool, timed

API = "/api/v1/projects/benchmark"
# Long enough for the worker to have finished with the change before.
REST_SECONDS = 4
# How many items the screen holds beyond the one that it shows.
AHEAD = 5
SETTINGS: dict[str, dict[str, Any]] = {
    "one": {},
    "two": {"multiple": True},
    "passages": {"kind": "passages"},
}


class Intercoder(Tool):
    """The one-machine default, with its worker running."""

    name = "Intercoder"
    first_page = "/accounts/login/"
    screen = "/projects/benchmark/annotate/"
    submit_key = "Enter"
    text_selector = ".sentence[aria-current] .item-text"

    def __init__(self, task: Task, folder: Path, environments: Path) -> None:
        super().__init__(task, folder, environments)
        checkout = Path(__file__).resolve().parents[2]
        # As pip has done for the others.
        for package in checkout.glob("*/__init__.py"):
            compileall.compile_dir(package.parent, quiet=1)
        self.variables = {"INTERCODER_HOME": str(folder), "PYTHONPATH": str(checkout)}
        # Embedding the corpus would add minutes of waiting, in which nothing is timed.
        self.variables["INTERCODER_EMBEDDINGS"] = "off"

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
        self.intercoder("create_project", "benchmark", "--codebook", self._codebook())
        self.admin = self._with_token("admin", "admin")
        files = ["items.csv", "answers.csv"] if answers else ["items.csv"]
        seconds = timed(lambda: self.intercoder("load", "benchmark", *files))
        # A second annotator in the team, as in the other tools, so that items want two answers.
        self._with_token("second", "annotator")
        self.start()
        return seconds

    def sign_up(self, name: str) -> Client:
        notices = self.intercoder("add_member", "benchmark", name, "--role", "annotator").stderr
        client, link = Client(self.port), re.findall(r"/link/[0-9a-f]+/", notices)[0]
        fields = re.findall(rb'type="password" name="(\w+)"', client.get(link))
        passwords = {field.decode(): PASSWORD for field in fields}
        client.post_form(link, csrfmiddlewaretoken=client.cookies["csrftoken"], **passwords)
        return client

    def steps(self, client: Client) -> Iterator[tuple[str, float]]:
        (member,) = re.findall(rb'"member": (\d+)', client.get(self.screen))
        client = client.sending(X_CSRFToken=client.cookies["csrftoken"])
        usual: dict[str, Any] = {"member": int(member), "ahead": AHEAD}
        shown = client.post(f"{API}/next/", usual)
        while True:
            text = shown["item"]["text"]
            sent = usual | self._body(self.task.answer(text))
            sent |= {"item": shown["item"]["id"], "assignment": shown["assignment"], "seconds": 1}
            sent |= {"version": 1, "key": uuid.uuid4().hex, "given_at": time.time_ns() // 10**6}
            started = time.perf_counter()
            shown = client.post(f"{API}/answers/", sent)["next"]
            yield text, time.perf_counter() - started

    def keys_for(self, answer: Answer) -> list[str]:
        """Each question has the digits, and Enter goes on from one that takes several labels."""
        keys: list[str] = []
        for question in self.task.questions:
            keys += [str(question.labels.index(one) + 1)[-1] for one in answer[question.name]]
            if question.kind == "two" and question != self.task.questions[-1]:
                keys.append("Enter")
        return keys

    def mark(self, page: Page, question: str, label: str, select: Callable[[], None]) -> None:
        select()
        page.keyboard.press(*self.keys_for({question: [label]}))

    def stored(self) -> Iterator[tuple[str, Answer]]:
        first, *others = self.task.questions
        for line in self.admin.get(f"{API}/exports/answers/?format=jsonl").splitlines():
            row = json.loads(line)
            if first.kind == "passages":
                spans = [Passage(one["start"], one["end"], one["label"]) for one in row["spans"]]
                yield row["text"], {first.name: sorted(spans)}
            else:
                cells = {one.name: row[one.name if others else "label"] for one in (first, *others)}
                yield row["text"], {name: sorted(cell.split("|")) for name, cell in cells.items()}

    def export(self) -> bytes:
        return self.admin.get(f"{API}/exports/answers/")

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

    def _codebook(self) -> str:
        if self.task is VALUES:
            return "values"
        questions = [
            {"name": one.name, "labels": one.labels} | SETTINGS[one.kind]
            for one in self.task.questions
        ]
        (self.folder / "codebook.json").write_text(json.dumps({"questions": questions}))
        return "codebook.json"

    def _body(self, answer: Answer) -> dict[str, Any]:
        if self.task is VALUES:
            return {"labels": answer["values"]}
        return {
            "answers": {
                name: [one._asdict() if isinstance(one, Passage) else one for one in given]
                for name, given in answer.items()
            }
        }

    def _alpha(self) -> object:
        return json.loads(self.admin.get(f"{API}/report/"))["alpha"]

    def _with_token(self, name: str, role: str) -> Client:
        token = self.intercoder("add_member", "benchmark", name, "--role", role, "--token").stdout
        return Client(self.port, Authorization=f"Token {token.strip()}")
