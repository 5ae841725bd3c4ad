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
    "archive/",
)


def made_up_answers(count: int) -> bytes:
    text = io.StringIO()
    writer = csv.writer(text)
    writer.writerow(["item", "text", "desk", "annotator", "label"])
    for row in range(count):
        item = row // 2
        sentence = f"Sentence {item} of a hearing, in which a witness says what matters to them."
        writer.writerow([item, sentence, item % 7, "ab"[row % 2], "Wealth" if row % 5 else "Power"])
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


def run(count: int, folder: Path) -> None:
    from django.test import Client

    from annotation.accounts.tokens import issue_token
    from annotation.accounts.users import account_named
    from annotation.codebook.spec import builtin_codebook
    from annotation.formats import Source
    from annotation.projects.lifecycle import create_project
    from transfer.archive.archive_loader import unpack
    from transfer.archive.backups import back_up
    from transfer.loading.loads import load_files

    admin = account_named("admin")
    project = create_project(slug=f"size-{count}", codebook=builtin_codebook("values"), admin=admin)
    load_files(project, [Source("answers.csv", made_up_answers(count))])
    token, file = issue_token(admin, name="benchmark"), folder / "export"
    client = Client(headers={"Authorization": f"Token {token}", "Host": "localhost"})

    def download(query: str) -> None:
        response: Any = client.get(f"/api/v1/projects/{project.slug}/exports/{query}")
        with file.open("wb") as saved:
            saved.writelines(response.streaming_content)

    download("predictions/")
    print(f"{count:,} answers")
    for query in QUERIES:
        measure(query, partial(download, query), memory=query in ("answers/", "gold/"))
    with file.open("rb") as archive:
        measure("loading the archive", partial(unpack, archive, name="", slug=f"copy-{count}"))
    measure("backup of all so far", partial(back_up, folder / "backup"))


def main() -> None:
    with installation() as folder:
        for count in map(int, sys.argv[1:] or (10_000, 100_000)):
            run(count, folder)


if __name__ == "__main__":
    main()
