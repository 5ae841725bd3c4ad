"""What makes a large report quick gives the figures that the plain way gives."""

import json

import numpy as np
import pytest
from scipy.special import stdtrit

from annotation.formats import Source
from reliability import stats
from reliability.report.from_file import file_report
from reliability.report.packed import json_texts
from reliability.stats import answers as answers_module
from reliability.stats.intervals import _students_t


def crowd(raters=20, items=60):
    random = np.random.default_rng(0)
    matrix = random.integers(4, size=(raters, items)).astype(float)
    matrix[random.random(matrix.shape) < 0.85] = np.nan
    return stats.Answers.from_matrix(matrix)


def test_students_t_is_scipys_at_any_degrees_of_freedom():
    degrees = np.r_[np.linspace(1, 30, 500), np.geomspace(30, 1e9, 500)]
    assert _students_t(degrees) == pytest.approx(stdtrit(degrees, 0.975), rel=1e-13)


@pytest.mark.parametrize("distance", [stats.Nominal(), stats.Ordinal(), stats.Interval(range(4))])
def test_alpha_without_a_rater_is_that_of_the_other_answers(distance):
    answers = crowd()
    for rater in range(20):
        expected = stats.alpha(answers.where(answers.rater != rater), distance).figure()
        found = stats.alpha(answers.tally_without(rater), distance).figure()
        assert found == pytest.approx(expected, abs=1e-11)


def test_a_report_is_the_same_in_parts_of_any_size_and_as_json(monkeypatch):
    answers = crowd()
    rows = map("{},coder {},{}".format, answers.item, answers.rater, answers.value)
    sheet = Source("a.csv", "\n".join(["item,annotator,label", *rows]).encode())
    report = file_report(sheet)
    assert json.loads("".join(json_texts(report))) == json.loads(json.dumps(report))
    monkeypatch.setattr(answers_module, "CACHED", 7)
    assert file_report(sheet)["by_annotator"] == report["by_annotator"]
