import pytest

from reliability.project.figures import project_report
from reliability.report.sections import numbers
from tests.factories import answer, make_member, make_project


@pytest.mark.django_db
@pytest.mark.parametrize(
    ("given", "titles"),
    [
        ([0, 1, 2], ["0", "1", "2"]),
        ([0, 31], ["0 to 4", "5 to 9", "10 to 14"]),
        ([0.5, 31], ["0.5 to below 5", "5 to below 10", "10 to below 15"]),
    ],
)
def test_ranges_of_whole_numbers_name_the_numbers_in_them(given, titles):
    project = make_project(codebook={"questions": [{"name": "n", "kind": "number"}]}, items=3)
    ana = make_member(project, "ana")
    for item, number in zip(project.items.all(), given, strict=False):
        answer(ana, item, n=number)
    (section,) = numbers.ranges(project_report(project, {"question": 1}))
    assert [row.cells[0] for row in section.rows[:3]] == titles
