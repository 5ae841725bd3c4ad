from playwright.sync_api import expect

from tests.browser import PHONE, serious_violations
from tests.factories import make_member, make_project


def test_the_menus_work_by_keyboard_on_a_dark_phone(page_for, transactional_db):
    page = page_for(
        make_member(make_project(), "ada", "admin"), viewport=PHONE, color_scheme="dark"
    )
    page.goto("/projects/study/annotate/")
    tabs = page.get_by_role("navigation", name="Project")
    results, export = tabs.get_by_text("Results"), tabs.get_by_role("link", name="Export")
    expect(tabs.get_by_role("link", name="Settings")).to_be_in_viewport(ratio=1)
    page.keyboard.press("Escape")
    results.press("Enter")
    expect(export).to_be_in_viewport(ratio=1)
    assert serious_violations(page) == []
    page.keyboard.press("Escape")
    expect(export).to_be_hidden()
    page.keyboard.press("ArrowUp")
    expect(export).to_be_focused()
    page.keyboard.press("Tab")
    expect(export).to_be_hidden()
    results.press("ArrowUp")
    page.keyboard.press("Enter")
    expect(page).to_have_url("/projects/study/export/")
    expect(results).to_have_attribute("aria-current", "true")
