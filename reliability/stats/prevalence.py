"""A label's share of a corpus, from a random sample of it and a model's answer for every item.

Items fall in two classes: those that the model gave the label, and the rest. The checked rate
within each, weighted by the class's size, is right however wrong the model is. The interval holds
every share that a test of the two rates, at their effective sample sizes, would not reject.
"""

from dataclasses import dataclass
from math import hypot

import numpy as np

from reliability.stats.arrays import Floats, Ints, Mask
from reliability.stats.intervals import Figure

Z = 1.959964
MIN_CHECKED = 10
MIN_DOCUMENTS = 5
# With fewer checked items than this in a class, the label is estimated from the sample alone.
MIN_IN_CLASS = 2


@dataclass(frozen=True)
class Sample:
    # Items × labels: the share of the item's answers that gave the label.
    checked: Floats
    # The inverse of each item's chance of being here.
    weight: Floats
    # A code for each item's document; an item without one has a code of its own.
    document: Ints
    # The share of the corpus's documents that the sample touches. Until it is 1, the documents
    # count as a sample too.
    document_share: float = 0
    # Items × labels: whether the model gave the label.
    predicted: Mask | None = None
    # Equal for copies of one text and negative for other items; and each item's chance.
    text: Ints | None = None
    chance: Floats | None = None


def estimate(sample: Sample, raw_shares: Floats | None = None) -> list[Figure]:
    """Each label's figure. `raw_shares` are the shares of the corpus that the model gave each."""
    items, labels = sample.checked.shape
    if reason := too_little(sample.document, sample.document_share, sample.text):
        return [Figure(None, reason=reason)] * labels
    predicted, shares = np.zeros((items, labels), bool), np.zeros(labels)
    if sample.predicted is not None and raw_shares is not None:
        given = sample.predicted.sum(axis=0)
        usable = np.minimum(given, items - given) >= MIN_IN_CLASS
        predicted, shares = sample.predicted & usable, raw_shares * usable
    # From here on the first axis is the class.
    share = np.array([shares, 1 - shares])
    weight = np.array([predicted, ~predicted]) * sample.weight[:, None]
    weight /= np.maximum(weight.sum(axis=1, keepdims=True), 1e-300)
    rate = (weight * sample.checked).sum(axis=1).clip(0, 1)
    errors = (share[:, None] * weight * (sample.checked - rate[:, None])).sum(axis=0)
    size = 1 / np.maximum(_concentration(sample, weight), 1e-12) / _document_effect(sample, errors)
    value = (share * rate).sum(axis=0)
    # The upper end is the lower end of the opposite, and one search finds both.
    both = _lowest(np.tile(share, 2), np.hstack([rate, 1 - rate]), np.tile(size, 2))
    bounds = [value, both[:labels], 1 - both[labels:]]
    return [Figure(*column) for column in np.clip(bounds, 0, 1).round(9).T.tolist()]


def share_difference(a: Figure, b: Figure) -> Figure:
    """Return one group's share less another's, with an interval made from their two intervals.

    This is Newcombe's (1998) method, which keeps the skew of a rare label's interval.

    >>> [round(x, 2) for x in share_difference(Figure(0.5, 0.2, 0.8), Figure(0.4, 0, 0.8))[:3]]
    [0.1, -0.4, 0.6]
    """
    if a.reason or b.reason:
        return Figure(None, reason=a.reason or b.reason)
    (first, a_low, a_high), (second, b_low, b_high) = np.array([a[:3], b[:3]], float).tolist()
    below, above = hypot(first - a_low, b_high - second), hypot(a_high - first, second - b_low)
    return Figure(first - second, first - second - below, first - second + above)


def too_little(document: Ints, document_share: float, text: Ints | None = None) -> str | None:
    """Why checked items from these documents can give no estimate, if they cannot."""
    items, documents = document.size, np.unique(document).size
    if items < MIN_CHECKED:
        return f"Fewer than {MIN_CHECKED} blind items have an independent answer."
    if text is not None and (text < 0).sum() + np.unique(text[text >= 0]).size < MIN_CHECKED:
        return f"The checked blind items are copies of fewer than {MIN_CHECKED} texts."
    if documents < MIN_DOCUMENTS and document_share < 1:
        return f"The checked blind items come from fewer than {MIN_DOCUMENTS} of the documents."
    return None


def _concentration(sample: Sample, weight: Floats) -> Floats:
    """Sum the squared weights in each class, with the copies of a text as one unit.

    A text that was certain to be drawn adds no doubt as a unit, so only its single items do.
    """
    total: Floats = (weight**2).sum(axis=1)
    if sample.text is None or sample.chance is None:
        return total
    copied = np.flatnonzero(sample.text >= 0)
    code = np.unique(sample.text[copied], return_inverse=True)[1]
    own = weight[:, copied]
    of_text = np.zeros_like(own)
    np.add.at(np.swapaxes(of_text, 0, 1), code, np.swapaxes(own, 0, 1))
    doubt = 1 - sample.chance[copied, None]
    return total + (doubt * own * (of_text[:, code] - own)).sum(axis=1)


def _lowest(share: Floats, rate: Floats, size: Floats) -> Floats:
    """The least weighted sum of the classes' rates that the sample does not reject.

    A Lagrange multiplier pulls the rates down along their likeliest path, and bisection finds
    where the test fails. Each class counts by the kinder of the score and likelihood-ratio
    statistics: the first is too strict towards 0 for a rare label, the second away from it.
    """
    from scipy.special import rel_entr

    weak, strong = np.full(share.shape[1], -5.0), np.full(share.shape[1], 30.0)
    for _ in range(28):
        middle = (weak + strong) / 2
        pull = np.exp(middle) * share / size
        lowered = 2 * rate / (1 + pull + np.sqrt(np.maximum((1 + pull) ** 2 - 4 * pull * rate, 0)))
        lowered = np.minimum(lowered, rate)
        score = (rate - lowered) ** 2 / np.maximum(lowered * (1 - lowered), 1e-300)
        ratio = 2 * (rel_entr(rate, lowered) + rel_entr(1 - rate, 1 - lowered))
        rejected = (size * np.minimum(score, ratio)).sum(axis=0) > Z**2
        weak, strong = np.where(rejected, weak, middle), np.where(rejected, middle, strong)
    return (share * lowered).sum(axis=0)


def _document_effect(sample: Sample, errors: Floats) -> Floats | float:
    """How many times larger the variance is because items of one document are alike."""
    document = np.unique(sample.document, return_inverse=True)[1]
    count = int(document.max()) + 1
    if count == len(document) or sample.document_share >= 1:
        return 1.0
    from scipy.special import stdtrit

    totals = np.zeros((count, errors.shape[1]))
    np.add.at(totals, document, errors)
    by_item = np.maximum((errors**2).sum(axis=0), 1e-300)
    ratio = np.maximum((totals**2).sum(axis=0) / by_item * count / (count - 1), 1)
    # The ratio is itself estimated from few documents, which Student's t allows for.
    ratio *= (stdtrit(count - 1, 0.975) / Z) ** 2
    return 1 + (1 - sample.document_share) * (ratio - 1)
