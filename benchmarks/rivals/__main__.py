"""Intercoder, Potato and Label Studio on the same work, taking turns, on loopback.

python -m benchmarks.rivals [--tools intercoder potato label-studio] [--sizes 10000 100000]
    [--loop-only] [--tasks values form highlighting]
"""

import argparse
import random
import statistics
import sys
import tempfile
import time
from collections import defaultdict
from collections.abc import Iterator
from concurrent.futures import ThreadPoolExecutor
from contextlib import ExitStack, contextmanager
from itertools import islice
from pathlib import Path

from benchmarks.rivals.browser import key_press_seconds
from benchmarks.rivals.client import Client, RequestError
from benchmarks.rivals.label_studio import LabelStudio
from benchmarks.rivals.ours import Intercoder
from benchmarks.rivals.potato import Potato
from benchmarks.rivals.tasks import LABELS, TASKS, VALUES, Task
from benchmarks.rivals.tool import Answers, Tool, timed

TOOLS: dict[str, type[Tool]] = {
    "intercoder": Intercoder,
    "potato": Potato,
    "label-studio": LabelStudio,
}
RIVALS_LARGEST = 100_000
# A machine's speed changes from one second to the next, so each tool saves in several short turns.
TURNS, FEWEST_SAVES, MOST_SAVES, TURN_SECONDS = 10, 2, 20, 0.3
CROWD, CROWD_SECONDS = 8, 8
# A name with its unit, and the figure.
Figures = Iterator[tuple[str, float]]


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--tools", nargs="+", choices=TOOLS, default=list(TOOLS))
    parser.add_argument("--sizes", nargs="+", type=int, default=[10_000, 100_000])
    parser.add_argument("--tasks", nargs="+", choices=TASKS, default=list(TASKS))
    # A press waits 0 to 17 ms for a frame, so the median of a few would be mostly chance.
    parser.add_argument("--presses", type=int, default=41)
    parser.add_argument(
        "--loop-only", action="store_true", help="only saves and key presses, at the first size"
    )
    parser.add_argument("--environments", type=Path, default=Path(__file__).parents[1] / ".rivals")
    options = parser.parse_args()

    table: dict[str, dict[str, float]] = defaultdict(dict)
    for tool, figures in measure([TOOLS[name] for name in options.tools], options):
        for what, figure in figures:
            print(f"{tool.name}: {what}: {figure:.3f}", file=sys.stderr)
            table[what][tool.name] = figure
    print_table(table, [TOOLS[name].name for name in options.tools])


def measure(kinds: list[type[Tool]], options: argparse.Namespace) -> Iterator[tuple[Tool, Figures]]:
    """Each tool's figures must be read before the next are asked for, since that does the work."""
    first, *larger = options.sizes
    environments = options.environments.resolve()
    for task in map(TASKS.__getitem__, options.tasks):
        in_full = task is VALUES and not options.loop_only
        with opened(kinds, task, environments) as tools:
            yield from ((tool, loading(tool, first, is_shown=in_full)) for tool in tools)
            yield from saving(tools, first)
            for tool in tools:
                yield tool, pressing(tool, options.presses)
                check_stored(tool)
                if in_full:
                    yield tool, running(tool)
                tool.stop()
    if options.loop_only:
        return
    for size in larger:
        able = [kind for kind in kinds if size <= RIVALS_LARGEST or kind is Intercoder]
        with opened(able, VALUES, environments) as tools:
            yield from ((tool, loading(tool, size, is_shown=True)) for tool in tools)
            yield from saving(tools, size)
            for tool in tools:
                check_stored(tool)
    for kind in kinds:
        with opened([kind], VALUES, environments) as (tool,):
            yield tool, reporting(tool)


def loading(tool: Tool, size: int, *, is_shown: bool) -> Figures:
    seconds = tool.set_up(tool.task.texts(size), [])
    tool.rest()
    if is_shown:
        yield f"Load {size:,} items (s)", seconds


def saving(tools: list[Tool], size: int) -> Iterator[tuple[Tool, Figures]]:
    steps = {tool: tool.steps(tool.sign_up("alone")) for tool in tools}
    times: dict[Tool, list[float]] = defaultdict(list)
    for tool in tools * TURNS:
        turn: list[float] = []
        for text, seconds in islice(steps[tool], MOST_SAVES):
            tool.answered.append(text)
            turn.append(seconds)
            if len(turn) >= FEWEST_SAVES and sum(turn) > TURN_SECONDS:
                break
        times[tool] += turn
    for tool in tools:
        what = f"Save and get the next item, {tool.task.title}, {size:,} items (ms)"
        yield tool, iter([(what, 1000 * statistics.median(times[tool]))])


def pressing(tool: Tool, presses: int) -> Figures:
    tool.rest()
    yield f"Key press to next text, {tool.task.title} (ms)", 1000 * key_press_seconds(tool, presses)


def check_stored(tool: Tool) -> None:
    if lost := tool.count_lost():
        sys.exit(f"{tool.name} lacks {lost} of {len(tool.answered)} answers ({tool.task.title}).")


def running(tool: Tool) -> Figures:
    tool.rest()
    memory = sum(process.memory_info().rss for process in tool.processes())
    yield "Idle memory after use, all processes (MB)", memory / 2**20
    yield from crowd(tool)
    starts = []
    for _ in range(3):
        tool.stop()
        starts.append(tool.start())
    yield "Start to first page (s)", statistics.median(starts)


def crowd(tool: Tool) -> Figures:
    clients = [tool.sign_up(f"crowd{number}") for number in range(CROWD)]
    before, started = len(tool.answered), time.perf_counter()

    def work(client: Client) -> int:
        errors, steps = 0, tool.steps(client)
        while time.perf_counter() - started < CROWD_SECONDS:
            try:
                tool.answered.append(next(steps)[0])
            except RequestError:
                # As someone would, who loads the screen again.
                errors, steps = errors + 1, tool.steps(client)
        return errors

    with ThreadPoolExecutor(CROWD) as pool:
        errors = sum(pool.map(work, clients))
    rate = (len(tool.answered) - before) / (time.perf_counter() - started)
    yield f"{CROWD} annotators (answers per second)", rate
    yield f"{CROWD} annotators (errors)", errors
    yield f"{CROWD} annotators (answers lost)", tool.count_lost()


def reporting(tool: Tool) -> Figures:
    tool.set_up(VALUES.texts(5_000), simulated_answers(5_000))
    tool.rest()
    if tool.fresh_agreement() is not None:
        seconds = statistics.median(tool.fresh_agreement() or 0 for _ in range(3))
        yield "Fresh agreement figures on 10,000 answers (s)", seconds
    yield "Export 10,000 answers (s)", statistics.median(timed(tool.export) for _ in range(3))


def simulated_answers(items: int) -> Answers:
    draw = random.Random(0)
    firsts = [draw.sample(LABELS, draw.randint(1, 3)) for _ in range(items)]
    return [(first, first if draw.random() < 0.6 else draw.sample(LABELS, 2)) for first in firsts]


@contextmanager
def opened(kinds: list[type[Tool]], task: Task, environments: Path) -> Iterator[list[Tool]]:
    with tempfile.TemporaryDirectory() as scratch, ExitStack() as stack:
        tools = [kind(task, Path(scratch) / kind.__name__, environments) for kind in kinds]
        for tool in tools:
            stack.callback(tool.stop)
        yield tools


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
