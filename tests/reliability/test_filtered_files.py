"""A file's variable that depends on a filter is measured only where it was asked."""

import pytest

from annotation.codebook import spec
from annotation.formats import ReadOptions, Source
from reliability.report.from_file import file_report
from tests.factories import CLIMATE

SHEET = """item,annotator,relevant,frames
1,ana,Yes,Conflict|Economy
1,bo,Yes,Conflict
2,ana,Yes,Economy
2,bo,No,
3,ana,No,
3,bo,No,
4,ana,Yes,Morality
4,bo,Yes,Morality
5,ana,Yes,Economy
5,bo,Yes,Morality
"""


def frames_in(text, codebook=None, **options):
    report = file_report(Source("a.csv", text.encode()), ReadOptions(**options), codebook)
    report = report.get("questions", {"frames": report})["frames"]
    return report["answers"], pytest.approx(report["alpha"]["value"])


@pytest.mark.parametrize("options", [{}, {"question": "frames"}, {"label": "frames"}])
@pytest.mark.parametrize("text", [SHEET, SHEET.replace("5,bo,Yes,Morality", "5,bo,Yes,(none)")])
def test_the_figures_are_the_same_without_the_codebook(text, options):
    answers, alpha = frames_in(text, **options)
    assert answers == 7
    assert alpha.expected == frames_in(text, spec.from_spec(CLIMATE))[1]


def test_empty_cells_mean_none_if_the_user_says_so_or_no_filter_explains_them():
    assert frames_in(SHEET, empty="none")[0] == 10
    assert frames_in(SHEET.replace("5,bo,Yes,Morality", "5,bo,Yes,"))[0] == 10


@pytest.mark.parametrize("name", ["label", "relevant"])
def test_a_wide_export_that_only_says_yes_gains_no_answers(name):
    text = f"item,{name} by ana,{name} by bo\n1,Yes,Yes\n2,Yes,\n3,,Yes\n"
    codebook = spec.from_spec(CLIMATE if name == "relevant" else {"labels": ["Yes", "No"]})
    assert file_report(Source("a.csv", text.encode()), None, codebook)["answers"] == 4
