"""Two public studies as one project each, against the figures in their SOURCE.txt."""

import pytest
from django.core.management import call_command

from annotation.models import Project
from tests.needs import shared
from tests.study import command_json

pytestmark = [pytest.mark.django_db, pytest.mark.only_on_sqlite]


def figures(report):
    return report["answers"], report["items"], report["annotators"], report["alpha"]["value"]


def test_narrative_framing_has_23_questions():
    call_command("start_project", "frames", shared("data", "narrative-framing", "annotations.csv"))
    project = Project.objects.get()
    assert len(project.codebook.questions) == 23
    assert len(project.codebook.question("re4").labels) == 3
    assert dict(project.members.values_list("name", "answered")) == {
        f"annotator{n}": count for n, count in enumerate((408, 394, 30, 140), start=1)
    }
    assert not project.items.filter(vacancies__gt=0).exists()
    for name, alpha in {"ec2": 0.6999, "mo2": 0.5152, "co1": 0.4478, "hi1": 0.0644}.items():
        report = command_json("report", "frames", f"--question={name}")
        assert figures(report) == (972, 428, 4, pytest.approx(alpha, abs=5e-5))


def test_cebab_has_a_file_for_each_of_five_questions():
    expected = {
        "stars": (16_810, 3_362, 153, 0.4698),
        "food": (15_530, 3_105, 167, 0.7499),
        "service": (12_968, 2_591, 165, 0.7629),
        "ambiance": (11_380, 2_275, 162, 0.6380),
        "noise": (9_329, 1_865, 156, 0.6842),
    }
    files = [shared("data", "cebab", f"{name}.csv") for name in (*expected, "texts")]
    call_command("start_project", "cebab", *files)
    project = Project.objects.get()
    assert project.item_count == 3_362
    assert [question.name for question in project.codebook.questions] == list(expected)
    reports = command_json("report", "cebab")["questions"]
    for name, (*counts, alpha) in expected.items():
        assert figures(reports[name]) == (*counts, pytest.approx(alpha, abs=5e-5))
