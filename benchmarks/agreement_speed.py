"""α and the `agreement` command on a million simulated answers, beside evalica and NLTK.

python -m benchmarks.agreement_speed [--answers 1000000] [--annotators 3 20 1000] [--cpu]
"""

import argparse
import json
import os
import statistics
import subprocess
import sys
import tempfile
import time
import tracemalloc
from collections.abc import Callable
from dataclasses import replace
from pathlib import Path
from typing import Any

import evalica
import numpy as np
import pandas as pd

from annotation.codebook import spec
from reliability import stats
from reliability.report.build import build_report
from reliability.report.ledger import Ledger
from reliability.stats import Answers, Study

PER_ITEM = 3
NLTK_SCRIPT = """
import csv, sys
from nltk.metrics.agreement import AnnotationTask
with open(sys.argv[1], newline="") as file:
    rows = [(row["annotator"], row["item"], row["label"]) for row in csv.DictReader(file)]
print(AnnotationTask(rows).alpha())
"""


def simulate(answers: int, annotators: int, values: int) -> Answers:
    """Three annotators for each item, who give its label seven times in ten."""
    random, items = np.random.default_rng(0), answers // PER_ITEM
    item = np.repeat(np.arange(items), PER_ITEM)
    step = random.integers(1, max(annotators // PER_ITEM, 1) + 1, items)[item]
    rater = random.integers(annotators, size=items)[item] + step * (np.arange(item.size) % PER_ITEM)
    truth, guess = (
        random.integers(values, size=items)[item],
        random.integers(values, size=item.size),
    )
    value = np.where(random.random(item.size) < 0.7, truth, guess)
    names = [f"coder{n}" for n in range(annotators)]
    return Answers(item, rater % annotators, value, range(values), names)


def cpu_time() -> float:
    children = os.times()
    return time.process_time() + children.children_user + children.children_system


class Timer:
    def __init__(self, cpu: bool) -> None:
        self.clock = cpu_time if cpu else time.perf_counter

    def __call__(self, title: str, work: Callable[[], Any], runs: int = 3) -> tuple[float, Any]:
        """The median of some runs, and the result."""
        times = []
        for _ in range(runs):
            start = self.clock()
            result = work()
            times.append(self.clock() - start)
        median = statistics.median(times)
        print(f"{title:<62}{median * 1000:>9,.0f} ms", flush=True)
        return median, result


def alpha_alone(timed: Timer, answers: Answers) -> None:
    # `replace` makes a fresh copy, so that no run uses the last one's tally.
    ours, figure = timed("α with its interval", lambda: stats.alpha(replace(answers)).figure(), 5)
    frame = pd.DataFrame(answers.value.reshape(-1, PER_ITEM).T)
    theirs, result = timed("evalica, α alone", lambda: evalica.alpha(frame))
    assert abs(figure.value - result.alpha) < 1e-9
    tracemalloc.start()
    stats.alpha(replace(answers)).figure()
    extra = tracemalloc.get_traced_memory()[1] / 1e6
    tracemalloc.stop()
    print(f"  {theirs / ours:.0f} times evalica's speed, in {extra:.0f} MB extra")


def label_sets(timed: Timer, answers: int, annotators: int) -> None:
    random = np.random.default_rng(0)
    for drawn in (5_000, 50_000):
        sizes = random.integers(1, 6, drawn)
        sets = list({frozenset(random.choice(81, size, replace=False).tolist()) for size in sizes})
        given, masi = simulate(answers, annotators, len(sets)), stats.Sets(sets)
        title = f"MASI α with its interval, {len(sets):,} distinct sets"
        timed(title, lambda: stats.alpha(replace(given), masi).figure())  # noqa: B023


def commands(timed: Timer, answers: Answers) -> None:
    names = np.array([label.name for label in spec.builtin("headlines").labels])
    raters = np.array(answers.raters)[answers.rater]
    table = pd.DataFrame({"item": answers.item, "annotator": raters, "label": names[answers.value]})
    with tempfile.TemporaryDirectory() as folder:
        table.to_csv(path := Path(folder, "answers.csv"), index=False)

        def run(*arguments: str) -> bytes:
            command = [sys.executable, *arguments, str(path)]
            env = os.environ | {"INTERCODER_HOME": folder}
            return subprocess.run(command, env=env, check=True, capture_output=True).stdout

        theirs, alpha = timed("A script that gets α from NLTK", lambda: run("-c", NLTK_SCRIPT), 1)
        for options in ([], ["--codebook", "headlines"]):
            command = ["intercoder", "agreement", "--json", *options]
            ours, report = timed(" ".join(command), lambda: run("-m", *command))  # noqa: B023
            assert abs(json.loads(report)["alpha_nominal"]["value"] - float(alpha)) < 1e-9
            print(f"  {theirs / ours:.1f} times the script's speed")


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--answers", type=int, default=1_000_000)
    parser.add_argument("--annotators", type=int, nargs="+", default=[3, 20, 1_000])
    parser.add_argument("--cpu", action="store_true", help="measure CPU time, for a busy machine")
    options = parser.parse_args()
    timed, codebook = Timer(options.cpu), spec.builtin("headlines")
    for annotators in options.annotators:
        answers = simulate(options.answers, annotators, len(codebook.labels))
        print(f"{len(answers):,} answers by {annotators:,} simulated annotators, 81 labels")
        commands(timed, answers)
    print(f"In one process, with {PER_ITEM} annotators")
    alpha_alone(timed, simulate(options.answers, PER_ITEM, len(codebook.labels)))
    label_sets(timed, options.answers, PER_ITEM)
    few = simulate(10_000, PER_ITEM, len(codebook.labels))
    few = replace(few, values=[(label.id,) for label in codebook.labels])
    title = "The whole report on 10,000 answers, every level and label"
    timed(title, lambda: build_report(Ledger(Study.of(codebook, few)), title=""))


if __name__ == "__main__":
    main()
