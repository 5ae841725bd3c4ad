"""The memory that `serve` takes while a large team's report is read, on Linux.

python -m benchmarks.report_memory [ANNOTATORS]

Each of 3,000 items has answers from 20 simulated annotators, so that all pairs share some.
"""

import re
import subprocess
import sys
import time
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path

import numpy as np
import psutil
import requests

from benchmarks.timing import installation

ITEMS, PER_ITEM, LABELS, READERS = 3_000, 20, 8, 4
_PAGE = "/projects/crowd/reliability/"
PATHS = (
    *(_PAGE + page for page in ("", "labels/", "people/", "paper/", "pairs.csv", "report.html")),
    *("/api/v1/projects/crowd/report/", f"{_PAGE}people/?meta_key=desk&meta_value=a"),
)


def simulate_answers(annotators: int) -> bytes:
    """Return a sheet in which each answer is the true one with chance 0.8."""
    random, lines = np.random.default_rng(0), ["item,text,desk,annotator,label"]
    for item, truth in enumerate(random.integers(LABELS, size=ITEMS)):
        for who in random.choice(annotators, min(PER_ITEM, annotators), replace=False):
            label = truth if random.random() < 0.8 else random.integers(LABELS)
            lines.append(f"{item},Text {item},{'ab'[item % 2]},Annotator {who},L{label}")
    return "\n".join(lines).encode()


def prepare_project(sheet: bytes) -> tuple[dict[str, str], dict[str, str]]:
    """Load the answers, and return the cookies and the headers of an admin."""
    from annotation.accounts.tokens import issue_token
    from annotation.accounts.users import account_named
    from annotation.codebook.spec import from_spec
    from annotation.formats import Source
    from annotation.projects.lifecycle import create_project
    from annotation.team.members import add_member
    from benchmarks.reading import client_of
    from transfer.loading.loads import load_files

    codebook = from_spec({"labels": [f"L{n}" for n in range(LABELS)]})
    project, user = (
        create_project(slug="crowd", name="Crowd", codebook=codebook),
        account_named("a"),
    )
    add_member(project, user=user, role="curator", by=None)
    load_files(project, [Source("answers.csv", sheet)])
    cookies = client_of(project.members.get(user=user)).cookies
    token = issue_token(user, name="benchmark")
    return {name: one.value for name, one in cookies.items()}, {"Authorization": f"Token {token}"}


def peak_megabytes(pid: int) -> float:
    return int(re.findall(r"VmHWM:\s+(\d+)", Path(f"/proc/{pid}/status").read_text())[0]) / 1024


def measure(address: str, server: psutil.Process, sheet: bytes, **admin: dict[str, str]) -> None:
    def fetch(path: str) -> int:
        while True:
            reply = requests.get(address + path, timeout=600, **admin)  # type: ignore[arg-type]
            if reply.status_code not in (202, 409) and b"Measuring" not in reply.content:
                reply.raise_for_status()
                return len(reply.content)
            time.sleep(0.5)

    def show(name: str, size: int) -> None:
        print(f"{name:<66}{size / 1e6:>8.2f} MB sent{peak_megabytes(server.pid):>6.0f} MB peak")

    show("At the start", fetch("/"))
    with ThreadPoolExecutor(READERS) as readers:
        for path in PATHS:
            show(path, max(readers.map(fetch, [path] * READERS)))
    files = {"file": ("answers.csv", sheet)}
    reply = requests.post(f"{address}/api/v1/agreement/", files=files, timeout=600, **admin)  # type: ignore[arg-type]
    reply.raise_for_status()
    show("POST /api/v1/agreement/", len(reply.content))
    print(f"The worker's peak: {max(peak_megabytes(one.pid) for one in server.children()):.0f} MB")


def main(annotators: int = 300) -> None:
    sheet = simulate_answers(annotators)
    with installation():
        cookies, headers = prepare_project(sheet)
        command = [sys.executable, "-m", "intercoder", "serve", "--port", "0"]
        with subprocess.Popen(command, stdout=subprocess.PIPE, text=True) as server:
            try:
                line = next(line for line in server.stdout or () if "is running" in line)
                address = line.split()[-1].rstrip("/")
                measure(
                    address, psutil.Process(server.pid), sheet, cookies=cookies, headers=headers
                )
            finally:
                server.terminate()


if __name__ == "__main__":
    main(*map(int, sys.argv[1:]))
