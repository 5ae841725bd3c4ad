"""From probabilities to an answer, its confidence, and how much of it is safe to suggest."""

from dataclasses import dataclass
from functools import lru_cache

import numpy as np

from annotation.codebook import LabelIds, Question
from annotation.codebook.levels import levels
from classifier.learn import Flags, Floats, Partial, precise
from classifier.learn.blend import grouping
from classifier.learn.scores import harmonic_mean

RIGHT = 0.9
BACK_OFF = ("category", "factor_valence", "factor")
# How often a label may be given, as a multiple of its expected count. Thresholds that are free to
# maximise F give some labels three times their true count. With little gold, more must be given
# to find the right ones: the upper limit falls from the first figure to the second as gold grows.
LOWEST_RATIO = 0.9
GOLD_SIZES, HIGHEST_RATIOS = (200, 2_000), (2.0, 1.3)
ENOUGH = 30


@dataclass(frozen=True, eq=False)
class Step:
    """A level of a tree to back off to."""

    members: Floats  # score columns × this level's labels
    options: list[tuple[str, str, LabelIds]]  # level, name and the labels within


@lru_cache(maxsize=4)
def steps(question: Question) -> list[Step]:
    found = []
    for name in BACK_OFF:
        if name in levels(question) and not question.multiple:
            level = levels(question)[name]
            within: dict[int, list[int]] = {label.id: [] for label in level.question.labels}
            for label in question.labels:
                if not label.node.retired:
                    within[level.coarse_id[label.id]].append(label.id)
            options = [(name, c.name, tuple(sorted(within[c.id]))) for c in level.question.labels]
            found.append(Step(grouping(question, name), options))
    return found


def fit_thresholds(question: Question, chances: Floats, gold: Flags) -> Floats:
    """From held-out probabilities: a threshold for each label of a set, or each level of a tree."""
    if question.multiple:
        return label_thresholds(chances[:, :-1], gold[:, :-1])
    cuts, left = [], np.ones(len(gold), bool)
    for members in [None, *(step.members for step in steps(question))]:
        mass, truth = (chances, gold) if members is None else (chances @ members, gold @ members)
        sure = mass.max(axis=1)
        right = truth[np.arange(len(gold)), mass.argmax(axis=1)] > 0
        cuts.append(_cut(sure[left], right[left]))
        left &= sure < cuts[-1]
    return np.array(cuts, np.float32)


def _cut(sure: Floats, right: Flags) -> float:
    """The lowest confidence above which 90% were right, with a standard error to spare."""
    order, counts = np.argsort(-sure), np.arange(1, len(sure) + 1)
    accuracy = np.cumsum(right[order]) / counts - np.sqrt(RIGHT * (1 - RIGHT) / counts)
    passing = np.flatnonzero((accuracy >= RIGHT) & (sure[order] > 0.5))
    if len(passing) and passing[-1] >= ENOUGH:
        return float(sure[order[passing[-1]]])
    return RIGHT if (sure >= RIGHT).sum() < ENOUGH else np.inf


def label_thresholds(chances: Floats, gold: Flags) -> Floats:
    """The thresholds of highest expected F on these items, for a model trained on this gold."""
    size, counts = len(chances), gold.sum(axis=0)
    if size < ENOUGH:
        return np.full(gold.shape[1], 0.4, np.float32)
    ranked = -np.sort(-chances, axis=0)
    # Expected hits, not counted ones: counts would let chance pick each label's threshold.
    hits = np.cumsum(ranked, axis=0, dtype=float)
    highest = np.interp(np.log(len(gold)), np.log(GOLD_SIZES), HIGHEST_RATIOS)
    ratios = np.linspace(LOWEST_RATIO, highest, 7)
    given = np.clip(np.round(np.outer(ratios, hits[-1])).astype(int), 1, size)
    found = np.take_along_axis(hits, given - 1, axis=0)
    precision, recall = found / given, found / np.maximum(hits[-1], 1e-9)
    labels, used = np.arange(len(counts)), np.flatnonzero(counts)
    chosen = np.full(len(counts), len(ratios) // 2)
    # One label at a time: moved all at once, they swing between precision and recall.
    both = np.stack([precision, recall])
    totals = both[:, chosen[used], used].sum(axis=1)
    for label in np.tile(used, 3).tolist():
        options = (totals - both[:, chosen[label], label])[:, None] + both[:, :, label]
        chosen[label] = harmonic_mean(*options).argmax()
        totals = options[:, chosen[label]]
    last = given[chosen, labels] - 1
    between = (ranked[last, labels] + ranked[np.minimum(last + 1, size - 1), labels]) / 2
    # A label that is likelier than not is always given, and an unlikely one never.
    return np.where(counts > 0, np.clip(between, 0.03, 0.5), 0.5).astype(np.float32)


def choose(question: Question, chances: Floats, thresholds: Floats) -> Flags:
    """The best answers, as a table like `chances` whose last column is "none applies"."""
    given = np.zeros(chances.shape, bool)
    if question.multiple:
        given[:, :-1] = chances[:, :-1] > thresholds
    empty = np.flatnonzero(~given.any(axis=1))
    given[empty, chances[empty].argmax(axis=1)] = True
    return given


def back_off(
    question: Question, chances: Floats, thresholds: Floats
) -> tuple[Flags, list[Partial | None]]:
    """Which full answers are sure enough, and for the others the finest level that is."""
    partials: list[Partial | None] = [None] * len(chances)
    if not steps(question):
        return np.ones(len(chances), bool), partials
    whole = chances.max(axis=1) >= thresholds[0]
    left = ~whole
    for step, cut in zip(steps(question), thresholds[1:], strict=True):
        mass = (precise(chances) @ step.members).astype(np.float32)
        sure = left & (mass.max(axis=1) >= cut)
        for row in np.flatnonzero(sure):
            best = mass[row].argmax()
            level, name, labels = step.options[best]
            partials[row] = Partial(level, name, labels, min(float(mass[row, best]), 1))
        left &= ~sure
    return whole, partials


def uncertainty(question: Question, chances: Floats) -> Floats:
    """One minus the margin of the best label; for sets, the doubt of the most open labels."""
    if question.multiple:
        doubt = 1 - abs(2 * chances[:, :-1] - 1)
        return np.sort(doubt, axis=1)[:, -3:].mean(axis=1)
    second, best = np.partition(chances, -2, axis=1)[:, -2:].T
    return 1 - (best - second)


def priority(question: Question, uncertainty: Floats, novelty: Floats, keys: np.ndarray) -> Floats:
    """What to label first. A fixed draw for each text keeps like items from coming all at once."""
    draw = keys % 1000 / 1000
    # For sets, the uncertain items are mostly those with many labels, and they skew the gold.
    shares = (0.1, 0.7, 0.2) if question.multiple else (0.6, 0.3, 0.1)
    return np.dot(shares, [uncertainty, novelty, draw])
