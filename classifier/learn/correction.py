"""Labels corrected for a model's errors, for use in a regression.

References
----------
Egami, Hinck, Stewart and Wei (2023), Using Imperfect Surrogates for Downstream Inference:
Design-based Supervised Learning for Social Science Applications of Large Language Models.
"""

import numpy as np

from reliability.stats.arrays import Floats, Mask


def corrected(predicted: Floats, human: Floats, chance: Floats) -> Floats:
    """Return each prediction plus its error over its chance of being checked.

    `human` is NaN for an item that was not checked. The mean is unbiased whatever the model does.

    >>> corrected(np.array([1, 1, 0]), np.array([np.nan, 0, 0.5]), np.full(3, 0.25)).tolist()
    [1.0, -3.0, 2.0]
    """
    error = np.nan_to_num(human - predicted)
    return predicted + np.divide(error, chance, out=np.zeros(error.size), where=chance > 0)


def chances_of_check(
    draw: Floats, blind: Mask, checked: Mask, set_aside: Mask, *, is_thinned: bool = False
) -> Floats:
    """Return each item's chance of being checked by now, within one load.

    That is its chance in the `draw`, times the share of the blind sample that is `checked`. Blind
    items that are `set_aside` stand only for themselves, and the checked ones for all the rest.
    A sample that `is_thinned` has lost items since the draw, so it is scaled to the load's size.

    >>> blind, checked = np.array([[1, 1, 0, 0], [1, 0, 0, 0]], bool)
    >>> chances_of_check(np.full(4, 0.5), blind, checked, np.zeros(4, bool)).tolist()
    [0.25, 0.25, 0.25, 0.25]
    """
    had_chance = draw > 0
    # Items from a time with no blind sample are spoken for by the others.
    draw = np.where(had_chance, draw, draw[had_chance].mean())
    done = (1 / draw[checked]).sum()
    if is_thinned:
        share = done / np.count_nonzero(~set_aside)
    else:
        stood_for = (1 / draw[blind & had_chance]).sum() / had_chance.mean() - set_aside.sum()
        share = min(done / stood_for, 1)
    return np.where(set_aside, 1, np.minimum(draw * share, 1))
