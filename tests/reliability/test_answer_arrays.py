"""Answers that a user makes from arrays of their own, and sends to other processes."""

import pickle

import numpy as np
import pytest

from reliability import stats
from reliability.stats.pairs import pair_tallies


def made_up(width, dtype=np.intp):
    value = np.random.default_rng(0).integers(width - 8, width, 400).astype(dtype)
    return stats.Answers(np.arange(400) // 2, np.arange(400) % 2, value, range(width), "ab")


@pytest.mark.parametrize(("width", "dtype"), [(20, np.int8), (60_000, np.int32)])
def test_narrow_codes_make_the_same_pairs(width, dtype):
    [narrow], [wide] = (pair_tallies(made_up(width, one)) for one in (dtype, np.intp))
    assert narrow.tally.value.tolist() == wide.tally.value.tolist()


def test_answers_that_were_measured_can_be_pickled():
    answers = made_up(8)
    figure, _ = stats.alpha(answers).figure(), answers.in_order
    assert stats.alpha(pickle.loads(pickle.dumps(answers))).figure() == figure
