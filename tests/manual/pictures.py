"""Makes the manual's pictures anew: scripts/test tests/manual/pictures.py

It is run as a test for the sake of the server and the browser. Its name keeps it out of the suite.
"""

from playwright.sync_api import expect

from tests.manual.walk import DEAL, SLUG, Walk
from tests.needs import ROOT

WINDOW = {"width": 1000, "height": 560}
MARGIN = 10
PROJECT = f"/projects/{SLUG}/"


def save(page, name, first=None, last=None):
    """Take the window, or the part of the page from one element down to another."""
    page.mouse.move(0, 0)
    area = {}
    if first:
        top, end = page.locator(first).first.bounding_box(), page.locator(last).last.bounding_box()
        clip = {"x": 0, "y": top["y"] - MARGIN, "width": WINDOW["width"]}
        clip["height"] = end["y"] + end["height"] + MARGIN - clip["y"]
        area = {"clip": clip, "full_page": True}
    page.screenshot(path=ROOT / "docs" / "pictures" / f"{name}.png", animations="disabled", **area)


def test_take_the_pictures(page_for, tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    walk = Walk()
    walk.prepare()
    walk.run("start_round")
    ada, admin = (page_for(walk.member(name), viewport=WINDOW) for name in ("ada", "admin"))

    ada.goto(f"{PROJECT}annotate/")
    expect(ada.get_by_text("What is the headline mainly about?").first).to_be_visible()
    ada.keyboard.press("1")
    save(ada, "annotating")
    ada.close()

    walk.code(30, is_pilot=True)
    admin.goto(f"{PROJECT}rounds/1/meeting/")
    admin.get_by_role("button", name="End the pilot and begin the meeting").click()
    # The page's words are about this disagreement.
    expect(admin.locator(".item-text")).to_contain_text(DEAL)
    save(admin, "meeting", ".page-head", "main > *")

    walk.revise_codebook()
    walk.code(140)
    admin.goto(f"{PROJECT}gold/")
    expect(admin.get_by_text("What is the headline mainly about?").first).to_be_visible()
    save(admin, "dispute")

    walk.settle_disputes()
    admin.goto(f"{PROJECT}reliability/")
    save(admin, "reliability", "#report .card", "#questions")
