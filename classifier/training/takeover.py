"""Whether a new version is to replace the one in use."""

from collections.abc import Sequence

import numpy as np

from annotation.codebook import LabelIds, Question
from classifier.learn import Example
from classifier.learn.folds import text_keys
from classifier.learn.scores import indicators
from reliability.stats import jackknife
from reliability.stats.arrays import encode
from reliability.stats.units import unit_codes

MIN_ITEMS = 30
# On a large gold standard a loss too small to matter can still be told from chance.
MIN_LOSS = 0.01


def reason_to_keep(
    question: Question,
    old_name: str,
    *,
    gold: Sequence[LabelIds],
    old: Sequence[LabelIds],
    new: Sequence[LabelIds],
    examples: Sequence[Example],
    must_win: bool = False,
) -> str:
    """If the new version is worse than the old beyond doubt, return why; otherwise "".

    The score is F1 over all labels at once, which for single labels is accuracy. Unlike exact
    matches, it does not reward a model of label sets for staying silent.

    Between a quick and a thorough version, the new one `must_win`: it is not just the same model
    with more gold.
    """
    if len(gold) < MIN_ITEMS:
        few = f"Only {len(gold)} held-out gold items could compare it with {old_name}."
        return few if must_win else ""
    # No document gets a negative code.
    document = encode(["", *(example.document for example in examples)])[0][1:] - 1
    unit = unit_codes(document, np.unique(text_keys(examples), return_inverse=True)[1])
    truth = indicators(question, gold)
    scores = []
    for answers in (old, new):
        given = indicators(question, answers)
        right = np.bincount(unit, 2 * (truth & given).sum(axis=1))
        total = np.bincount(unit, truth.sum(axis=1) + given.sum(axis=1))
        # The score on everything, then without each unit.
        right, total = (sums.sum() - np.r_[0, sums] for sums in (right, total))
        scores.append(right / np.maximum(total, 1))
    gain = scores[1] - scores[0]
    figure = jackknife(gain[0], gain[1:], fisher=False)
    highest = gain[0] if figure.high is None else figure.high
    is_good_enough = gain[0] > 0 if must_win else highest >= 0 or gain[0] > -MIN_LOSS
    if is_good_enough:
        return ""
    digits = 3 if must_win else 2
    return (
        f"It scored {scores[1][0]:.{digits}f} against {scores[0][0]:.{digits}f} for {old_name} "
        f"on the same {len(gold):,} held-out gold items."
    )
