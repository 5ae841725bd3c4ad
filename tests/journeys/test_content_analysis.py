"""Five questions, from the editor through a pilot to the analysis file, against `serve`."""

import re

import pyreadstat
from playwright.sync_api import expect

from tests.journeys import people

QUESTIONS = """relevant: Yes, No
frames: Conflict, Economy, Morality
tone: 1, 2, 3, 4, 5
sources: number
note: text"""
FILLER = "The council met again, and nothing was settled. " * 12
# By the first word of an article: what the first and the second annotator press.
KEYS = {
    "Floods": ("1 1 2 Enter 4 3 Enter a Enter", "1 1 2 Enter 4 3 Enter Enter"),
    "Taxes": ("1 2 Enter 2 1 Enter Enter", "1 2 Enter 5 1 Enter Enter"),
    "Football": ("2 0 Enter Enter", "2 0 Enter Enter"),
}


def build_codebook(admin):
    admin.get_by_role("link", name="New project").click()
    admin.get_by_label("Name", exact=True).fill("Study")
    admin.locator("input[value=questions]").check()
    admin.get_by_role("textbox", name="Questions").fill(QUESTIONS)
    admin.get_by_role("button", name="Create the project").click()
    for name, kind in ("frames", "Any number of labels"), ("tone", "ordinal scale"):
        admin.locator("#question-list button", has_text=name).click()
        menu = admin.get_by_label("An answer is")
        menu.select_option(menu.locator("option", has_text=kind).inner_text())
        admin.get_by_role("button", name="Add a condition").click()
    admin.get_by_role("button", name="Review and publish").click()
    admin.get_by_role("button", name="Publish", exact=True).click()
    admin.wait_for_url("**/versions/")


def annotate(page, turn, count):
    people.open_tab(page, "Annotate")
    for _ in range(count):
        text = page.locator(people.CURRENT).inner_text()
        keys = KEYS[text.split()[0]][turn].split()
        for key in keys:
            page.keyboard.press(key)
        expect(page.locator(f"{people.CURRENT}:visible", has_text=text.split()[0])).to_be_hidden()
    expect(page.locator("#save-state")).to_have_attribute("data-state", "saved")


def hold_a_pilot(admin, team):
    """It takes two of the three items, which the study then codes afresh."""
    people.take_next_step(admin, "Start a pilot")
    admin.get_by_label("Number of items").fill("2")
    admin.get_by_role("button", name="Start the pilot").click()
    expect(admin.get_by_text("0 of 4 answers are in")).to_be_visible()
    for annotator in team:
        annotate(annotator, 0, 2)
        annotator.get_by_role("dialog").get_by_role("link", name="Stop here").click()
        expect(annotator.get_by_text("You have done your part of the pilot")).to_be_visible()
    people.take_next_step(admin, "Open the pilot")
    admin.get_by_role("link", name="Hold the meeting").click()
    admin.get_by_role("button", name="End the pilot and begin the meeting").click()
    expect(admin.get_by_text("The pilot has ended.")).to_be_visible()


def test_from_the_editor_to_the_analysis_file(pages):
    admin, *team = pages[:3]
    build_codebook(admin)
    rows = "".join(f'{word},"{word} today. ' + f"{FILLER}\n\n" * 6 + '",Herald\n' for word in KEYS)
    sheet = {
        "name": "news.csv",
        "mimeType": "text/csv",
        "buffer": f"id,text,outlet\n{rows}".encode(),
    }
    assert "3 items" in people.upload(admin, [sheet])
    for page, name in zip(team, "ab", strict=True):
        people.invite(admin, page, name, "annotator")
    hold_a_pilot(admin, team)
    for turn, annotator in enumerate(team):
        annotate(annotator, turn, len(KEYS))

    people.open_tab(admin, "Gold")
    expect(admin.locator(people.CURRENT)).to_contain_text("Taxes")
    for key in ("3", "Enter"):
        admin.keyboard.press(key)
    expect(admin.get_by_text("No disputes to decide")).to_be_visible()

    people.open_tab(admin, "Reliability")
    expect(admin.get_by_role("row", name=re.compile("^tone"))).to_contain_text("rdinal")

    by_item = {row["item"]: row for row in people.download(admin, "analysis")}
    columns = ("relevant", "frames_Conflict", "frames_Economy", "tone", "tone_source", "sources")
    assert {item: [row[name] for name in (*columns, "note")] for item, row in by_item.items()} == {
        "Floods": ["Yes", "1", "1", "4", "agreed", "3", "a"],
        "Taxes": ["Yes", "0", "1", "3", "decided", "1", ""],
        "Football": ["No", "", "", "", "not asked", "0", ""],
    }
    with admin.expect_download() as started:
        admin.get_by_role("button", name="Download analysis for SPSS").click()
    frame, described = pyreadstat.read_sav(started.value.path())
    assert described.variable_value_labels["relevant"] == {1: "Yes", 2: "No"}
    assert (list(frame["relevant"]), set(frame["outlet"])) == ([1, 1, 2], {"Herald"})
