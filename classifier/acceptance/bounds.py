"""How wrong a model's surest labels can be, from a checked sample. It needs no database.

The thresholds are chosen from the confidences alone, and share one chance of failing. So the
bounds hold all at once, and the one that somebody picks from the curve holds too.
"""

from typing import NamedTuple

import numpy as np

from reliability.stats.arrays import Floats, Ints

# The chance that any bound of a curve is too low.
RISK = 0.05
MAX_CUTS = 20
# A threshold needs this many checked texts at or above it.
MIN_CHECKED = 30


class Checked(NamedTuple):
    """A random sample of items that people have answered, with one entry in each array for each."""

    confidence: Floats
    # The share of the item's answers from which the model's label differs.
    error: Floats
    # How many items it stands for.
    weight: Floats
    # Copies of a text share this, and count as one observation.
    text: Ints


class Cut(NamedTuple):
    """What comes of accepting every label with at least this confidence."""

    threshold: float
    # The calibrated confidence of the least sure labels that it accepts.
    calibrated: float
    accepted: int
    checked: int
    # The share of the accepted labels that is expected to be wrong, and the most that it may be.
    error: float
    bound: float


def find_cuts(checked: Checked, confidence: Floats, text: Ints) -> list[Cut]:
    """Return the curve for unchecked items of these confidences and texts, surest first.

    >>> sure = np.repeat([0.9, 0.6], 200)
    >>> wrong = np.r_[np.arange(200) < 4, np.arange(200) < 60].astype(float)
    >>> checked = Checked(sure, wrong, np.ones(400), np.arange(400))
    >>> for cut in find_cuts(checked, np.repeat([0.9, 0.6], 5000), np.arange(10_000)):
    ...     print(cut.threshold, cut.accepted, f"{cut.error:.1%}", f"{cut.bound:.1%}")
    0.9 5000 2.0% 5.1%
    0.6 10000 16.0% 20.1%
    """
    from scipy.special import betaincinv

    thresholds = [
        threshold
        for threshold in _even_steps(confidence)
        if np.unique(checked.text[checked.confidence >= threshold]).size >= MIN_CHECKED
    ]
    if not thresholds:
        return []
    above = [checked.confidence >= threshold for threshold in thresholds]
    weights = np.array([checked.weight[inside].sum() for inside in above])
    wrong = np.array([checked.weight[inside] @ checked.error[inside] for inside in above])
    checked_text, text = (np.unique(one, return_inverse=True)[1] for one in (checked.text, text))
    cuts = []
    for threshold, inside, error, calibrated in zip(
        thresholds, above, wrong / weights, _calibrate(weights, wrong), strict=True
    ):
        taken = text[confidence >= threshold]
        sample_size = _effective_size(np.bincount(checked_text[inside], checked.weight[inside]))
        # The accepted items are few too, and may by chance be worse than their kind.
        size = 1 / (1 / sample_size + 1 / _effective_size(np.bincount(taken)))
        # Clopper and Pearson's limit.
        level = 1 - RISK / len(thresholds)
        bound = betaincinv(error * size + 1, (1 - error) * size, level) if error < 1 else 1
        figures = taken.size, int(inside.sum()), float(error), float(bound)
        cuts.append(Cut(float(threshold), float(calibrated), *figures))
    return cuts


def _even_steps(confidence: Floats) -> Floats:
    """Return the confidences that each let in another twentieth of the items, highest first."""
    ranked = np.sort(confidence)[::-1]
    places = np.ceil(np.arange(1, MAX_CUTS + 1) * ranked.size / MAX_CUTS).astype(int) - 1
    return np.unique(ranked[places])[::-1] if ranked.size else ranked


def _effective_size(weights: Floats | Ints) -> float:
    """Return how many equal observations these unequal ones are worth, by Kish's formula."""
    return float(weights.sum() ** 2 / (weights**2).sum())


def _calibrate(weights: Floats, wrong: Floats) -> Floats:
    """Return the share that is right between each two thresholds, from running totals.

    This is isotonic regression by its min-max formula: a lower confidence is never rated higher.
    """
    total, lost = np.r_[0, weights], np.r_[0, wrong]
    spans = total[None, 1:] - total[:-1, None]
    rates = np.divide(
        lost[None, 1:] - lost[:-1, None], spans, out=np.full(spans.shape, np.inf), where=spans > 0
    )
    lowest_onwards = np.minimum.accumulate(rates[:, ::-1], axis=1)[:, ::-1]
    usable = np.triu(np.isfinite(lowest_onwards))
    return 1 - np.where(usable, lowest_onwards, 0).max(axis=0)
