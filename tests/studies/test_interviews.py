"""Interviews that two people mark: their pilot's meeting, and the file for NVivo."""

import io
import zipfile
from xml.etree import ElementTree

import pytest
from playwright.sync_api import expect

from annotation.items.additions import NewItem
from annotation.rounds.pilots import end_pilot
from reliability.project.figures import project_report
from reliability.report.words import describe_meetings
from tests.annotation.passages.study import EVIDENCE, RELEVANT
from tests.annotation.rounds.teams import begin
from tests.factories import answer, api_client, make_member, make_project, signed_in

TEXT = "😀 Lee says so. " + "And then we talked for a while. " * 80 + "Prices will rise."


@pytest.mark.django_db(transaction=True)
def test_the_meeting_draws_a_long_texts_passages_beside_the_answers(page_for):
    project = make_project(codebook={"questions": [EVIDENCE]}, items=[TEXT])
    admin, item = make_member(project, "kim", "admin"), project.items.get()
    ann, bob = make_member(project, "ann"), make_member(project, "bob")
    pilot = begin(project, "Pilot", items=1)
    source = {"start": 2, "end": 5, "label": "Source"}
    claim = {"start": len(TEXT) - 5, "end": len(TEXT) - 1, "label": "Claim"}
    answer(ann, item, evidence=[source, claim])
    answer(bob, item, evidence=[source])
    end_pilot(pilot, by=None)
    api_client(admin).post("/api/v1/projects/study/rounds/1/meeting/")
    assert "left out of these figures" in describe_meetings(project_report(project))[0]

    page = page_for(admin)
    page.goto("/projects/study/rounds/1/meeting/?at=1")
    expect(page.locator('.passage.offered[data-tag="Claim · ann"]')).to_be_in_viewport()
    expect(page.locator(".given").first).to_be_in_viewport()
    page.get_by_role("region", name="Text").evaluate("text => text.scrollTo(0, 0)")
    expect(page.locator('.passage[data-tag="✓ Source"]')).to_be_in_viewport()


@pytest.mark.django_db
def test_an_interview_goes_to_nvivo_as_one_text_with_every_coding_in_its_place():
    def turn(key, text, prompt=None):
        about = {"speaker": "Lee"} | ({"in reply to": f"Kim: {prompt}"} if prompt else {})
        return NewItem(key, text, document="lee", metadata=about)

    items = [
        turn("1", "I laughed 😀.\r\nThen I left.", "And you?"),
        NewItem("alone", "A note."),
        turn("2", "It was late."),
        turn("3", "Prices 😀 will rise.", "What next?"),
    ]
    project = make_project(codebook={"questions": [RELEVANT, EVIDENCE]}, items=items)
    ann, by_key = make_member(project, "ann"), {one.key: one for one in project.items.all()}
    for key, start, end in (("1", 14, 18), ("3", 9, 18)):
        claim = {"start": start, "end": end, "label": "Claim"}
        answer(ann, by_key[key], relevant=["Yes"], evidence=[claim])

    pages = signed_in(make_member(project, "kim", "curator"))
    assert 'name="whole_documents" checked' in pages.get("/projects/study/export/").text
    query = {"what": "answers", "format": "qdpx", "offsets": "utf16", "whole_documents": "on"}
    file = pages.get("/projects/study/export/download/", query).getvalue()
    archive = zipfile.ZipFile(io.BytesIO(file))
    root = ElementTree.fromstring(archive.read("project.qde"))
    sources = {one.get("name"): one for one in root.findall(".//{*}TextSource")}
    assert sources.keys() == {"lee", "alone"} and root.find("{*}Notes") is None
    path = sources["lee"].get("plainTextPath").replace("internal://", "sources/")
    text = archive.read(path).decode()
    assert text == (
        "Kim: And you?\n\nLee: I laughed 😀.\nThen I left.\n\nIt was late.\n\n"
        "Kim: What next?\n\nLee: Prices 😀 will rise."
    )
    names = {one.get("guid"): one.get("name") for one in root.findall(".//{*}Code")}
    units, coded = text.encode("utf-16-le"), set()
    for one in sources["lee"].findall("{*}PlainTextSelection"):
        start, end = (2 * int(one.get(side)) for side in ("startPosition", "endPosition"))
        label = names[one.find(".//{*}CodeRef").get("targetGUID")]
        coded.add((label, units[start:end].decode("utf-16-le")))
    assert coded == {
        ("Yes", "I laughed 😀.\nThen I left."),
        ("Claim", "Then"),
        ("Yes", "Prices 😀 will rise."),
        ("Claim", "will rise"),
    }
