"""The dashboard and the upload page, in Chromium."""

import html
import re

import pytest
from playwright.sync_api import expect

from annotation.jobs.running import catch_up
from goldstandard.decisions import decide
from reliability.measuring import project_report
from tests.browser import PHONE, serious_violations
from tests.factories import answer, make_member, make_project, signed_in
from tests.reliability.projects import worked_project

URL = "/projects/study/reliability/"


@pytest.mark.django_db
def test_every_link_opens_a_list_of_items(django_assert_max_num_queries):
    _, _, _, cy = worked_project(24)
    client = signed_in(cy)
    client.get(URL)
    with django_assert_max_num_queries(15):
        page = client.get(URL).text
    links = {
        html.unescape(url) for url in re.findall(r'href="(/projects/study/\w+/\?[^"]*)"', page)
    }
    kinds = {tuple(re.findall(r"[?&](\w+)=", url)): url for url in sorted(links)}
    assert {"label", "pair", "type", "annotator", "answered_from"} <= set().union(*kinds)
    for url in kinds.values():
        assert not client.get(url).context["filters"].errors, url


@pytest.mark.django_db
def test_an_empty_project_says_what_to_do_and_annotators_are_kept_out():
    project = make_project()
    assert "No answers yet" in signed_in(make_member(project, "cy", "curator")).get(URL).text
    annotator = signed_in(make_member(project, "ana"))
    assert {annotator.get(URL + name).status_code for name in ("", "report.html")} == {403}


def test_it_refreshes_itself_filters_and_leads_to_items(page_for, transactional_db):
    project, ana, _, cy = worked_project(30)
    page = page_for(cy)
    page.goto(URL)
    verdict = page.locator(".verdict h2")
    expect(verdict).to_have_text(project_report(project)["verdict"]["text"])
    assert serious_violations(page) == []

    page.locator("#labels summary").click()
    answer(ana, project.items.first(), "Crime")
    catch_up(project.jobs.filter(kind="report"))
    expect(page.locator("#labels table").get_by_text("Crime", exact=True)).to_be_visible()

    page.get_by_role("button", name="Filter").click()
    page.get_by_label("Metadata column").fill("desk")
    page.get_by_label("Its value").fill("a")
    page.get_by_role("button", name="Apply").click()
    expect(verdict).to_contain_text("on 15 unassisted items")
    cell = page.locator("#confused-labels svg a").first
    count = int(cell.locator("text").text_content())
    cell.click()
    expect(page.locator("#left")).to_have_text(re.compile(r"[1-9]\d* left"))
    page.get_by_role("link", name="List all such items").click()
    expect(page.locator(".item-list > li")).to_have_count(count)


def test_a_cell_whose_items_are_all_decided_lists_them(page_for, transactional_db):
    project, _, _, cy = worked_project(24)
    for item in project.items.filter(state="disputed"):
        decide(cy, item_id=item.pk, labels=[project.codebook.labels[0].name])
    page = page_for(cy)
    page.goto(URL)
    page.locator("#confused-labels svg a").first.click()
    expect(page.locator(".item-list > li").first).to_contain_text("decided")


def test_a_file_is_one_upload_away_on_a_phone(page_for, transactional_db):
    page = page_for(make_member(make_project(), "ana"), viewport=PHONE)
    page.goto("/agreement/")
    sheet = b"item,annotator,q1,q2\n1,ana,a,x\n1,bo,a,x\n2,ana,b,y\n2,bo,a,x\n"
    file = {"name": "sheet.csv", "mimeType": "text/csv", "buffer": sheet}
    page.get_by_label("File of answers").set_input_files(file)
    page.get_by_role("button", name="Measure").click()
    expect(page.get_by_role("alert")).not_to_contain_text("--")
    page.get_by_role("button", name="q1").click()
    expect(page.locator(".verdict h2")).to_contain_text("on 2 items")
    page.get_by_role("button", name="q2").click()
    expect(page.locator("#report h2").first).to_have_text("sheet.csv: q2")
    expect(page.locator(".verdict h2")).to_contain_text("α 0.00 on 2 items")
    assert page.evaluate("document.documentElement.scrollWidth") == PHONE["width"]
    # A chart that had been shrunk to fit would have text too small to read.
    chart = page.locator("#coefficients svg:visible")
    assert chart.bounding_box()["width"] >= int(chart.get_attribute("width"))
    with page.expect_download() as download:
        page.get_by_role("link", name="Download the report").click()
    assert "<svg" in download.value.path().read_text("utf-8")
