"""How often the 95% intervals hold the true value, on simulated annotators.

python -m benchmarks.coverage [--runs 1000]
"""

import argparse
from collections.abc import Callable
from typing import NamedTuple

import numpy as np

from reliability import stats
from reliability.stats import Answers, Figure
from reliability.stats.arrays import Floats, Ints

LABELS = 6
SETS = stats.Sets([[n for n in range(LABELS) if bits >> n & 1] for bits in range(2**LABELS)])
SHARES = np.array([0.35, 0.25, 0.15, 0.12, 0.08, 0.05])
SIZES = (100, 300, 1000)
ITEMS_PER_DOCUMENT = 5
# The true value of a coefficient is taken to be its value on this many items.
POPULATION = 1_000_000


class Design(NamedTuple):
    name: str
    skill: float
    missing: float = 0
    # How much the annotators' skill differs between documents.
    spread: float = 0


DESIGNS = (
    Design("middling", 0.75),
    Design("high, 20% missing", 0.92, missing=0.2),
    Design("in documents", 0.8, spread=0.19),
)


def one_label(random: np.random.Generator, careful: Floats) -> Ints:
    """A careful annotator gives the item's label; a careless one gives any."""
    truth = random.choice(LABELS, (len(careful), 1), p=SHARES)
    return np.where(careful, truth, random.choice(LABELS, careful.shape, p=SHARES))


def label_sets(random: np.random.Generator, careful: Floats) -> Ints:
    """A careless annotator redraws each label's yes or no with an even chance."""
    shape = (*careful.shape, LABELS)
    truth = random.random((shape[0], 1, LABELS)) < SHARES
    kept = (careful[..., None] > 0) | (random.random(shape) < 0.5)
    return np.where(kept, truth, random.random(shape) < SHARES) @ (1 << np.arange(LABELS))


class Measure(NamedTuple):
    name: str
    raters: int
    answer: Callable[[np.random.Generator, Floats], Ints]
    figure: Callable[[Answers], Figure]


MEASURES = (
    Measure("α", 3, one_label, lambda answers: stats.alpha(answers).figure()),
    Measure("MASI α", 3, label_sets, lambda answers: stats.alpha(answers, SETS).figure()),
    Measure("κ", 2, one_label, lambda answers: stats.cohen_kappa(answers).figure()),
    Measure(
        "macro π", 3, label_sets, lambda a: stats.per_label(a.tally, SETS.members, LABELS).macro_pi
    ),
)


def simulate(random: np.random.Generator, measure: Measure, design: Design, items: int) -> Answers:
    document = np.arange(items) // ITEMS_PER_DOCUMENT
    skill = design.skill + design.spread * random.uniform(-1, 1, document[-1] + 1)[document]
    values = measure.answer(random, 1.0 * (random.random((items, measure.raters)) < skill[:, None]))
    item, rater = np.nonzero(random.random(values.shape) >= design.missing)
    documents = document if design.spread and items < POPULATION else None
    return Answers(item, rater, values[item, rater], range(2**LABELS), document=documents)


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--runs", type=int, default=1000)
    runs, random = parser.parse_args().runs, np.random.default_rng(0)
    print(f"Coverage in {runs} runs. A run without an interval counts as a miss.")
    print(f"{'':<10}{'Agreement':<20}{'True':>6}" + "".join(f"{n:>8}" for n in SIZES), "items")
    for measure in MEASURES:
        for design in DESIGNS:
            truth = measure.figure(simulate(random, measure, design, POPULATION)).value
            assert truth is not None
            print(f"{measure.name:<10}{design.name:<20}{truth:>6.3f}", end="")
            for items in SIZES:
                figures = (
                    measure.figure(simulate(random, measure, design, items)) for _ in range(runs)
                )
                held = sum(
                    f.low is not None and f.high is not None and f.low <= truth <= f.high
                    for f in figures
                )
                print(f"{held / runs:>8.1%}", end="")
            print(flush=True)


if __name__ == "__main__":
    main()
