"""The nearest-neighbour classifier of Ishita et al. (2010), with every variant that they tried."""

import math
from collections import Counter
from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from functools import cache

import numpy as np
from nltk.stem.snowball import SnowballStemmer
from scipy import sparse
from sklearn.feature_extraction.text import CountVectorizer

from annotation.codebook import LabelIds, Question
from annotation.errors import InputError
from classifier.learn import Example, Flags, Indices
from classifier.learn.folds import assign_folds, text_keys
from classifier.learn.scores import harmonic_mean, indicators

KS = (1, 3, 5, 10, 15, 20, 25, 30, 35, 40)
WEIGHTINGS = ("vote", "iw")
THRESHOLDS = np.arange(1, 26) / 100
RAREST_KEPT = 5
FOLDS = 10
CELLS = 4_000_000


@dataclass(frozen=True)
class Variant:
    """The defaults are the paper's best classifier."""

    k: int = 25
    weighting: str = "vote"
    # Train 1 repeats a sentence for each of its labels; Train 2 keeps its rarest label.
    train: int = 1

    def __post_init__(self) -> None:
        if self.k < 1 or self.weighting not in WEIGHTINGS or self.train not in (1, 2):
            raise InputError("The paper's model takes k from 1, vote or iw, and Train 1 or 2.")


BEST = Variant()


