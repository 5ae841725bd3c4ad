"""The alternative annotator test: whether a model could stand in for one of the annotators.

Each annotator is left out in turn, and they and the model are scored against the other answers.

References
----------
Calderon, Reichart and Dror (2025), The Alternative Annotator Test for LLM-as-a-Judge.
"""

from collections.abc import Sequence
from typing import NamedTuple

import numpy as np

from annotation.codebook.question_spec import scale_values
from reliability.stats.arrays import Floats, Ints, distinct, sums
from reliability.stats.study import Study

# By how much an annotator may lead and still be replaced: the paper's figure for trained coders.
DEFAULT_EPSILON = 0.15
MIN_ITEMS = 30
FALSE_DISCOVERY_RATE = 0.05
PASSING_RATE = 0.5


class Duel(NamedTuple):
    """One annotator against a model. It is all that a test at any ε needs to know of them."""

    items: int
    # The mean and standard deviation of their lead, which is 1, 0 or -1 on each item.
    lead: float
    spread: float
    # The share of items on which the model did at least as well.
    advantage: float


class Outcome(NamedTuple):
    winning_rate: float
    advantage_probability: float
    # For each duel: its p-value, and whether the model won it.
    p: list[float]
    won: list[bool]

    @property
    def passes(self) -> bool:
        return self.winning_rate >= PASSING_RATE


def duels(study: Study, made: Ints) -> dict[int, Duel]:
    """Return, by rater code, the duel of each annotator who has enough items.

    `made` is the model's value code for each item code. Every answered item has one, and has two
    answers or more. The copies of a text count as one item, since they are not independent.

    >>> from annotation.codebook import question_spec
    >>> question = question_spec.from_names({"no", "yes"}, multiple=False, scale="nominal")
    >>> rows = [(item, who, question.answer(["yes"])) for item in range(30) for who in "ab"]
    >>> study = Study.from_rows(question, rows)
    >>> duels(study, study.answers.value[::2])[0]
    Duel(items=30, lead=0.0, spread=0.0, advantage=1.0)
    """
    answers = study.answers
    if not len(answers):
        return {}
    lead = _leads(study, made[answers.item])
    text = np.unique(answers.units(by_document=False), return_inverse=True)[1][answers.item]
    span = int(text.max()) + 1
    keys, cell = distinct(answers.rater.astype(np.int64) * span + text)
    rater, copies = keys // span, np.bincount(cell)
    lead, advantage = (np.bincount(cell, term) / copies for term in (lead, lead <= 0))
    count = np.bincount(rater)
    mean = np.bincount(rater, lead) / np.maximum(count, 1)
    variance = np.bincount(rater, (lead - mean[rater]) ** 2) / np.maximum(count - 1, 1)
    # Rounding drops the last bits, which depend on the order of the rows.
    mean, spread = mean.round(13), np.sqrt(variance).round(13)
    return {
        code: Duel(items, mean[code].item(), spread[code].item(), total / items)
        for code, (items, total) in enumerate(
            zip(count.tolist(), np.bincount(rater, advantage).tolist(), strict=True)
        )
        if items >= MIN_ITEMS
    }


def alt_test(fought: Sequence[Duel], epsilon: float = DEFAULT_EPSILON) -> Outcome:
    """Test, for each of at least one duel, that the annotator's mean lead is below ε.

    >>> alt_test([Duel(100, 0.02, 0.4, 0.9), Duel(100, 0.2, 0.5, 0.7)]).won
    [True, False]
    """
    from scipy.special import stdtr

    items, lead, spread, advantage = np.array(fought, float).T
    varies = spread > 0
    t = (lead - epsilon) * np.sqrt(items) / np.where(varies, spread, 1)
    p = np.where(varies, stdtr(items - 1, t), lead >= epsilon)
    # The Benjamini-Yekutieli procedure, which allows for the duels sharing their items.
    ranks, rising = np.arange(1, p.size + 1), np.sort(p)
    below = rising <= FALSE_DISCOVERY_RATE * ranks / (p.size * (1 / ranks).sum())
    won = p <= rising[below].max(initial=-1)
    return Outcome(won.mean().item(), advantage.mean().item(), p.tolist(), won.tolist())


def scale_numbers(study: Study) -> Floats | None:
    """Return the number of each value code, or None where answers can only match or differ."""
    question, values = study.question, study.answers.values
    if question.scale == "nominal" or question.multiple:
        return None
    if study.has_numbers:
        return np.array(values, float)
    # "None applies" has no place on a scale.
    return None if () in values else np.array(scale_values(question))


def _leads(study: Study, predicted: Ints) -> Floats:
    """Return, for each answer, 1 if it is nearer the others than the model is, -1, or 0."""
    answers = study.answers
    item, given = answers.item, answers.value
    if (numbers := scale_numbers(study)) is None:
        cell = distinct(item.astype(np.int64) * len(answers.values) + given)[1]
        is_same = given == predicted
        for_model = sums(item, is_same, answers.sizes.size)[item] - is_same
        return np.sign(np.bincount(cell)[cell] - 1 - for_model)
    # Whoever is nearer the mean of the others has the lower root mean squared error.
    own = numbers[given]
    others = (sums(item, own, answers.sizes.size)[item] - own) / (answers.sizes[item] - 1)
    off, own_off = abs(numbers[predicted] - others), abs(own - others)
    return np.where(abs(off - own_off) <= 1e-12 * abs(numbers).max(), 0, np.sign(off - own_off))
