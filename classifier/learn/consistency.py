"""Finds gold that looks wrong."""

from collections.abc import Sequence
from dataclasses import dataclass

from annotation.codebook import Codebook, LabelIds
from classifier.learn import Example, Prediction


@dataclass(frozen=True, slots=True)
class Doubt:
    index: int
    # From 0 to 1: how firmly the model contradicts this example's gold.
    score: float
    # The answer that the model would give instead.
    answer: LabelIds


@dataclass(frozen=True, slots=True)
class Clash:
    """Two examples with one target, equal or nearly equal texts, and different gold."""

    first: int
    second: int
    similarity: float


def doubts(
    codebook: Codebook, answers: Sequence[LabelIds], held_out: Sequence[Prediction]
) -> list[Doubt]:
    """The gold that out-of-fold predictions confidently contradict, most doubtful first."""
    found = [
        Doubt(i, p.confidence, p.answer)
        for i, p in enumerate(held_out)
        if p.answer != answers[i] and p.confidence > 0.8
    ]
    return sorted(found, key=lambda doubt: -doubt.score)


def clashes(examples: Sequence[Example], answers: Sequence[LabelIds]) -> list[Clash]:
    """Most similar first. It needs no model."""
    first: dict[tuple[str, str], int] = {}
    pairs = [(first.setdefault((e.text, e.target), i), i) for i, e in enumerate(examples)]
    return [Clash(a, b, 1.0) for a, b in pairs if answers[a] != answers[b]]
