"""The curator's desk with several questions, in Chromium."""

from playwright.sync_api import expect

from goldstandard.decisions.outcomes import decide
from tests.browser import serious_violations
from tests.goldstandard.conftest import NO, YES, make_climate_team, states_of
from tests.goldstandard.test_pages import QUEUE, desk, press

ARTICLE = "\n\n".join(
    ["The river rose again, and the council met to discuss what it costs. " * 8] * 12
)


def open_questions(page):
    rows = page.locator(".question:not(.closed)")
    return rows.evaluate_all("(rows) => rows.map((row) => row.dataset.question)")


def test_only_disputed_questions_are_open_and_a_filter_opens_its_own(transactional_db, page_for):
    team = make_climate_team(per_item=3, items=[ARTICLE, "Second.", "Third."])
    first = team.coded(0, YES | {"note": "<i>Hard</i>"}, YES | {"tone": ["4"]}, NO | {"sources": 0})
    second = team.coded(1, YES, YES, YES | {"tone": ["2"]})
    page = desk(page_for, team.kim)
    assert open_questions(page) == ["relevant", "sources"]
    expect(page.locator("[data-question=note]")).to_contain_text("<i>Hard</i>")
    press(page, "Space")
    assert page.locator(".item-body").evaluate("(body) => body.scrollTop") > 200

    press(page, "z")
    assert open_questions(page) == ["relevant", "frames", "tone", "sources"]
    expect(page.locator("[data-question=frames] .pick[aria-pressed=true]")).to_contain_text(
        "Economy"
    )
    assert serious_violations(page) == []
    press(page, "Enter", "v", "v", "Enter")
    expect(page.locator("#last")).to_contain_text("relevant: Yes · tone: 4 · sources: 0")
    assert states_of(first) == {
        "relevant": ("decided", "Yes"),
        "frames": ("agreed", "Economy"),
        "tone": ("decided", "4"),
        "sources": ("decided", "0"),
    }

    assert open_questions(page) == ["tone"]
    page.locator("#decide").click()
    expect(page.locator("#hint")).to_have_text("“tone” needs an answer.")
    page.locator("[data-question=sources]").click()
    page.get_by_role("textbox", name="sources").fill("9")
    expect(page.locator("#decide")).to_contain_text("Overrule")
    press(page, "Shift+D")
    expect(page.locator("#last")).to_contain_text("sources: 9")
    assert (states_of(second)["tone"][0], states_of(second)["sources"][1]) == ("disputed", "9")
    press(page, "ArrowLeft")
    expect(page.locator("#item:visible")).to_contain_text("Second.")
    assert states_of(second)["sources"] == ("agreed", "2")


def test_curators_share_an_item_by_question_and_a_spot_check_keeps_all(transactional_db, page_for):
    team = make_climate_team(items=3)
    first, second = (team.coded(n, YES, YES | {"tone": ["3"], "sources": 5}) for n in range(2))
    agreed = team.coded(2, NO, NO)
    page = page_for(team.kim)
    page.goto(f"{QUEUE}?question=tone")
    expect(page.locator("#work")).to_be_visible()
    assert open_questions(page) == ["tone"]
    decide(team.lee, item_id=first.pk, answers={"sources": 5})
    decide(team.lee, item_id=second.pk, answers={"tone": ["5"]}, note="Shrill.")
    press(page, "z", "Enter", "v", "Enter")
    expect(page.locator("#refusals")).to_contain_text('lee got there first, and decided "tone"')
    assert (states_of(first)["tone"][1], states_of(first)["sources"][1]) == ("1", "5")
    page.get_by_role("button", name="Open it again").click()
    expect(page.locator("[data-question=tone]")).to_contain_text("5 Decided by lee · Shrill.")
    page.get_by_role("button", name="Overrule").click()
    expect(page.locator("#last")).to_contain_text("tone: 3")

    page.goto(f"{QUEUE}?queue=spot_check")
    expect(page.locator("#decide")).to_contain_text("Keep")
    assert open_questions(page) == []
    press(page, "Enter")
    expect(page.get_by_text("Nothing to spot-check")).to_be_visible()
    assert states_of(agreed) == {"relevant": ("decided", "No"), "sources": ("decided", "2")}
