"""How often prevalence intervals cover the truth, and how wide they are, on simulated corpora.

python -m benchmarks.prevalence [--runs N]
"""

import argparse
from dataclasses import replace
from typing import NamedTuple

import numpy as np

from classifier.learn.prevalence import estimate_within
from reliability.stats.prevalence import Sample

ITEMS, DOCUMENT_SIZE, BLIND_SHARE = 10_000, 50, 0.2


class Case(NamedTuple):
    rate: float
    checked: int
    # The chances that the model finds the label where it is, and gives it where it is not.
    recall: float = 0.8
    false_alarms: float = 0.08
    # Whether labels cluster in documents, which are then checked one after another.
    documents: bool = False
    # Whether half the corpus, with more of the label, is drawn at four times the chance.
    unequal: bool = False
    # The share of items that a filter leads to the question. Its model is right 9 times in 10.
    asked: float = 1


class Outcome(NamedTuple):
    coverage: float
    width: float
    width_alone: float
    error: float
    error_raw: float


CASES = [
    *(Case(rate, checked) for rate in (0.01, 0.05, 0.2, 0.5) for checked in (50, 100, 400)),
    Case(0.05, 100, recall=0.95, false_alarms=0.01),
    Case(0.2, 100, recall=0.95, false_alarms=0.02),
    Case(0.2, 100, recall=0.5, false_alarms=0.12),
    Case(0.2, 100, recall=0.3, false_alarms=0.3),
    *(Case(rate, checked, documents=True) for rate in (0.05, 0.3) for checked in (60, 100, 400)),
    Case(0.2, 200, unequal=True),
    *(Case(rate, 200, asked=asked) for rate in (0.05, 0.5) for asked in (0.15, 0.6)),
    Case(0.3, 200, recall=0.98, false_alarms=0.01, asked=0.3),
    Case(0.3, 400, documents=True, asked=0.4),
]


def simulate(case: Case, *, runs: int, random: np.random.Generator) -> Outcome:
    results = []
    for _ in range(runs):
        truth, predicted, sample, asked = _draw(case, random)
        # The label twice: with the model's answers, and with none.
        given = np.column_stack([sample.predicted, np.zeros(asked.size, bool)])  # type: ignore[list-item]
        twice = replace(sample, checked=np.tile(sample.checked, 2), predicted=given)
        figure, alone = estimate_within(twice, np.full(2, predicted.mean()), asked)
        if figure.reason is None:
            value, low, high, _, alone_low, alone_high = np.array([*figure[:3], *alone[:3]])
            errors = abs(value - truth), abs(predicted.mean() / case.asked - truth)
            results.append((low <= truth <= high, high - low, alone_high - alone_low, *errors))
    return Outcome(*np.mean(results, axis=0).tolist())


def _draw(case: Case, random: np.random.Generator) -> tuple[float, np.ndarray, Sample, np.ndarray]:
    """Draw a true share, a simulated model's answers, the checked items, and which were asked."""
    document = np.arange(ITEMS) // (DOCUMENT_SIZE if case.documents else 1)
    rate, chance = np.full(ITEMS, case.rate), np.full(ITEMS, BLIND_SHARE)
    if case.documents:
        # Two items of one document correlate by 0.2.
        rate = random.beta(4 * case.rate, 4 * (1 - case.rate), document[-1] + 1)[document]
    if case.unequal:
        rate *= np.repeat([1.5, 0.5], ITEMS // 2)
        chance *= np.repeat([2, 0.5], ITEMS // 2)
    applies = random.random(ITEMS) < rate
    predicted = random.random(ITEMS) < np.where(applies, case.recall, case.false_alarms)
    asked = np.ones(ITEMS, bool)
    if case.asked < 1:
        asked = random.random(ITEMS) < case.asked
        predicted &= asked ^ (random.random(ITEMS) < 0.1)
    blind = np.flatnonzero(random.random(ITEMS) < chance)
    turn = random.random(document[-1] + 1)[document[blind]]
    done = blind[np.argsort(turn, kind="stable")[: case.checked]]
    sample = Sample(
        checked=applies[done, None].astype(float),
        weight=1 / chance[done],
        document=document[done],
        document_share=np.unique(document[done]).size / (document[-1] + 1),
        predicted=predicted[done, None],
    )
    return float(applies[asked].mean()), predicted, sample, asked[done].astype(float)


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--runs", type=int, default=1_000, help="corpora for each case")
    runs, random = parser.parse_args().runs, np.random.default_rng(0)
    print(
        "share checked recall alarms design                covers  width  alone  error  raw error"
    )
    for case in CASES:
        design = "documents" if case.documents else "unequal" if case.unequal else "items"
        design += f", {case.asked:.0%} asked" * (case.asked < 1)
        coverage, *points = simulate(case, runs=runs, random=random)
        print(
            f"{case.rate:5.0%} {case.checked:7} {case.recall:6.2f} {case.false_alarms:6.2f} "
            f"{design:21} {coverage:6.1%}",
            *(f"{100 * point:6.1f}" for point in points),
        )


if __name__ == "__main__":
    main()
