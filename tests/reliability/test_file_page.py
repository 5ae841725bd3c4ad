"""The page "Agreement of a file"."""

from playwright.sync_api import expect

from tests.browser import serious_violations
from tests.factories import make_member, make_project

PHONE = {"width": 390, "height": 800}
FILES = {"ana": "1,1,x\n2,2,y\n3,99,y\n", "bo": "1,1,x\n2,1,x\n3,3,y\n"}


def test_files_are_asked_about_and_measured_by_variable_on_a_phone(
    page_for, transactional_db, request
):
    page = page_for(make_member(make_project(), "ana"), viewport=PHONE)
    page.goto("/agreement/")
    files = [
        {"name": f"{name}.csv", "mimeType": "text/csv", "buffer": f"id,q1,<b>\n{rows}".encode()}
        for name, rows in FILES.items()
    ]
    page.get_by_label("File of answers").set_input_files(files)
    page.get_by_role("button", name="Measure").click()
    expect(page.get_by_role("alert")).not_to_contain_text("--")
    expect(page.get_by_role("cell", name="99")).to_be_visible()
    # That question came from a reader's own process. The later steps need not start one each.
    request.getfixturevalue("files_read_in_process")
    page.get_by_role("button", name="Not coded").click()
    page.get_by_label("Scale of q1").select_option("Ordinal")
    expect(page.get_by_role("cell", name="ordinal")).to_be_visible()
    assert serious_violations(page) == []
    assert page.evaluate("document.documentElement.scrollWidth") == PHONE["width"]
    page.get_by_role("button", name="<b>").click()
    expect(page.locator("#report h2").first).to_have_text("ana.csv, bo.csv: <b>")
    expect(page.locator(".verdict h2")).to_contain_text("on 3 items")
    assert page.evaluate("document.documentElement.scrollWidth") == PHONE["width"]
    page.get_by_role("link", name="For the paper", exact=True).click()
    expect(page.locator(".verdict")).to_be_hidden()
    # A chart that had been shrunk to fit would have text too small to read.
    chart = page.locator("#coefficients svg:visible")
    assert chart.bounding_box()["width"] >= int(chart.get_attribute("width"))
    page.get_by_role("button", name="All variables").click()
    expect(page.get_by_role("cell", name="ordinal")).to_be_visible()
    with page.expect_download() as download:
        page.get_by_role("link", name="Download the report").click()
    assert "<svg" in download.value.path().read_text("utf-8")
