"""Tables 2, 3 and 4 of Ishita et al. (2010), for any gold standard."""

from collections.abc import Mapping, Sequence
from itertools import product
from typing import Any

import numpy as np

from annotation.codebook import NONE_APPLIES, LabelIds, Question
from annotation.errors import InputError
from annotation.progress import Progress, no_progress
from classifier.learn import Example, Flags, paper
from classifier.learn.folds import assign_folds
from classifier.learn.scores import indicators, score, summary

GOLD = "Gold"
# Table 2's columns. The paper leaves out the last pair.
CONDITIONS = (("oracle", 1), ("oracle", 2), ("threshold", 1), ("threshold", 2))


def tables(
    question: Question,
    examples: Sequence[Example],
    answers: Sequence[LabelIds],
    others: Mapping[str, Mapping[int, LabelIds]] | None = None,
    *,
    variant: paper.Variant = paper.BEST,
    progress: Progress = no_progress,
) -> dict[str, Any]:
    """Compute Tables 2, 3 and 4 of Ishita et al. (2010).

    Tables 3 and 4 cover the examples that another annotator answered, or all if there is none.

    Args:
        question: A question with labels.
        examples: The texts that have gold.
        answers: Each example's gold, from `question.answer`.
        others: By annotator's name, their answers by the example's index.
        variant: The classifier of Tables 3 and 4. Table 2 tries them all.
        progress: Is told the name of each step, and the share of the work that is done.

    Returns:
        - `table2`: rows of `k`, `selection`, `train`, `weighting` and `f`.
        - `table3`: rows of `rater`, `items`, `f` and `macro_f1`; the classifier's comes last.
        - `table4`: rows of `rater`, `items` and `counts` by label name; gold's comes first.
        - `threshold`, and `scores`: `scores.score` of the classifier in Tables 3 and 4.
    """
    gold = indicators(question, answers)
    collection = paper.Collection(examples)
    table2, threshold = _table2(collection, examples, gold, variant, progress)
    others = {name: answered for name, answered in (others or {}).items() if answered}
    shared = sorted({index for answered in others.values() for index in answered})
    shared = shared or list(range(len(examples)))

    progress("Holding out documents", 0.85)
    folds = assign_folds(examples, paper.FOLDS)
    scores = np.zeros(gold.shape)
    for number in np.unique(folds[shared]):
        train, test = np.flatnonzero(folds != number), np.flatnonzero(folds == number)
        scores[test] = collection.label_scores(train, gold[train], test, [variant])[variant]
    given = paper.choose(question, scores, threshold)
    ids = np.array([label.id for label in question.labels])
    predicted = {index: tuple(sorted(ids[given[index]].tolist())) for index in shared}

    raters = [*others.items(), (f"{variant.k}-NN {variant.weighting}", predicted)]
    table3, table4 = [], [_counts(question, GOLD, gold[shared])]
    for name, answered in raters:
        theirs = indicators(question, list(answered.values()))
        figures = summary(gold[list(answered)], theirs)
        table3.append({"rater": name, "items": len(answered), **figures})
        table4.append(_counts(question, name, theirs))
    return {
        "table2": table2,
        "table3": table3,
        "table4": table4,
        "threshold": threshold,
        "scores": score(question, [answers[index] for index in shared], list(predicted.values())),
    }


def _table2(
    collection: paper.Collection,
    examples: Sequence[Example],
    gold: Flags,
    chosen: paper.Variant,
    progress: Progress,
) -> tuple[list[dict[str, Any]], float]:
    """The table, and the median of the thresholds that the folds chose for one variant."""
    labelled = np.flatnonzero(gold.any(axis=1))
    folds = assign_folds(
        [examples[index] for index in labelled.tolist()], paper.FOLDS, by_document=False
    )
    if len(np.unique(folds)) < paper.FOLDS:
        raise InputError(f"The paper's tables need {paper.FOLDS} different texts with a label.")
    ks = sorted({*paper.KS, chosen.k})
    variants = [paper.Variant(*values) for values in product(ks, paper.WEIGHTINGS, (1, 2))]
    given = {key: np.zeros_like(gold) for key in product(("oracle", "threshold"), variants)}
    thresholds = []
    for number in range(paper.FOLDS):
        progress("Cross-validating", 0.85 * number / paper.FOLDS)
        in_test, in_devtest = folds == number, folds == (number + 1) % paper.FOLDS
        test, devtest = labelled[in_test], labelled[in_devtest]
        train = labelled[~in_test & ~in_devtest]
        scored = collection.label_scores(train, gold[train], np.r_[test, devtest], variants)
        for variant, scores in scored.items():
            threshold = paper.best_threshold(scores[len(test) :], gold[devtest])
            on_test = scores[: len(test)]
            given["oracle", variant][test] = paper.oracle(on_test, gold[test])
            given["threshold", variant][test] = paper.above(on_test, threshold, force_one=True)
            if variant == chosen:
                thresholds.append(threshold)
    rows = [
        {"k": k, "selection": selection, "train": train, "weighting": weighting}
        | {
            "f": summary(
                gold[labelled], given[selection, paper.Variant(k, weighting, train)][labelled]
            )["f"]
        }
        for k, (selection, train), weighting in product(ks, CONDITIONS, paper.WEIGHTINGS)
    ]
    return rows, float(np.median(thresholds))


def _counts(question: Question, rater: str, table: Flags) -> dict[str, Any]:
    names = [label.name for label in question.labels]
    counts = dict(zip(names, table.sum(axis=0).tolist(), strict=True))
    counts[NONE_APPLIES] = int((~table.any(axis=1)).sum())
    return {"rater": rater, "items": len(table), "counts": counts}
