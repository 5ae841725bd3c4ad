"""How often α and prevalence cover a corpus's true values, with copies and with work unfinished.

python -m benchmarks.sampling [--runs 1000]

Two simulated annotators work through each corpus in the order in which a project serves it.
"""

import argparse
from typing import NamedTuple

import numpy as np

from annotation.items.chances import chance_by_copies
from reliability import stats
from reliability.stats import Answers, Figure
from reliability.stats.arrays import Floats, Ints, Mask
from reliability.stats.prevalence import Sample, estimate
from reliability.stats.samples import Frame, copy_weights, places, speaks_for
from reliability.stats.units import copy_codes

BLIND_SHARE = 0.2
STOPS = (0.05, 0.2, 0.5, 1.0)
FIGURES = ("blind α", "unassisted α", "prevalence")


class Case(NamedTuple):
    name: str
    items: int
    documents: int = 0
    # How many stock lines there are, and the share of the items that they make up together.
    lines: int = 0
    copied: float = 0
    # Whether blind sentences trade places, or come in reading order like the others.
    spread: bool = True


CASES = (
    Case("3 stock lines, 15%", 1_500, lines=3, copied=0.15),
    Case("1 stock line, 30%", 1_500, lines=1, copied=0.3),
    Case("30 stock lines, 20%", 1_500, lines=30, copied=0.2),
    Case("1 document", 3_000, documents=1),
    Case("50 documents", 3_000, documents=50),
    Case("50 documents, 3 stock lines", 3_000, documents=50, lines=3, copied=0.15),
    Case("1 document, in reading order", 3_000, documents=1, spread=False),
    Case("50 documents, in reading order", 3_000, documents=50, spread=False),
)


class Corpus(NamedTuple):
    # Items × annotators: whether they give the label.
    given: Ints
    text: Ints
    # Counted from 1; 0 is none.
    document: Ints
    place: Ints
    chance: Floats
    blind: Mask
    turn: Ints


def make_corpus(case: Case, random: np.random.Generator) -> Corpus:
    """The label and the annotators' care vary between documents, and fade along each one."""
    item, length = np.arange(case.items), case.items // max(case.documents, 1)
    part, position = np.divmod(item, length)
    early = 1 - position / length
    rate = 0.4 * early * random.uniform(0.2, 1.8, part[-1] + 1)[part]
    care = 0.62 + 0.18 * early + random.uniform(0, 0.18, part[-1] + 1)[part]
    applies = random.random(case.items) < rate
    careful = random.random((case.items, 2)) < care[:, None]
    given = np.where(careful, applies[:, None], random.random((case.items, 2)) < 0.2).astype(int)

    # Both annotators give every stock line the label.
    stock = random.choice(case.items, int(case.copied * case.items), replace=False)
    text, given[stock] = item.copy(), 1
    text[stock] = case.items + np.arange(stock.size) % max(case.lines, 1)
    raised = [chance_by_copies(copies, case.items) for copies in np.bincount(text).tolist()]
    chance = np.maximum(raised, BLIND_SHARE)[text]
    blind = random.random(text.max() + 1)[text] < chance

    document = (part + 1) * bool(case.documents)
    turn = random.permutation(part[-1] + 1)[part] * length + position
    if not case.documents:
        turn = random.permutation(case.items)
    elif case.spread:
        turn[blind] = random.permutation(turn[blind])
    return Corpus(given, text, document, places(item + 1, document, position), chance, blind, turn)


def alpha_of(corpus: Corpus, done: Mask, weight: Floats | None = None) -> Figure:
    item, rater = np.nonzero(np.column_stack([done, done]))
    given, text = corpus.given[item, rater], copy_codes(corpus.text)
    answers = Answers(item, rater, given, (0, 1), (), corpus.document - 1, text, weight)
    return stats.alpha(answers).figure()


def prevalence_of(corpus: Corpus, done: Mask) -> Figure:
    document = np.where(corpus.document > 0, corpus.document, -np.arange(done.size))
    sample = Sample(
        checked=corpus.given[done].mean(axis=1, keepdims=True),
        weight=1 / corpus.chance[done],
        document=document[done],
        document_share=np.unique(document[done]).size / np.unique(document).size,
        text=copy_codes(corpus.text[done]),
        chance=corpus.chance[done],
    )
    return estimate(sample)[0]


def figures_at(corpus: Corpus, stop: float) -> list[Figure]:
    """Give each of `FIGURES` once this share of the work is done."""
    done = corpus.turn < stop * corpus.turn.size
    frame = Frame(np.arange(done.size), corpus.place, ~done)

    def unless_uneven(figure: Figure, due: Mask) -> Figure:
        speaks = not corpus.document.any() or speaks_for(corpus.place[done & due], frame.where(due))
        return figure if speaks else Figure(None)

    checked, weight = done & corpus.blind, copy_weights(corpus.chance, BLIND_SHARE)
    return [
        unless_uneven(alpha_of(corpus, checked, weight), corpus.blind),
        unless_uneven(alpha_of(corpus, done), np.ones(done.size, bool)),
        unless_uneven(prevalence_of(corpus, checked), corpus.blind),
    ]


def simulate(case: Case, *, runs: int, random: np.random.Generator) -> tuple[Floats, Floats]:
    """Count, by stop and figure, the runs that gave an interval and those in which it held."""
    given, held = np.zeros((2, len(STOPS), len(FIGURES)))
    for _ in range(runs):
        corpus = make_corpus(case, random)
        alpha = alpha_of(corpus, np.ones(case.items, bool)).value
        truth = np.array([alpha, alpha, corpus.given.mean()])
        found = [[figure[1:3] for figure in figures_at(corpus, stop)] for stop in STOPS]
        low, high = np.moveaxis(np.array(found, float), -1, 0)
        given += ~np.isnan(low)
        held += (low <= truth) & (truth <= high)
    return given, held


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--runs", type=int, default=1_000, help="corpora for each case")
    runs, random = parser.parse_args().runs, np.random.default_rng(0)
    print("Coverage of the intervals given, and in brackets the share of runs that gave one.")
    print(f"{'':<46}" + "".join(f"{f'{stop:.0%} done':>16}" for stop in STOPS))
    for case in CASES:
        given, held = simulate(case, runs=runs, random=random)
        for name, counts, hits in zip(FIGURES, given.T, held.T, strict=True):
            cells = (
                f"{hit / count:.1%} ({count / runs:.0%})" if count else "a reason"
                for count, hit in zip(counts, hits, strict=True)
            )
            print(f"{case.name:<32}{name:<14}" + "".join(f"{cell:>16}" for cell in cells))


if __name__ == "__main__":
    main()
