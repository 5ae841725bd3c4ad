"""A report speaks for the corpus or says why not: with copies, and with work unfinished."""

import random

import numpy as np
import pytest

from annotation.codebook import question_spec
from annotation.formats import Source
from annotation.items import blind, order
from annotation.items.additions import NewItem
from benchmarks import sampling
from reliability.project.figures import project_report
from reliability.report.from_file import file_report
from tests.factories import answer, make_member, make_project
from tests.study import exported, table

pytestmark = [pytest.mark.django_db, pytest.mark.only_on_sqlite]


def yes_or_no_project(items, **options):
    codebook = question_spec.from_names({"Yes", "No"}, multiple=False, scale="nominal")
    return make_project(codebook=codebook, items=items, **options)


def work(project, items):
    """Two simulated annotators answer. Texts that begin with "Yes" have that label."""
    draw, members = random.Random(0), [make_member(project, name) for name in ("ana", "bo")]
    for item in list(items):
        for member in members:
            slips = "stock" not in item.text and draw.random() < 0.08
            answer(member, item, "Yes" if item.text.startswith("Yes") != slips else "No")


def stock_project():
    texts = [f"Yes, stock line {n % 3}" for n in range(60)] + [f"No {n}" for n in range(340)]
    return yes_or_no_project(texts)


def long_document():
    """Its first fifth has the label."""
    items = [
        NewItem(str(n), f"{'Yes' if n < 200 else 'No'} {n}", document="d") for n in range(1000)
    ]
    return yes_or_no_project(items)


@pytest.mark.parametrize("case", [sampling.CASES[n] for n in (0, 4, 6)], ids=lambda case: case.name)
def test_simulated_intervals_cover_at_every_stage(case):
    given, held = sampling.simulate(case, runs=15, random=np.random.default_rng(1))
    assert (given[-1] == 15).all()
    assert held.sum() >= 0.93 * given.sum()


def test_stock_lines_count_by_their_share_in_a_project_and_in_its_export():
    project = stock_project()
    work(project, project.items.all())
    whole, found = project_report(project), project_report(project, {"basis": "blind"})
    assert found["method"]["weighted"]
    assert found["labels"]["Yes"]["count"] > 120
    assert found["alpha"]["low"] < whole["alpha"]["value"] < found["alpha"]["high"]
    share = found["prevalence"]["Yes"]
    assert share["low"] < whole["labels"]["Yes"]["share"] < share["high"] < 0.36

    from_file = file_report(Source("answers.csv", exported(project, "answers")))
    for basis in ("blind", "unassisted"):
        expected = whole["bases"][basis]["alpha"]
        assert from_file["bases"][basis]["alpha"] == pytest.approx(expected, abs=0.01)


def test_copies_in_a_file_widen_the_interval():
    def width(text_of):
        rows = (
            {"item": n, "text": text_of(n), "annotator": who, "label": "AB"[n % 20 < limit]}
            for n in range(200)
            for who, limit in (("ana", 9), ("bo", 12))
        )
        alpha = file_report(table(rows))["alpha"]
        return alpha["high"] - alpha["low"]

    assert width(lambda n: f"{'Text' if n < 100 else 'TEXT'} {n % 20}") > 3 * width(str)


def test_a_sample_that_lacks_a_common_text_gives_a_reason_until_it_is_drawn_again():
    project = stock_project()
    project.items.filter(text__endswith="line 0").update(blind=False, chance=0.2)
    work(project, project.items.filter(blind=True))
    report = project_report(project, {"basis": "blind"})
    assert "missing from the blind sample" in report["prevalence"]["Yes"]["reason"]
    assert "missing from the blind sample" in report["verdict"]["outlook"]
    blind.redraw(project)
    assert project_report(project, {"basis": "blind"})["shortfall"] is None


def test_early_blind_work_speaks_for_a_document_and_the_rest_does_not():
    project = long_document()
    work(project, project.items.order_by("rank")[:200])
    report = project_report(project)
    assert (report["basis"], report["verdict"]["status"]) == ("unassisted", "unknown")
    assert "The blind answers are spread" in report["verdict"]["outlook"]
    assert project_report(project, {"basis": "blind"})["shortfall"] is None
    assert report["prevalence"]["Yes"]["value"] < 0.5


def test_part_of_a_document_done_in_reading_order_gives_reasons():
    project = long_document()
    order.restore_ranks(project, project.items.all())
    work(project, project.items.filter(blind=True, position__lt=400))
    report = project_report(project, {"basis": "blind"})
    assert report["verdict"]["status"] == "unknown"
    assert "parts of them" in report["verdict"]["outlook"]
    assert "parts of them" in report["prevalence"]["Yes"]["reason"]
