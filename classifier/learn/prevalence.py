"""A label's share of only some items of a corpus, when the sample must also tell which those are.

`reliability.stats.prevalence` weights the checked rate in each predicted class by the class's
share. Here that share is one of the items in scope, so it is estimated, and widens the interval.
"""

from dataclasses import replace
from math import hypot

import numpy as np

from reliability.stats import Figure
from reliability.stats.arrays import Floats
from reliability.stats.prevalence import MIN_IN_CLASS, Sample, Z, estimate


def estimate_within(sample: Sample, raw_shares: Floats, in_scope: Floats) -> list[Figure]:
    """Return each label's share of the items in scope.

    `in_scope` is, for each checked item, the share of its answers that are in scope, and
    `sample.checked` is the rate among those. `raw_shares` are shares of the whole corpus.
    """
    if in_scope.min() == 1:
        return estimate(sample, raw_shares)
    assert sample.predicted is not None
    keep = in_scope > 0
    within = replace(
        sample,
        checked=sample.checked[keep],
        weight=(sample.weight * in_scope)[keep],
        document=sample.document[keep],
        predicted=sample.predicted[keep],
        text=None if sample.text is None else sample.text[keep],
        chance=None if sample.chance is None else sample.chance[keep],
    )
    share, error = _class_shares(sample, raw_shares, in_scope)
    # An error in a class's share matters as far as the two classes' rates differ.
    classes = np.array([sample.predicted[keep], ~sample.predicted[keep]])
    weight = classes * within.weight[:, None]
    given, other = (weight * within.checked).sum(axis=1) / np.maximum(weight.sum(axis=1), 1e-300)
    is_used = classes.sum(axis=1).min(axis=0) >= MIN_IN_CLASS
    margins = Z * error * abs(given - other) * is_used
    return list(map(_widened, estimate(within, share), margins.tolist()))


def _class_shares(sample: Sample, raw_shares: Floats, in_scope: Floats) -> tuple[Floats, Floats]:
    """Return the share of the items in scope that were given each label, and its standard error."""
    assert sample.predicted is not None
    # From here on the first axis is the class.
    classes = np.array([sample.predicted, ~sample.predicted])
    weight = classes * sample.weight[:, None]
    weight /= np.maximum(weight.sum(axis=1, keepdims=True), 1e-300)
    rate = np.maximum((weight * in_scope[:, None]).sum(axis=1), 1e-12)
    sizes = np.array([raw_shares, 1 - raw_shares]) * rate
    share = sizes[0] / sizes.sum(axis=0)
    # How much each item moves the log odds of that share. Documents and copies move it together.
    moves = weight * (in_scope[:, None] / rate[:, None] - 1)
    units, variances = [sample.document], []
    if sample.text is not None:
        units.append(np.where(sample.text >= 0, sample.text, -1 - np.arange(in_scope.size)))
    for unit in units:
        totals = np.zeros(moves.shape[1:])
        np.add.at(totals, np.unique(unit, return_inverse=True)[1], moves[0] - moves[1])
        variances.append((totals**2).sum(axis=0))
    return share, share * (1 - share) * np.sqrt(np.max(variances, axis=0))


def _widened(figure: Figure, margin: float) -> Figure:
    value, low, high = figure[:3]
    if value is None or low is None or high is None:
        return figure
    below, above = hypot(value - low, margin), hypot(high - value, margin)
    return Figure(value, max(value - below, 0), min(value + above, 1))
