"""How well answers match gold."""

from collections.abc import Sequence
from typing import Any

import numpy as np

from annotation.codebook import LabelIds, Question
from annotation.codebook.levels import levels
from classifier.learn import Flags


def indicators(question: Question, answers: Sequence[LabelIds]) -> Flags:
    """Return resolved answers as a table of answers × labels."""
    table = np.zeros((len(answers), len(question.labels)), bool)
    rows = np.repeat(np.arange(len(answers)), [len(answer) for answer in answers])
    table[rows, [question.position[id] for answer in answers for id in answer]] = True
    return table


def harmonic_mean(a: Any, b: Any) -> Any:
    return 2 * a * b / np.maximum(a + b, 1e-12)


def precision_recall(gold: Flags, given: Flags) -> tuple[np.ndarray, np.ndarray]:
    """Return both for each label. A label that was never given has precision 0."""
    right = (gold & given).sum(axis=0)
    return right / np.maximum(given.sum(axis=0), 1), right / np.maximum(gold.sum(axis=0), 1)


def summary(gold: Flags, given: Flags) -> dict[str, float]:
    """Return macro averages over the labels that occur in gold, and the share of exact matches.

    `f` is the harmonic mean of macro precision and macro recall; `macro_f1` is the mean F1.
    """
    used = gold.any(axis=0)
    precision, recall = (figures[used] for figures in precision_recall(gold, given))
    count = max(used.sum(), 1)
    return {
        "accuracy": float((gold == given).all(axis=1).sum() / max(len(gold), 1)),
        "precision": float(precision.sum() / count),
        "recall": float(recall.sum() / count),
        "f": float(harmonic_mean(precision.sum(), recall.sum()) / count),
        "macro_f1": float(harmonic_mean(precision, recall).sum() / count),
    }


def score(
    question: Question, gold: Sequence[LabelIds], given: Sequence[LabelIds]
) -> dict[str, Any]:
    """Measure a rater's answers against gold.

    Args:
        question: The question that both answer.
        gold: The right answer for each item, from `question.answer`.
        given: The rater's answer for each item, in the same order.

    Returns:
        What `summary` gives, with `items`, `labels` by name, and `levels` for a tree.

    >>> from annotation.codebook.question_spec import from_names
    >>> question = from_names(["A", "B"])
    >>> a, b = question.answer(["A"]), question.answer(["B"])
    >>> found = score(question, [a, a, b, b], [a, b, b, b])
    >>> found["accuracy"], found["labels"]["A"]["recall"], round(found["macro_f1"], 3)
    (0.75, 0.5, 0.733)
    """
    truth, guess = indicators(question, gold), indicators(question, given)
    precision, recall = precision_recall(truth, guess)
    columns = zip(precision, recall, truth.sum(axis=0), guess.sum(axis=0), strict=True)
    return {
        "items": len(gold),
        **summary(truth, guess),
        "labels": {
            label.name: {
                "precision": float(p),
                "recall": float(r),
                "f1": float(harmonic_mean(p, r)),
                "gold": int(in_gold),
                "predicted": int(predicted),
            }
            for label, (p, r, in_gold, predicted) in zip(question.labels, columns, strict=True)
        },
        "levels": {
            name: summary(
                *(
                    indicators(level.question, list(map(level.project, one)))
                    for one in (gold, given)
                )
            )
            for name, level in levels(question).items()
        },
    }
