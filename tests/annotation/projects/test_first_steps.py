import re

from playwright.sync_api import expect

from annotation.accounts.links import new_link
from annotation.jobs.runner import catch_up
from annotation.models import Assignment, Job, Link
from tests.browser import serious_violations
from tests.journeys.people import open_tab


def test_from_the_first_page_to_two_peoples_answers(live_server, new_page):
    def create_account(page, name):
        page.get_by_label("Username").fill(name)
        page.get_by_label("Password", exact=True).fill("a long phrase")
        page.get_by_label("Password confirmation").fill("a long phrase")
        page.keyboard.press("Enter")

    def annotate(page):
        page.get_by_role("link", name="Start annotating").click()
        if page is admin:
            page.get_by_role("button", name="Start annotating").click()
        expect(page.get_by_text("Win a prize").first).to_be_visible()
        page.keyboard.press("1")
        with page.expect_response(re.compile("/answers/$")):
            page.keyboard.press("Enter")

    admin = new_page()
    admin.goto(live_server.url + new_link(Link.Purpose.FIRST_ADMIN))
    create_account(admin, "boss")
    admin.get_by_role("link", name="New project").click()
    admin.get_by_label("Name", exact=True).fill("Junk mail")
    admin.get_by_label("Labels", exact=True).fill("Spam\nHam")
    assert serious_violations(admin) == []
    admin.get_by_role("button", name="Create the project").click()
    admin.get_by_role("link", name="Load texts").click()
    file = {"name": "mail.csv", "mimeType": "text/csv", "buffer": b"text\nWin a prize today\n"}
    admin.set_input_files("input[type=file]", file)
    admin.get_by_role("button", name="Preview").click()
    with admin.expect_navigation():
        admin.get_by_role("button", name=re.compile("^Load")).click()
    catch_up(Job.objects.filter(kind="load"))
    admin.get_by_text("Loaded 1 item").wait_for()
    admin.get_by_role("link", name="Junk mail", exact=True).click()
    annotate(admin)

    open_tab(admin, "Team")
    admin.get_by_label("Name").fill("Coder")
    admin.get_by_role("button", name="Make their link").click()
    coder = new_page()
    coder.goto(admin.locator("#new-link").input_value())
    assert serious_violations(admin) == []
    create_account(coder, "coder")
    annotate(coder)
    assert Assignment.objects.filter(status="answered", item__state="agreed").count() == 2
