"""The time and peak memory of loads, start-up included, on Linux.

python -m benchmarks.loading [--parts items articles sentences] [--items N] [--articles N]

`articles` loads made-up articles of 30 kB whole, and `sentences` splits them. Both use the command,
and then the Load page of a server. The articles have curly quotes, which double a text's memory.
"""

import argparse
import csv
import json
import os
import subprocess
import sys
import time
import zipfile
from collections.abc import Iterable, Iterator
from contextlib import suppress
from itertools import count
from pathlib import Path

import numpy as np
import psutil
import requests

from benchmarks.report_memory import peak_megabytes
from benchmarks.texts import sentences
from benchmarks.timing import installation

LABELS = ("Wealth", "Power", "Nature|Wealth", "(none)", "Innovation")
ARTICLE_LENGTH, SENTENCES_PER_PARAGRAPH = 30_000, 5
PARTS = ("items", "articles", "sentences")
_PAUSE = 0.02
_numbers = count(1)


def write(path: Path, header: str, rows: Iterable[Iterable[object]]) -> Path:
    with path.open("w", newline="", encoding="utf-8") as file:
        writer = csv.writer(file)
        writer.writerow(header.split(","))
        writer.writerows(rows)
    return path


def articles(number: int) -> Iterator[tuple[str, str]]:
    """Yield each article's id and text. One sentence in ten is a quotation."""
    stock = [f"“{one}”" if n % 10 == 0 else one for n, one in enumerate(sentences(20_000))]
    paragraphs = ARTICLE_LENGTH * len(stock) // len(" ".join(stock)) // SENTENCES_PER_PARAGRAPH
    for n in range(number):
        drawn = np.random.default_rng(n).choice(len(stock), (paragraphs, SENTENCES_PER_PARAGRAPH))
        lines = (" ".join(f"{stock[k][:-3]} {n}{stock[k][-3:]}" for k in row) for row in drawn)
        yield f"article{n}", "\n\n".join(lines)


def write_articles(folder: Path, number: int, suffix: str) -> Path:
    path = folder / f"articles.{suffix}"
    if suffix == "csv":
        return write(path, "item,text", articles(number))
    if suffix == "zip":
        with zipfile.ZipFile(path, "w", zipfile.ZIP_DEFLATED, compresslevel=1) as archive:
            for id, text in articles(number):
                archive.writestr(f"{id}.txt", text)
        return path
    with path.open("w", encoding="utf-8") as file:
        for id, text in articles(number):
            print(json.dumps({"item": id, "text": text}, ensure_ascii=False), file=file)
    return path


def new_project() -> str:
    from annotation.codebook.spec import builtin_codebook
    from annotation.projects.lifecycle import create_project

    return create_project(slug=f"load-{next(_numbers)}", codebook=builtin_codebook("values")).slug


def peak_of(pid: int) -> float:
    with suppress(OSError, IndexError):  # it has ended
        return peak_megabytes(pid)
    return 0


def command(title: str, *arguments: object) -> None:
    wall, used, peak = time.perf_counter(), sum(os.times()[2:4]), 0.0
    line = [sys.executable, "-m", "intercoder", *map(str, arguments)]
    with subprocess.Popen(line, stdout=subprocess.DEVNULL) as process:
        while process.poll() is None:
            peak = max(peak, peak_of(process.pid))
            time.sleep(_PAUSE)
    assert not process.returncode
    wall, used = time.perf_counter() - wall, sum(os.times()[2:4]) - used
    print(f"{title:<52}{wall:7.2f} s{used:7.2f} s CPU{peak:6.0f} MB", flush=True)


def through_the_page(title: str, path: Path) -> None:
    """Upload the file to a new server, wait for its preview, and load it."""
    from annotation.accounts.users import account_named
    from annotation.models import Job, Project
    from annotation.team.members import add_member
    from benchmarks.reading import client_of

    project, user = Project.objects.get(slug=new_project()), account_named("admin")
    add_member(project, user=user, role="admin", by=None)
    # Work that earlier loads have asked for would be measured too.
    Job.objects.all().delete()
    browser, token = requests.Session(), "x" * 32
    cookies = client_of(project.members.get(user=user)).cookies
    browser.cookies.update({name: one.value for name, one in cookies.items()})
    browser.cookies.set("csrftoken", token)
    browser.headers["X-CSRFToken"] = token
    serve = [sys.executable, "-m", "intercoder", "serve", "--port", "0"]
    with subprocess.Popen(serve, stdout=subprocess.PIPE, text=True) as server:

        def wait_until(status: str) -> float:
            """Return the highest peak of the worker and its jobs."""
            peak = 0.0
            while (upload := project.uploads.defer("preview").get()).is_busy:
                family = psutil.Process(server.pid).children(recursive=True)
                peak = max(peak, *(peak_of(one.pid) for one in family), 0)
                time.sleep(10 * _PAUSE)
            assert upload.status == status, upload.problem
            browser.get(f"{address}{loads}{upload.pk}/").raise_for_status()
            return peak

        try:
            line = next(line for line in server.stdout or () if "is running" in line)
            address, loads = line.split()[-1].rstrip("/"), f"/projects/{project.slug}/loads/"
            wall = time.perf_counter()
            with path.open("rb") as file:
                browser.post(address + loads, files={"files": file}).raise_for_status()
            preview = wait_until("ready")
            start = f"{address}/api/v1{loads}{project.uploads.get().pk}/start/"
            browser.post(start).raise_for_status()
            load, wall = wait_until("loaded"), time.perf_counter() - wall
            peaks = f"web {peak_of(server.pid):.0f}, preview {preview:.0f}, load {load:.0f} MB"
            print(f"{title:<52}{wall:7.2f} s   {peaks}", flush=True)
        finally:
            server.terminate()


def time_items(folder: Path, number: int) -> None:
    slug, texts = new_project(), write(folder / "t.csv", "item,text", enumerate(sentences(number)))
    given = ((n // 2, f"coder{n % 20}", LABELS[n * n % 5]) for n in range(number))
    answers = write(folder / "answers.csv", "item,annotator,label", given)
    command(f"Load {number:,} items", "load", slug, texts)
    command("Load them again, which adds nothing", "load", slug, texts)
    command(f"Load {number:,} answers onto them", "load", slug, answers)
    command("Undo the answers", "undo_load", slug)
    command("Undo the items", "undo_load", slug)


def time_articles(folder: Path, number: int) -> None:
    for suffix in ("csv", "jsonl", "zip"):
        slug, path = new_project(), write_articles(folder, number, suffix)
        command(f"Load {number:,} articles as {suffix}", "load", slug, path, "--split", "none")
        if suffix == "csv":
            command("  again, which adds nothing", "load", slug, path)
        if suffix != "zip":
            through_the_page("  through the page", path)


def time_sentences(folder: Path, number: int) -> None:
    path = write_articles(folder, number, "zip")
    command(f"Load the sentences of {number:,} articles as zip", "load", new_project(), path)
    through_the_page("  through the page", path)


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--parts", nargs="+", choices=PARTS, default=PARTS)
    parser.add_argument("--items", type=int, default=100_000)
    parser.add_argument("--articles", type=int, default=5_000)
    options = parser.parse_args()
    with installation() as home:
        if "items" in options.parts:
            time_items(home, options.items)
        if "articles" in options.parts:
            time_articles(home, options.articles)
        if "sentences" in options.parts:
            time_sentences(home, options.articles)


if __name__ == "__main__":
    main()
