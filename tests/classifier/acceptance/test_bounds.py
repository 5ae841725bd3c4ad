"""The promise holds on fresh items, wherever on the curve it is picked."""

import numpy as np
import pytest
from scipy.optimize import isotonic_regression

from classifier.acceptance.bounds import MIN_CHECKED, Checked, find_cuts


def simulate(random, size, copies=1):
    """A simulated model that is right as often as it says, less a tenth of its doubt."""
    confidence = np.repeat(random.beta(6, 1, size), copies)
    wrong = np.repeat(random.random(size), copies) < 1.1 * (1 - confidence)
    return confidence, wrong.astype(float), np.repeat(np.arange(size), copies)


@pytest.mark.parametrize(
    ("checked", "fresh", "copies"), [(150, 3000, 1), (1500, 60, 1), (80, 900, 5)]
)
def test_all_bounds_hold_at_once_on_fresh_items(checked, fresh, copies):
    random, failures = np.random.default_rng(0), 0
    for _ in range(60):
        confidence, wrong, text = simulate(random, checked, copies)
        sample = Checked(confidence, wrong, np.ones(wrong.size), text)
        confidence, wrong, text = simulate(random, fresh, copies)
        cuts = find_cuts(sample, confidence, text)
        assert cuts[-1].accepted == wrong.size
        failures += any(wrong[confidence >= cut.threshold].mean() > cut.bound for cut in cuts)
    assert failures <= 3


def test_calibration_is_isotonic_regression_on_the_bands():
    levels, wrong_in_100 = [0.9, 0.8, 0.7, 0.6, 0.5], np.array([9, 3, 30, 20, 50])
    confidence = np.repeat(levels, 100)
    wrong = (np.tile(np.arange(100), 5) < np.repeat(wrong_in_100, 100)).astype(float)
    text = np.arange(500)
    cuts = find_cuts(Checked(confidence, wrong, np.ones(500), text), confidence, text)
    assert [cut.threshold for cut in cuts] == levels
    expected = 1 - isotonic_regression(wrong_in_100 / 100).x
    assert [cut.calibrated for cut in cuts] == pytest.approx(expected)


def test_copies_of_a_few_texts_are_too_few():
    ones = np.ones(900)
    checked = Checked(ones, 0 * ones, ones, np.arange(900) % (MIN_CHECKED - 1))
    assert find_cuts(checked, ones, np.arange(900)) == []
