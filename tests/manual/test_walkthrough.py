"""The commands of the walk through a study, as they stand in the page."""

import csv
from pathlib import Path

import docx
import pyreadstat
import pytest

from tests.manual.walk import Walk

pytestmark = pytest.mark.only_on_sqlite


@pytest.fixture
def walk(db, tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    made = Walk()
    made.prepare()
    return made


def rows_of_the_table():
    """Give the cells of the Word file's table, by question."""
    rows = docx.Document("reliability.docx").tables[0].rows[1:]
    return {row.cells[0].text: [cell.text for cell in row.cells] for row in rows}


def test_a_team_gets_from_the_spreadsheet_to_the_table(walk):
    walk.run("start_round")
    walk.code(30, is_pilot=True)
    assert "topic" in walk.run("report companies --round", "end_round")
    walk.revise_codebook()
    walk.code(140)
    walk.settle_disputes()
    walk.run("report", "export")

    assert walk.left == ["intercoder load companies simulated-answers.csv"]
    assert "110" in rows_of_the_table()["topic"]
    with Path("companies.csv").open(encoding="utf-8-sig", newline="") as file:
        rows = list(csv.DictReader(file))
    assert {row["topic_source"] for row in rows} == {"agreed", "decided"}
    assert all(bool(row["blame"]) == (row["tone"] == "Bad") for row in rows)
    frame, described = pyreadstat.read_sav("companies.sav")
    assert len(frame) == len(rows) == 140
    assert described.variable_value_labels["tone"] == {1: "Bad", 2: "Neutral", 3: "Good"}


def test_someone_alone_gets_there_with_the_simulated_answers(walk):
    walk.run("load", "report companies --word")
    assert walk.project.items.filter(state="disputed").exists()
    assert list(rows_of_the_table()) == ["topic", "tone", "blame"]
    assert "140" in rows_of_the_table()["topic"]
