"""A label's share of a corpus, from a random sample of it and a model's answer for every item.

Items fall in two classes: those that the model gave the label, and the rest. The checked rate
within each, weighted by the class's size, is right however wrong the model is. Each class has a
Wilson interval on its effective sample size, and the two are joined by MOVER (Zou and Donner).
"""

from dataclasses import dataclass

import numpy as np
from numpy.typing import NDArray

from reliability.stats.arrays import Floats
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
    document: NDArray[np.intp]
    # The share of the corpus's documents that the sample touches. They are worked through whole,
    # so until it is 1 the documents are a sample too.
    document_share: float = 0
    # Items × labels: whether the model gave the label.
    predicted: NDArray[np.bool_] | None = None


def estimate(sample: Sample, raw_shares: Floats | None = None) -> list[Figure]:
    """Each label's figure. `raw_shares` are the shares of the corpus that the model gave each."""
    items, labels = sample.checked.shape
    if reason := too_little(sample.document, sample.document_share):
        return [Figure(None, reason=reason)] * labels
    predicted, shares = np.zeros((items, labels), bool), np.zeros(labels)
    if sample.predicted is not None and raw_shares is not None:
        given = sample.predicted.sum(axis=0)
        usable = np.minimum(given, items - given) >= MIN_IN_CLASS
        predicted, shares = sample.predicted & usable, raw_shares * usable
    value, below, above = np.zeros((3, labels))
    for members, share in ((predicted, shares), (~predicted, 1 - shares)):
        rate, low, high = _class_rate(sample, members)
        value += share * rate
        below += (share * (rate - low)) ** 2
        above += (share * (high - rate)) ** 2
    bounds = np.clip([value, value - np.sqrt(below), value + np.sqrt(above)], 0, 1)
    return [Figure(*column) for column in bounds.round(9).T.tolist()]


def too_little(document: NDArray[np.intp], document_share: float) -> str | None:
    """Why checked items from these documents can give no estimate, if they cannot."""
    items, documents = document.size, np.unique(document).size
    if items < MIN_CHECKED:
        return f"Fewer than {MIN_CHECKED} blind items have an independent answer."
    if documents < MIN_DOCUMENTS and document_share < 1:
        return f"The checked blind items come from fewer than {MIN_DOCUMENTS} of the documents."
    return None


def _class_rate(sample: Sample, members: NDArray[np.bool_]) -> tuple[Floats, Floats, Floats]:
    """The checked rate of each label among its members, with the ends of its interval."""
    weight = members * sample.weight[:, None]
    weight /= np.maximum(weight.sum(axis=0), 1e-300)
    rate = (weight * sample.checked).sum(axis=0).clip(0, 1)
    size = 1 / np.maximum((weight**2).sum(axis=0), 1e-12)
    size /= _document_effect(sample, weight * (sample.checked - rate))
    centre = (rate * size + Z**2 / 2) / (size + Z**2)
    margin = Z * np.sqrt(rate * (1 - rate) * size + Z**2 / 4) / (size + Z**2)
    return rate, centre - margin, centre + margin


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
