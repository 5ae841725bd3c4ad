"""The dashboard and the upload page, in Chromium."""

import pytest
from playwright.sync_api import expect

from annotation.formats import Source
from annotation.jobs.runner import catch_up
from reliability.dashboard.html import as_html
from reliability.project.figures import project_report
from reliability.report.from_file import file_report
from tests.browser import LAPTOP, PHONE, serious_violations
from tests.factories import answer, make_member, make_project, signed_in
from tests.reliability.projects import worked_project
from tests.reliability.test_files import as_csv, simulated

URL = "/projects/study/reliability/"


@pytest.mark.django_db
def test_a_stored_report_is_shown_in_a_few_queries(django_assert_max_num_queries):
    _, _, _, cy = worked_project(24)
    client = signed_in(cy)
    client.get(URL)
    with django_assert_max_num_queries(15):
        assert "Most contentious labels" in client.get(f"{URL}labels/").text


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

    page.get_by_role("link", name="Which labels cause trouble?").click()
    page.locator("#labels summary").click()
    answer(ana, project.items.first(), "Crime")
    catch_up(project.jobs.filter(kind="report"))
    expect(page.locator("#labels table").get_by_text("Crime", exact=True)).to_be_visible()

    page.get_by_role("button", name="Filter").click()
    page.get_by_label("Metadata column").fill("desk")
    page.get_by_label("Its value").fill("a")
    page.get_by_role("button", name="Apply").click()
    page.get_by_role("link", name="Summary").click()
    expect(verdict).to_contain_text("on 15 items")
    page.get_by_role("link", name="Labels", exact=True).click()
    cell = page.locator("#confused-labels svg a").first
    count = int(cell.locator("text").text_content())
    cell.click()
    expect(page.locator(".item-list > li")).to_have_count(count)
    page.get_by_role("link", name="Decide the disputes among these").click()
    expect(page.locator("#left")).to_have_text(f"{count} left")


# Lists the captions that a line crosses or that leave their chart.
_CROSSED = """() => [...document.querySelectorAll("svg text")].filter((text) => {
  const [box, svg] = [text.getBoundingClientRect(), text.closest("svg")];
  if (!box.width || text.closest("[transform]")) return false;
  const crosses = (line) => {
    const { left, right, top, bottom } = line.getBoundingClientRect();
    return right > box.left && left < box.right && bottom > box.top + 1 && top < box.bottom - 1;
  };
  const all = svg.getBoundingClientRect();
  const leaves = box.left < all.left - 1 || box.right > all.right + 1;
  return leaves || [...svg.querySelectorAll("path")].some(crosses);
}).map((text) => text.textContent)"""


def test_no_line_crosses_a_caption(new_page):
    labels = [
        "WOMEN AND MEN WHO WORK FROM HOME, WHOLLY OR MOSTLY",
        "気候変動と再生可能エネルギー政策について",
        "c",
    ]
    rows = simulated(labels, raters=("ana", "bo", "Maximiliana Wolkenstein-Mühlbach"), right=0.8)
    page = new_page()
    page.set_content(as_html(file_report(Source("answers.csv", as_csv(rows)))))
    for size in (LAPTOP, PHONE):
        page.set_viewport_size(size)
        assert page.locator("svg:visible").count() > 5
        assert page.evaluate(_CROSSED) == []
