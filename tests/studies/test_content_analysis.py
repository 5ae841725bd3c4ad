"""What a team with several questions and a filter meets on its way."""

import pytest
from django.core.files.uploadedfile import SimpleUploadedFile

from annotation.formats.codebooks import read_upload
from annotation.team.members import change_member
from goldstandard.bulk import steps
from reliability.project.figures import project_report
from reliability.report.advice import _more_items
from tests.factories import CLIMATE, answer, api_client, make_member, make_project

pytestmark = pytest.mark.django_db
YES = {"relevant": ["Yes"], "frames": [], "tone": ["2"], "sources": 1}
NO = {"relevant": ["No"], "sources": 1}


@pytest.fixture
def curator():
    """Item 1 has a disputed tone, 2 a disputed filter, and 3 is not relevant."""
    project = make_project(codebook=CLIMATE, items=3)
    ana, bo = make_member(project, "ana"), make_member(project, "bo")
    given = [(YES, YES | {"tone": ["3"]}), (YES, NO), (NO, NO)]
    for item, (first, second) in zip(project.items.order_by("id"), given, strict=True):
        answer(ana, item, **first)
        answer(bo, item, **second)
    return make_member(project, "cy", "curator")


@pytest.mark.parametrize(
    ("header", "cell", "is_required"), [("", "", False), (",required", ",yes", True)]
)
def test_remarks_in_a_sheet_are_optional_unless_it_says_otherwise(header, cell, is_required):
    sheet = f"variable,kind{header}\nrelevant,yes/no{cell}\nremarks,text{cell}\n"
    codebook = read_upload(SimpleUploadedFile("codebook.csv", sheet.encode()))
    assert [one.required for one in codebook.questions] == [True, is_required]


def test_items_behind_a_disputed_filter_are_not_asked_to_be_finished(curator):
    report = project_report(curator.project)["questions"]["tone"]
    assert (report["basis"], report["progress"]["open"]) == ("unassisted", 1)
    _, step = _more_items(report, 50, "item")
    assert step["title"] == "Code about 50 more items" and "None is left" in step["text"]


def test_items_can_be_read_for_one_question(curator):
    api, route = api_client(curator), "/api/v1/projects/study/items/"
    listed = api.get(route, {"question": "tone"}).data["results"]
    assert [(one["state"], sorted(a["labels"] for a in one["answers"])) for one in listed] == [
        ("disputed", [["2"], ["3"]]),
        ("open", [["2"]]),
        (None, []),
    ]
    first = f"{route}{listed[0]['id']}/"
    item = api.get(first, {"question": "relevant"}).data
    assert (item["state"], item["gold"]) == ("agreed", ["Yes"])
    assert [one["labels"] for one in item["history"]] == [["Yes"], ["Yes"]]
    assert api.get(first).data["gold"]["relevant"] == ["Yes"]
    assert api.get(first, {"question": "tones"}).status_code == 400


@pytest.mark.parametrize(("method", "left"), [("majority", 1), ("dawid_skene", 0)])
def test_proposals_lapse_when_answers_behind_them_are_set_aside_or_put_back(method, left):
    project = make_project(items=2, per_item=3, blind_share=0)
    team = [make_member(project, name) for name in ("ann", "bob", "cat", "dan", "eve")]
    kim, (first, second) = make_member(project, "kim", "curator"), project.items.order_by("id")
    change_member(team[0], by=None, quota=1)
    answer(team[4], first, "Power")
    change_member(team[4], by=None, set_aside=True)
    for item, people in ((first, team[:3]), (second, team[1:4])):
        for member, label in zip(people, ("Wealth", "Wealth", "Power"), strict=True):
            answer(member, item, label)
    batch = steps.propose(kim, method=method)
    assert steps.list_proposals(batch, 0).count() == 2
    # The first item keeps three answers, but its majority turns.
    change_member(team[0], by=None, set_aside=True)
    change_member(team[4], by=None, set_aside=False)
    assert steps.list_proposals(batch, 0).count() == left
