"""Time and peak memory of exports through the API, and of archives and backups.

python -m benchmarks.exports [ANSWERS…]
"""

import csv
import io
import sys
import tracemalloc
from collections.abc import Callable
from functools import partial
from pathlib import Path
from typing import Any

from benchmarks.timing import installation, stopwatch

QUERIES = (
    "answers/",
    "answers/?wide=1",
    "answers/?format=jsonl",
    "answers/?format=xlsx",
    "gold/",
    "history/",
    "analysis/",
    "analysis/?format=sav",
    "analysis/?format=dta",
    "archive/",
)


WITH_MEMORY = ("answers/", "gold/", "analysis/", "analysis/?format=sav")
LABELS = ["Power", "Wealth"]
QUESTIONS = [f"q{number}" for number in range(20)]


def made_up_answers(count: int, questions: list[str]) -> bytes:
    text = io.StringIO()
    writer = csv.writer(text)
    writer.writerow(["item", "text", "desk", "annotator", *questions])
    for row in range(count // len(questions)):
        item = row // 2
        sentence = f"Sentence {item} of a hearing, in which a witness says what matters to them."
        labels = (LABELS[row % (5 + number) > 0] for number in range(len(questions)))
        writer.writerow([item, sentence, item % 7, "ab"[row % 2], *labels])
    return text.getvalue().encode()


def measure(name: str, work: Callable[[], object], *, memory: bool = False) -> None:
    with stopwatch() as cost:
        work()
    line = f"  {name:<24}{cost.wall:7.3f} s{cost.cpu:7.3f} s CPU"
    if memory:
        tracemalloc.start()
        work()
        line += f"{tracemalloc.get_traced_memory()[1] / 1e6:7.1f} MB at the peak"
        tracemalloc.stop()
    print(line, flush=True)


def run(count: int, questions: list[str], folder: Path) -> None:
    from django.test import Client

    from annotation.accounts.tokens import issue_token
    from annotation.accounts.users import account_named
    from annotation.codebook.spec import builtin_codebook, from_spec
    from annotation.formats import Source
    from annotation.projects.lifecycle import create_project
    from transfer.archive.archive_loader import unpack
    from transfer.archive.backups import back_up
    from transfer.loading.loads import load_files

    admin = account_named("admin")
    codebook = builtin_codebook("values")
    if len(questions) > 1:
        asked = [{"name": name, "labels": LABELS} for name in questions]
        codebook = from_spec({"name": "Several questions", "questions": asked})
    project = create_project(slug=f"size-{count}-{len(questions)}", codebook=codebook, admin=admin)
    load_files(project, [Source("answers.csv", made_up_answers(count, questions))])
    token, file = issue_token(admin, name="benchmark"), folder / "export"
    client = Client(headers={"Authorization": f"Token {token}", "Host": "localhost"})

    def download(query: str) -> None:
        response: Any = client.get(f"/api/v1/projects/{project.slug}/exports/{query}")
        with file.open("wb") as saved:
            saved.writelines(response.streaming_content)

    download("predictions/")
    print(f"{count:,} answers to {len(questions)} question(s)")
    for query in QUERIES:
        measure(query, partial(download, query), memory=query in WITH_MEMORY)
    with file.open("rb") as archive:
        slug = f"{project.slug}-copy"
        measure("loading the archive", partial(unpack, archive, name="", slug=slug))
    measure("backup of all so far", partial(back_up, folder / "backup"))


def main() -> None:
    with installation() as folder:
        for count in map(int, sys.argv[1:] or (10_000, 100_000)):
            for questions in (["label"], QUESTIONS):
                run(count, questions, folder)


if __name__ == "__main__":
    main()
