from playwright.sync_api import expect

from tests.browser import PHONE
from tests.factories import make_member, make_project


def test_a_phone_shows_an_admin_every_tab(page_for, transactional_db):
    page = page_for(make_member(make_project(), "ada", "admin"), viewport=PHONE)
    page.goto("/projects/study/")
    tabs = page.get_by_role("navigation", name="Project").get_by_role("link")
    expect(tabs.first).to_be_in_viewport()
    expect(tabs.last).to_be_in_viewport()
