"""What people do in the browser, on a real server, with no help from the database."""

import csv
import io
import re
from pathlib import Path

from playwright.sync_api import expect

CURRENT = ".sentence[aria-current]"


def create_account(page, link, name):
    page.goto(link)
    page.get_by_label("Username").fill(name)
    page.get_by_label("Password", exact=True).fill("a long phrase")
    page.get_by_label("Password confirmation").fill("a long phrase")
    with page.expect_navigation():
        page.keyboard.press("Enter")
    return page


def open_tab(page, name):
    tabs = page.get_by_role("navigation", name="Project")
    tab = page.get_by_role("link", name=name, exact=True, include_hidden=True)
    tabs.wait_for()
    for menu in tabs.locator("details").filter(has=tab).all():
        menu.locator("summary").click()
    tabs.locator(tab).click()
    page.wait_for_load_state()


def create_project(admin, name, scheme):
    admin.get_by_role("link", name="New project").click()
    admin.get_by_label("Name", exact=True).fill(name)
    admin.locator(f"input[value={scheme}]").check()
    admin.get_by_role("button", name="Create the project").click()


def upload(admin, files):
    open_tab(admin, "Load")
    admin.set_input_files("input[type=file]", files)
    admin.get_by_role("button", name="Preview").click()
    admin.get_by_role("button", name=re.compile("^Load")).click()
    return admin.get_by_text(re.compile(r"^Loaded \d")).inner_text()


def invite(admin, page, name, role):
    open_tab(admin, "Team")
    admin.get_by_label("Name").fill(name)
    admin.get_by_label("Role").select_option(role)
    admin.get_by_role("button", name="Make their link").click()
    return create_account(page, admin.locator("#new-link").input_value(), name)


def annotate(page, count, keys_for):
    """Answer by keyboard. Gives each text that was shown, and whether it came with a suggestion."""
    open_tab(page, "Annotate")
    shown, keys = [], []
    for _ in range(count):
        text = page.locator(CURRENT).inner_text()
        shown.append((text, page.locator("#suggestion").is_visible()))
        before, keys = keys, keys_for(text)
        # One key twice, with no time to read in between, would be a double press.
        if before[-1:] == keys[:1]:
            page.wait_for_timeout(300)
        for key in keys:
            page.keyboard.press(key)
        expect(page.locator(CURRENT)).not_to_have_text(text, use_inner_text=True)
    expect(page.locator("#save-state")).to_have_attribute("data-state", "saved")
    return shown


def answer_in_bulk(page, count, labels_for):
    """Answer as a program would, in the page's sign-in. Gives the same as `annotate`."""
    api = re.sub(r"(/projects/[^/]+/).*", r"/api/v1\1", page.url)
    token = next(one["value"] for one in page.context.cookies() if "csrf" in one["name"])

    def post(path, **sent):
        reply = page.request.post(api + path, data=sent, headers={"X-CSRFToken": token})
        assert reply.ok, reply.text()
        return reply.json()

    shown, served = [], post("next/")
    for _ in range(count):
        item = served["item"]
        shown.append((item["text"], bool(served["suggestion"])))
        served = post("answers/", item=item["id"], labels=labels_for(item["text"]))["next"]
    return shown


def take_next_step(page, title):
    """Follow the guide, whose one next step must be this."""
    open_tab(page, "Guide")
    step = page.locator(".next-step").get_by_role("link")
    expect(step).to_have_text(title)
    step.click()


def download(page, what):
    open_tab(page, "Export")
    with page.expect_download() as started:
        page.get_by_role("button", name=f"Download {what} as CSV").click()
    text = Path(started.value.path()).read_text(encoding="utf-8-sig")
    return list(csv.DictReader(io.StringIO(text)))
