"""Time of `intercoder load`, start-up included, and of reading answers for `agreement`.

python -m benchmarks.loading [ITEMS]
"""

import csv
import os
import resource
import subprocess
import sys
import tempfile
import time
from collections.abc import Iterable
from pathlib import Path

from annotation.formats import code_answers, read_rows
from benchmarks.texts import sentences

LABELS = ("Wealth", "Power", "Nature|Wealth", "(none)", "Innovation")


def write(path: Path, header: str, rows: Iterable[Iterable[object]]) -> Path:
    with path.open("w", newline="", encoding="utf-8") as file:
        csv.writer(file).writerows([header.split(","), *rows])
    return path


def command(home: Path, *arguments: object, title: str = "") -> None:
    wall, used = time.perf_counter(), _children_cpu()
    subprocess.run(
        [sys.executable, "-m", "intercoder", *map(str, arguments)],
        env=os.environ | {"INTERCODER_HOME": str(home)},
        check=True,
        capture_output=True,
    )
    if title:
        show(title, time.perf_counter() - wall, _children_cpu() - used)


def _children_cpu() -> float:
    return sum(resource.getrusage(resource.RUSAGE_CHILDREN)[:2])


def show(title: str, wall: float, processor: float) -> None:
    print(f"{title:<44}{wall:7.2f} s{processor:7.2f} s CPU")


def main(count: int) -> None:
    with tempfile.TemporaryDirectory() as scratch:
        folder = Path(scratch)
        home = folder / "home"
        texts = write(folder / "texts.csv", "item,text", enumerate(sentences(count)))

        def answers(rows: int) -> Path:
            given = ((n // 2, f"coder{n % 20}", LABELS[n * n % 5]) for n in range(rows))
            return write(folder / "answers.csv", "item,annotator,label", given)

        command(home, "create_project", "timing", "--codebook", "values")
        command(home, "load", "timing", texts, title=f"Load {count:,} items")
        command(home, "load", "timing", texts, title="Load them again, which adds nothing")
        command(home, "load", "timing", answers(count), title=f"Load {count:,} answers onto them")
        command(home, "undo_load", "timing", title="Undo the answers")
        command(home, "undo_load", "timing", title="Undo the items")

        path = answers(10 * count)
        wall, used = time.perf_counter(), time.process_time()
        coded = len(code_answers(read_rows(path)))
        show(
            f"Read and code {coded:,} answers",
            time.perf_counter() - wall,
            time.process_time() - used,
        )


if __name__ == "__main__":
    main(int(sys.argv[1]) if sys.argv[1:] else 100_000)
