"""Finds gold that looks wrong."""

from collections import Counter, defaultdict
from collections.abc import Sequence
from dataclasses import dataclass
from difflib import SequenceMatcher
from itertools import combinations, pairwise
from zlib import crc32

import numpy as np

from annotation.codebook import LabelIds, Question, fold
from classifier.learn import Example, Prediction
from classifier.learn.lexical import tokens
from classifier.learn.scores import indicators

FIRM = 0.8
NEARLY_EQUAL = 0.85
# Texts are compared if they share one of their few rarest word pairs, unless many texts have it.
CLUES = 4
CROWD = 30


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
    question: Question, answers: Sequence[LabelIds], held_out: Sequence[Prediction]
) -> list[Doubt]:
    """Return the gold that a model confidently contradicts, most doubtful first.

    Args:
        question: A question with labels.
        answers: The gold that the model was trained on.
        held_out: `Trained.held_out`: predictions from parts that never saw their example.
    """
    if not held_out:
        return []
    answers = [question.resolve(answer) for answer in answers]
    gold = indicators(question, answers)
    chances = np.stack([prediction.probabilities for prediction in held_out])
    if question.multiple:
        # The worst label decides. A rare label is unlikely anywhere, so a label in gold is in
        # doubt only as far as it is even less likely here than usual.
        usual = np.maximum(gold.mean(axis=0), 1e-9)
        scores = np.where(gold, usual / (usual + chances), chances).max(axis=1)
    else:
        own = np.where(gold.any(axis=1), (chances * gold).sum(axis=1), 1 - chances.sum(axis=1))
        best = np.array([prediction.confidence for prediction in held_out])
        # Among many labels, an unlikely gold label alone means only that the model is lost.
        scores = np.where(best > 0.5, best / (best + np.maximum(own, 0) + 1e-9), 0)
    return [
        Doubt(index, float(scores[index]), held_out[index].answer)
        for index in np.argsort(-scores, kind="stable").tolist()
        if scores[index] >= FIRM and held_out[index].answer != answers[index]
    ]


def clashes(examples: Sequence[Example], answers: Sequence[LabelIds]) -> list[Clash]:
    """Return pairs of like texts with different gold, most similar first. It needs no model.

    Repeats of one text and answer are paired once.

    Args:
        examples: The texts that have gold.
        answers: Each example's gold.

    >>> examples = [Example("Shares fell"), Example("Rain"), Example("shares FELL")]
    >>> clashes(examples, [(4,), (4,), (8,)])
    [Clash(first=0, second=2, similarity=1.0)]
    """
    versions: dict[tuple[str, str], dict[LabelIds, int]] = defaultdict(dict)
    for index, (example, answer) in enumerate(zip(examples, answers, strict=True)):
        versions[fold(example.text), fold(example.target)].setdefault(answer, index)
    golds = list(versions.values())
    found = [Clash(a, b, 1.0) for gold in golds for a, b in pairwise(gold.values())]
    words = [tokens(text)[:300] for text, _ in versions]
    for a, b in _candidates(words, [target for _, target in versions]):
        differing = ((i, j) for x, i in golds[a].items() for y, j in golds[b].items() if x != y)
        if pair := next(differing, None):
            matcher = SequenceMatcher(None, words[a], words[b], autojunk=False)
            if matcher.quick_ratio() >= NEARLY_EQUAL and matcher.ratio() >= NEARLY_EQUAL:
                found.append(Clash(min(pair), max(pair), matcher.ratio()))
    return sorted(found, key=lambda clash: (-clash.similarity, clash.first, clash.second))


def _candidates(texts: list[list[str]], targets: list[str]) -> set[tuple[int, int]]:
    def clues(number: int) -> set[int]:
        return {
            crc32(repr((targets[number], pair)).encode()) for pair in pairwise(["", *texts[number]])
        }

    counts = Counter(clue for number in range(len(texts)) for clue in clues(number))
    holders = defaultdict(list)
    for number in range(len(texts)):
        shared = sorted((counts[clue], clue) for clue in clues(number) if counts[clue] > 1)
        for _, clue in shared[:CLUES]:
            holders[clue].append(number)
    return {pair for some in holders.values() for pair in combinations(some[:CROWD], 2)}
