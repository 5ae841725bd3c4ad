"""Intercoder, Potato and Label Studio on the same work, one after the other, on loopback.

python -m benchmarks.rivals [--tools intercoder potato label-studio] [--sizes 10000 100000]
"""

import argparse
import random
import statistics
import sys
import tempfile
import time
from collections import defaultdict
from collections.abc import Callable, Iterator
from concurrent.futures import ThreadPoolExecutor
from contextlib import contextmanager
from pathlib import Path

from benchmarks.rivals.browser import key_press_seconds
from benchmarks.rivals.client import RequestError
from benchmarks.rivals.label_studio import LabelStudio
from benchmarks.rivals.ours import Intercoder
from benchmarks.rivals.potato import Potato
from benchmarks.rivals.tool import LABELS, Answers, Tool, timed
from benchmarks.texts import sentences

TOOLS: dict[str, type[Tool]] = {
    "intercoder": Intercoder,
    "potato": Potato,
    "label-studio": LabelStudio,
}
RIVALS_LARGEST = 100_000
LOOPS, CROWD, CROWD_SECONDS = 200, 8, 15
# A name with its unit, and the figure.
Figures = Iterator[tuple[str, float]]


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--tools", nargs="+", choices=TOOLS, default=list(TOOLS))
    parser.add_argument("--sizes", nargs="+", type=int, default=[10_000, 100_000])
    parser.add_argument("--environments", type=Path, default=Path(__file__).parents[1] / ".rivals")
    options = parser.parse_args()

    table: dict[str, dict[str, float]] = defaultdict(dict)
    for name in options.tools:
        for what, figure in measure(TOOLS[name], options.sizes, options.environments.resolve()):
            print(f"{name}: {what}: {figure:.3f}", file=sys.stderr)
            table[what][TOOLS[name].name] = figure
    print_table(table, [TOOLS[name].name for name in options.tools])


def measure(kind: type[Tool], sizes: list[int], environments: Path) -> Figures:
    for size in sizes:
        if size <= RIVALS_LARGEST or kind is Intercoder:
            with opened(kind, environments) as tool:
                yield from annotating(tool, size, in_full=size == sizes[0])
    with opened(kind, environments) as tool:
        yield from reporting(tool)


def annotating(tool: Tool, size: int, *, in_full: bool) -> Figures:
    yield f"Load {size:,} items (s)", tool.set_up(sentences(size), [])
    tool.rest()
    if in_full:
        starts = []
        for _ in range(3):
            tool.stop()
            starts.append(tool.start())
        yield "Start to first page (s)", statistics.median(starts)
    answer = tool.annotator("alone")
    loops = [timed(answer) for _ in range(LOOPS)]
    yield f"Save and get the next item, {size:,} items (ms)", 1000 * statistics.median(loops)
    if in_full:
        tool.rest()
        memory = sum(process.memory_info().rss for process in tool.processes())
        yield "Idle memory after use, all processes (MB)", memory / 2**20
        yield "Key press to next text (ms)", 1000 * key_press_seconds(tool)
        yield from crowd([tool.annotator(f"crowd{number}") for number in range(CROWD)])


def crowd(annotators: list[Callable[[], None]]) -> Figures:
    started = time.perf_counter()

    def work(answer: Callable[[], None]) -> list[bool]:
        outcomes = []
        while time.perf_counter() - started < CROWD_SECONDS:
            try:
                answer()
                outcomes.append(True)
            except RequestError:
                outcomes.append(False)
        return outcomes

    with ThreadPoolExecutor(CROWD) as pool:
        outcomes = [outcome for own in pool.map(work, annotators) for outcome in own]
    yield (
        f"{CROWD} annotators (answers per second)",
        sum(outcomes) / (time.perf_counter() - started),
    )
    yield f"{CROWD} annotators (errors)", outcomes.count(False)


def reporting(tool: Tool) -> Figures:
    tool.set_up(sentences(5_000), simulated_answers(5_000))
    tool.rest()
    if tool.fresh_agreement() is not None:
        seconds = statistics.median(tool.fresh_agreement() or 0 for _ in range(5))
        yield "Fresh agreement figures on 10,000 answers (s)", seconds
    yield "Export 10,000 answers (s)", statistics.median(timed(tool.export) for _ in range(3))


def simulated_answers(items: int) -> Answers:
    draw = random.Random(0)
    firsts = [draw.sample(LABELS, draw.randint(1, 3)) for _ in range(items)]
    return [(first, first if draw.random() < 0.6 else draw.sample(LABELS, 2)) for first in firsts]


@contextmanager
def opened(kind: type[Tool], environments: Path) -> Iterator[Tool]:
    with tempfile.TemporaryDirectory() as scratch:
        tool = kind(Path(scratch) / "data", environments)
        try:
            yield tool
        finally:
            tool.stop()


def print_table(table: dict[str, dict[str, float]], names: list[str]) -> None:
    """Each rival's figure is followed by how many times better Intercoder's is."""
    print(f"| | {' | '.join(names)} |\n|---|{'---|' * len(names)}")
    for what, figures in table.items():
        ours, cells = figures.get(Intercoder.name), []
        for name in names:
            cell = f"{float(f'{figures[name]:.3g}'):g}" if name in figures else "–"
            if ours and name != Intercoder.name and figures.get(name):
                ratio = ours / figures[name] if "per second" in what else figures[name] / ours
                cell += f" ({ratio:.1f}×)"
            cells.append(cell)
        print(f"| {what} | {' | '.join(cells)} |")


if __name__ == "__main__":
    main()