class Collection:
    """Sentences as word presence. As in the paper, rare terms are counted in all the examples.

    The `inputs` follow them as rows, and have no say in which terms are kept.
    """

    def __init__(self, examples: Sequence[Example], inputs: Sequence[Example] = ()) -> None:
        everything = [*examples, *inputs]
        stem = cache(SnowballStemmer("porter").stem)
        words = CountVectorizer(token_pattern=r"\w+").build_analyzer()
        stems = [[stem(word) for word in words(example.text)] for example in everything]
        counts = Counter(term for terms in stems[: len(examples)] for term in terms)
        kept = [term for term, count in counts.items() if count >= RAREST_KEPT] or [""]
        presence = CountVectorizer(analyzer=set, vocabulary=kept, dtype=np.float32)
        self.words = sparse.csr_array(presence.transform(stems))
        self.keys = text_keys(everything)

    def label_scores(
        self, train: Indices, gold: Flags, test: Indices, variants: Sequence[Variant]
    ) -> dict[Variant, np.ndarray]:
        """For each variant, each label's share of the votes of each test sentence's neighbours.

        `gold` has a row for each of `train`. Sentences tied with the kth vote too, as in Weka.
        """
        scores = {variant: np.zeros((len(test), gold.shape[1])) for variant in variants}
        for method in {variant.train for variant in variants}:
            rows, labels = _instances(gold, method)
            if not len(rows):
                continue
            chosen = [variant for variant in variants if variant.train == method]
            for start, squares in self._squared_distances(test, train[rows]):
                depth = min(max(variant.k for variant in chosen), len(rows))
                nearest = np.sort(np.partition(squares, depth - 1, axis=1)[:, :depth], axis=1)
                row, column = np.nonzero((squares <= nearest[:, -1:]) & np.isfinite(squares))
                near = squares[row, column]
                for variant in chosen:
                    votes = (near <= nearest[row, min(variant.k, depth) - 1]).astype(float)
                    if variant.weighting == "iw":
                        votes /= np.sqrt(near) + 0.001
                    np.add.at(scores[variant], (start + row, labels[column]), votes)
        return {v: s / np.maximum(s.sum(axis=1, keepdims=True), 1e-12) for v, s in scores.items()}

    def _squared_distances(self, test: Indices, train: Indices) -> Iterator[tuple[int, np.ndarray]]:
        known = self.words[train]
        known_sizes = known.sum(axis=1)
        step = max(1, CELLS // max(known.shape))
        for start in range(0, len(test), step):
            rows = test[start : start + step]
            block = self.words[rows].toarray()
            squares = block.sum(axis=1)[:, None] + known_sizes - 2 * (known @ block.T).T
            squares[self.keys[rows, None] == self.keys[train]] = np.inf
            yield start, np.ascontiguousarray(squares)


def _instances(gold: Flags, method: int) -> tuple[Indices, Indices]:
    """The sentence and the one label of each training instance."""
    if method == 1:
        rows, labels = np.nonzero(gold)
        return rows, labels
    rows = np.flatnonzero(gold.any(axis=1))
    return rows, np.where(gold[rows], gold.sum(axis=0), np.inf).argmin(axis=1)


def oracle(scores: np.ndarray, gold: Flags) -> Flags:
    """As many labels as gold has, plus ties, but none that scored 0."""
    wanted = gold.sum(axis=1, keepdims=True)
    lowest = np.take_along_axis(-np.sort(-scores, axis=1), np.maximum(wanted - 1, 0), axis=1)
    return (scores >= lowest - 1e-12) & (scores > 0) & (wanted > 0)


def above(scores: np.ndarray, threshold: float, *, force_one: bool) -> Flags:
    given = scores > threshold + 1e-12
    if force_one:
        given[np.arange(len(scores)), scores.argmax(axis=1)] = True
    return given


def best_threshold(scores: np.ndarray, gold: Flags) -> float:
    """Return the one at which `above`, forcing one label, has the highest F."""
    # How many of the thresholds each score is above, so that one count serves them all.
    passed = np.searchsorted(THRESHOLDS + 1e-12, scores)
    passed[np.arange(len(scores)), scores.argmax(axis=1)] = len(THRESHOLDS)
    used = gold.any(axis=0)
    passed, gold = passed[:, used], gold[:, used]
    shape = len(THRESHOLDS) + 1, gold.shape[1]
    cells = passed * shape[1] + np.arange(shape[1])
    given, right = (
        np.bincount(some, minlength=math.prod(shape)).reshape(shape)[:0:-1].cumsum(axis=0)[::-1]
        for some in (cells.ravel(), cells[gold])
    )
    precision, recall = right / np.maximum(given, 1), right / gold.sum(axis=0)
    return float(THRESHOLDS[harmonic_mean(precision.sum(axis=1), recall.sum(axis=1)).argmax()])


def choose(question: Question, scores: np.ndarray, threshold: float) -> Flags:
    """Threshold's answers. A codebook of one label an answer takes the top score."""
    if question.multiple:
        return above(scores, threshold, force_one=not question.allow_none)
    return above(scores, 1, force_one=True)


def predict(
    question: Question,
    examples: Sequence[Example],
    answers: Sequence[LabelIds],
    inputs: Sequence[Example],
    variant: Variant = BEST,
) -> list[tuple[LabelIds, float]]:
    """Label texts with the nearest-neighbour classifier of Ishita et al. (2010).

    Args:
        question: A question with labels.
        examples: The texts that have gold.
        answers: Each example's gold, from `question.answer`.
        inputs: The texts to label.
        variant: The number of neighbours, their weighting, and Train 1 or 2.

    Returns:
        Each input's answer, and its labels' mean share of the votes, which is not calibrated.

    >>> from annotation.codebook.question_spec import from_names
    >>> topic = from_names(["Sport", "Weather"])
    >>> examples = [Example(f"{word} {n}") for n in range(20) for word in ("goals", "rain")]
    >>> answers = [topic.answer([name]) for name in 20 * ["Sport", "Weather"]]
    >>> [(answer, votes)] = predict(topic, examples, answers, [Example("a goal")], Variant(k=5))
    >>> topic.format(answer), round(votes, 2)
    ('Sport', 1.0)
    """
    collection = Collection(examples, inputs)
    gold = indicators(question, answers)
    labelled = np.flatnonzero(gold.any(axis=1))
    in_devtest = assign_folds(examples, FOLDS, by_document=False)[labelled] == 0
    devtest, rest = labelled[in_devtest], labelled[~in_devtest]
    tuning = collection.label_scores(rest, gold[rest], devtest, [variant])[variant]
    test = len(examples) + np.arange(len(inputs))
    scores = collection.label_scores(labelled, gold[labelled], test, [variant])[variant]
    given = choose(question, scores, best_threshold(tuning, gold[devtest]))
    ids = np.array([label.id for label in question.labels])
    return [
        (tuple(sorted(ids[row].tolist())), float(shares[row].mean()) if row.any() else 0.0)
        for row, shares in zip(given, scores, strict=True)
    ]
