"""A report's summary, and the parts in which it is kept. The annotators are simulated."""

import base64
import json
import random
import re

import pytest
from django.utils.html import strip_tags

from annotation.codebook import spec
from annotation.formats import Source
from annotation.formats.codebook_sheets.reader import read_sheet
from annotation.jobs.runner import catch_up
from reliability.dashboard import downloads
from reliability.dashboard.html import as_html
from reliability.project.figures import project_report
from reliability.report import verdict
from reliability.report.advice import advice
from reliability.report.packed import pack
from reliability.report.questions import join_reports
from reliability.report.sections import PAGES, section, sections
from reliability.report.text import as_text
from tests.factories import api_client, make_member, signed_in
from tests.reliability.projects import worked_project
from tests.reliability.test_files import report, simulated
from tests.reliability.test_questions import climate_project

URL = "/projects/study/reliability/"


def card_text(page):
    card = re.search(r'<section class="card verdict.*?</section>', page, re.S)[0]
    return " ".join(strip_tags(re.sub("<svg.*</svg>", "", card)).split())


def read(response):
    content = response.getvalue()
    if response.streaming:
        response.file_to_stream.close()
    return content


@pytest.mark.parametrize("right", [0.4, 0.75, 0.86, 0.97])
def test_the_top_card_has_one_alpha_one_n_and_no_second_verdict(right):
    labels = ["Sales - Positive", "Sales - Negative", "Product - Neutral", "Spam"]
    found = report(simulated(labels, right=right), codebook=spec.builtin("headlines"))
    card = card_text(as_html(found | {"computed_at": "2027-01-01"}))
    assert card.startswith(found["verdict"]["text"])
    rest = card.removeprefix(found["verdict"]["text"])
    assert set(re.findall(r"\d\.\d+", rest)) <= {"0.667", "0.800"}
    assert not re.search(r"\d+ (items|answers|pairs)|π|settled|unassisted|bas[ei]s", rest)


def test_advice_never_asks_for_an_impractical_number_of_items():
    base, draw, asked = report(simulated("abc")), random.Random(0), set()
    for _ in range(300):
        value, items = draw.uniform(0.6, 0.87), round(10 ** draw.uniform(1, 4.5))
        margin = 0.35 / items**0.5
        alpha = {"value": value, "low": value - margin, "high": value + margin, "reason": None}
        found = base | {"alpha": alpha, "paired_items": items, "merges": [], "by_annotator": []}
        found["verdict"] = verdict.verdict(found)
        for step in advice(found):
            if more := re.search(r"([\d,]+) more", step["title"]):
                asked.add(int(more[1].replace(",", "")))
                assert value > verdict.TENTATIVE
    assert 500 < max(asked) <= 1_000


def test_groups_go_by_the_codebooks_own_word():
    rows = "Money,a\nMoney,b\nPeople,c\n"
    for header, word in (("Theme", "theme"), ("parent", "group")):
        codebook = read_sheet(Source("codes.csv", f"{header},label\n{rows}".encode()), None)
        text = as_text(report(simulated("abc"), codebook=codebook))
        assert f"MOST CONTENTIOUS {word.upper()}S" in text
        assert f"by {word}" in " ".join(text.split())
        assert "factor" not in text.lower()


@pytest.mark.django_db
@pytest.mark.only_on_sqlite
def test_every_table_is_on_one_page_and_the_blind_sample_has_its_real_size():
    project, _, _, cy = worked_project(64)
    client = signed_in(cy)
    summary = client.get(URL).text
    assert summary.count("reliability sample") == 1
    assert "50 of the 64 items (78.1%)" in summary
    assert "<table" not in summary
    pages = "".join(client.get(f"{URL}{page.key}/").text for page in PAGES)
    for one in sections(project_report(project)):
        assert pages.count(f'href="{URL}{one.key}.csv"') == 1


@pytest.mark.django_db
@pytest.mark.only_on_sqlite
def test_several_questions_are_led_by_the_weakest_and_each_page_leads_to_them():
    project, curator, _ = climate_project()
    client, each = signed_in(curator), project_report(project)["questions"]
    statuses = {name: one["verdict"]["status"] for name, one in each.items()}
    summary = client.get(URL).text
    weakest = re.search("for “(.*?)”, the weakest", card_text(summary))[1]
    assert statuses[weakest] != "reliable"
    assert verdict.measure(each[weakest]) in card_text(summary)
    steps = client.get(URL).context["card"]["steps"]
    assert {client.get(step["url"]).status_code for step in steps if step["items"]} == {200}
    assert 'href="?question=tone"' in client.get(f"{URL}labels/").text
    for name in ("report.html", "report.json", "questions.tex"):
        assert "sources" in client.get(f"{URL}{name}?meta_key=desk&meta_value=a").text


def test_a_crowds_report_is_small_on_a_page_and_whole_in_its_downloads():
    crowd = [f"é{n}" for n in range(60)]
    one = report(simulated("abc", items=6, raters=crowd)) | {"computed_at": "2027-01-01"}
    table = "\ufeff" + section(one, "pairs").csv()
    for whole, copies in ((one, 1), (join_reports("Two", {"x": one, "y": one}), 2)):
        packed = pack(whole)
        assert json.loads(read(downloads.as_json(packed))) == whole
        page = read(downloads.download(packed, name="report", suffix="html", prefix="")).decode()
        files = re.findall(r'base64,([^"]*)" download="pairs.csv"', page)
        assert [base64.b64decode(file).decode() for file in files] == [table] * copies
    packed = pack(one)
    assert read(downloads.download(packed, name="pairs", suffix="csv", prefix="")).decode() == table
    assert 10 * len(packed.summary) < len(packed.tables) < len(json.dumps(one)) / 10


@pytest.mark.django_db
@pytest.mark.also_on_postgresql
def test_a_large_teams_report_is_left_to_the_worker(monkeypatch):
    monkeypatch.setattr("reliability.project.stored.MAX_MEMBERS_IN_REQUEST", 3)
    project, _, _, cy = worked_project(6)
    make_member(project, "di")
    client, address = api_client(cy), "/api/v1/projects/study/report/"
    assert client.get(address).status_code == 202
    catch_up(project.jobs.filter(kind="report"))
    assert client.get(address).json()["items"] == 6
