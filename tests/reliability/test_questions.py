"""The report of a project with several questions. The annotators are simulated."""

import csv
import io
import json
import random
import re
from collections import defaultdict
from functools import partial
from urllib.parse import urlsplit

import docx
import krippendorff
import numpy as np
import pytest
from django.core.management import call_command
from django.http import QueryDict
from playwright.sync_api import expect

from annotation.codebook import spec
from annotation.editor.versions import publish
from annotation.items.additions import NewItem
from annotation.items.filters import ItemFilters, narrow
from annotation.jobs.runner import catch_up
from goldstandard.decisions.outcomes import decide
from reliability.dashboard.links import linker
from reliability.project.figures import project_report
from reliability.report.from_file import file_report
from reliability.report.sections import sections
from tests.browser import serious_violations
from tests.built_once import built_once
from tests.factories import CLIMATE, answer, api_client, make_member, make_project, signed_in

pytestmark = pytest.mark.only_on_sqlite

URL, API = "/projects/study/reliability/", "/api/v1/projects/study/report/"
UNSURE = "(cannot tell)"
SCALES = {"relevant": "nominal", "tone": "ordinal", "sources": "interval"}


@built_once
def climate_project(items=40, *, scale="interval"):
    """Half-finished work by three people, also given as {question: {item id: {name: answer}}}."""
    questions = [dict(question) for question in CLIMATE["questions"]]
    questions[3] |= {"cannot_tell": True, "scale": scale}
    texts = [NewItem(str(n), f"Text {n}", metadata={"desk": "ab"[n % 2]}) for n in range(items)]
    project = make_project(codebook=CLIMATE | {"questions": questions}, items=texts, per_item=3)
    people = [make_member(project, name) for name in ("ana", "bo", "di")]
    draw, given = random.Random(0), defaultdict(partial(defaultdict, dict))
    for item in project.items.order_by("id"):
        relevant, tone, sources = draw.random() < 0.7, draw.randint(1, 4), draw.randint(0, 40)
        for member in draw.sample(people, draw.choice([0, 1, 2, 2, 3, 3, 3])):
            sent = {"relevant": ["Yes" if relevant != (draw.random() < 0.1) else "No"]}
            if sent["relevant"] == ["Yes"]:
                sent["frames"] = ["Conflict", "Economy"][tone % 2 : 1 + (draw.random() < 0.8)]
                sent["tone"] = [
                    UNSURE if draw.random() < 0.1 else str(tone + draw.choice([0, 0, 1]))
                ]
            sent["sources"] = (
                UNSURE if draw.random() < 0.1 else sources + draw.choice([0, 0, 0.1, 7])
            )
            answer(member, item, **sent, note=draw.choice(["", "Odd"]))
            for name, value in sent.items():
                given[name][item.pk][member.name] = value
    curator = make_member(project, "cy", "curator")
    return curator.project, curator, given


def as_matrix(by_item):
    def number(value):
        value = value[0] if isinstance(value, list) else value
        return {"Yes": 1, "No": 0, UNSURE: np.nan}.get(value, value)

    rows = [
        [number(own.get(who, UNSURE)) for own in by_item.values()] for who in ("ana", "bo", "di")
    ]
    return np.array(rows, float)


def printed(*arguments):
    call_command("report", "study", *arguments, stdout=(output := io.StringIO()))
    return output.getvalue()


def timeless(report):
    return json.loads(json.dumps(report | {"computed_at": None}))


@pytest.mark.django_db
@pytest.mark.parametrize("scale", ["interval", "ratio", "ordinal", "nominal"])
def test_each_question_has_the_alpha_of_the_krippendorff_package(scale):
    project, _, given = climate_project(30, scale=scale)
    reports = project_report(project)["questions"]
    assert list(reports) == ["relevant", "frames", "tone", "sources"]
    for name, level in (SCALES | {"sources": scale}).items():
        report, matrix = reports[name], as_matrix(given[name])
        expected = krippendorff.alpha(matrix, level_of_measurement=level)
        assert report["alpha"]["value"] == pytest.approx(expected)
        assert (report["scale"], report["method"]["codebook"]) == (level, "Climate news")
        assert report["answers"] == np.isfinite(matrix).sum()
        assert report["answers"] + report["cannot_tell"] == sum(map(len, given[name].values()))
    assert reports["tone"]["cannot_tell"] > 0 < reports["sources"]["cannot_tell"]
    assert reports["frames"]["answers"] < reports["relevant"]["answers"]
    assert reports["sources"]["numbers"]["mean"] == pytest.approx(np.nanmean(matrix))


@pytest.mark.django_db
def test_command_api_export_and_one_question_give_one_set_of_figures(tmp_path):
    project, curator, _ = climate_project()
    api, whole = api_client(curator), json.loads(printed("--json"))
    served = api.get(API).json()
    assert list(served) == list(whole)
    assert all(name in whole["methods"] for name in whole["questions"])
    assert "revised" not in whole["methods"]
    path = tmp_path / "answers.csv"
    call_command("export", "study", "--what=answers", f"--output={path}", stderr=io.StringIO())
    of_file = file_report(str(path), codebook=project.codebook)["questions"]
    for name, report in whole["questions"].items():
        alone = json.loads(printed("--json", "--question", name))
        for same in (alone, served["questions"][name], api.get(API, {"question": name}).json()):
            assert timeless(same) == timeless(report)
        for key in ("alpha", "percent", "holsti", "scale", "answers", "cannot_tell"):
            assert of_file[name][key] == report[key], (name, key)
    part = api.get(API, {"meta_key": "desk", "meta_value": "a"}).json()["questions"]["tone"]
    assert 0 < part["items"] < whole["questions"]["tone"]["items"]
    alone = api.get(API, {"meta_key": "desk", "meta_value": "a", "question": "Tone"}).json()
    assert timeless(alone) == timeless(part)
    assert "free text" in api.get(API, {"question": "note"}).text
    assert "closest" in api.get(API, {"question": "tones"}).text
    assert "?question=" in api.get(f"{API}labels.csv").text
    assert "HOW FAR ANSWERS DIFFER" in printed("--question", "sources")
    assert "ordinal" in printed()
    assert printed("--html").count('class="card verdict') == 1 + 4


@pytest.mark.django_db
def test_every_link_of_every_question_opens_the_items_that_its_cell_counts():
    project, curator, given = climate_project()
    disputed = project.golds.filter(question=4, state="disputed").order_by("item")
    for gold in disputed[:6]:
        decide(curator, item_id=gold.item_id, answers={"sources": 3})
    checked = set()
    for name, report in project_report(project)["questions"].items():
        link = linker(project, "items:list", report, {})
        for section in sections(report):
            for row in (row for row in section.rows if row.items is not None):
                for column, cell in zip(section.columns, row.cells, strict=True):
                    wanted = row.items | (column.items or {})
                    if column.kind != "count" or wanted.get("label_is"):
                        continue
                    filters = ItemFilters(QueryDict(urlsplit(link(wanted)).query), curator)
                    assert filters.is_valid(), filters.errors
                    found = set(narrow(project.items, filters).values_list("id", flat=True))
                    counts = count_in_items(section.key, row, column, wanted, given[name])
                    assert counts is None or found == counts.keys(), (name, wanted)
                    assert cell == (sum(counts.values()) if counts else len(found)), (name, wanted)
                    checked.add(section.key)
    assert checked >= {
        *("cannot-tell", "labels", "confused-labels", "merges", "differences", "ranges", "offsets"),
        *("annotators", "pairs", "curated-gold", "label-counts", "bases", "time", "progress"),
    }


def count_in_items(key, row, column, wanted, by_item):
    """What a cell counts in each item, or None where it counts each item once."""

    def count(own):
        told = {who: value for who, value in own.items() if value not in (UNSURE, [UNSURE])}
        pairs = [(a, b) for a in told.values() for b in told.values()]
        if key == "cannot-tell":
            return len(own) - len(told)
        if key == "differences":
            return sum(round(a - b, 6) > wanted["apart"] for a, b in pairs)
        if key == "ranges":
            end = wanted["number_below"] or np.inf
            return sum(wanted["number_from"] <= value < end for value in told.values())
        if "pair" in wanted:
            one, other = wanted["pair"]
            return sum(one in {*a} - {*b} and other in {*b} - {*a} for a, b in pairs)
        if key in ("labels", "label-counts"):
            people = told if key == "labels" else told.keys() & {column.title}
            return sum(wanted["label"] in told[who] for who in people)
        return (row.cells[0] in told) if key == "offsets" else None

    counts = {item: count(own) for item, own in by_item.items()}
    return None if None in counts.values() else {item: n for item, n in counts.items() if n}


@pytest.mark.django_db
def test_each_question_has_its_own_codebook_version_and_basis():
    project, _, _ = climate_project(20)
    before, revised = project_report(project)["questions"], spec.to_spec(project.codebook)
    revised["questions"][2]["labels"][0]["definition"] = "Very calm."
    revised["questions"].append({"name": "quotes", "labels": ["Yes", "No"]})
    publish(project, spec.from_spec(revised), by=None)
    project.refresh_from_db()
    project.members.get(name="ana").assignments.update(imported=True)
    after = project_report(project)["questions"]
    assert {name: one["basis"] for name, one in after.items() if one["basis"] != "imported"} == {
        "quotes": "unassisted"
    }
    project.members.get(name="ana").assignments.update(imported=False)
    after = project_report(project)["questions"]
    assert (after["relevant"]["version"], after["tone"]["version"]) == (None, 2)
    assert after["relevant"]["alpha"] == before["relevant"]["alpha"]
    assert after["tone"]["answers"] == after["quotes"]["answers"] == 0
    earlier = project_report(project, {"question": 3, "version": 1})
    assert earlier["alpha"] == before["tone"]["alpha"]


@pytest.mark.django_db
def test_the_table_downloads_for_a_paper_with_names_as_text(tmp_path):
    name = r"=R&D_50% {\input} [$x^2] <b>"
    project = make_project(codebook={"questions": [{"name": name, "labels": ["a", "b"]}]}, items=6)
    ana, bo, cy = (make_member(project, *who) for who in (["ana"], ["bo"], ["cy", "curator"]))
    for n, item in enumerate(project.items.all()):
        answer(ana, item, "ab"[n % 2])
        answer(bo, item, "ab"[n % 2 or n == 0])
    client = signed_in(cy)
    assert f"{URL}questions.docx" in client.get(f"{URL}paper/").text
    publish_second = spec.to_spec(project.codebook)
    publish_second["questions"].append({"name": "count", "kind": "number"})
    assert len(docx.Document(io.BytesIO(client.get(f"{URL}questions.docx").content)).tables) == 1
    publish(project, spec.from_spec(publish_second), by=None)
    catch_up(project.jobs.filter(kind="report"))

    word = docx.Document(io.BytesIO(api_client(cy).get(f"{API}questions.docx").content))
    header, row, empty = ([cell.text for cell in row.cells] for row in word.tables[0].rows)
    assert header[:5] == ["Question", "Scale", "Items", "Annotators", "Agreement"]
    assert row[:5] == [name, "nominal", "6", "2", "83.3%"]
    assert row[6].startswith("0.686")
    assert empty[6:] == ["–", "no verdict yet"]
    printed("--word", str(tmp_path / "table.docx"))
    assert docx.Document(tmp_path / "table.docx").tables[0].cell(1, 0).text == name

    latex = client.get(f"{URL}questions.tex").text
    assert latex.strip() == printed("--latex").strip()
    escaped = r"=R\&D\_50\% \{\textbackslash{}input\} {[}\$x\textasciicircum{}2{]} \textless{}b"
    assert f"\n{escaped}" in latex
    assert r"& 83.3\% &" in latex
    assert r"\input" not in latex
    _, row, _ = csv.reader(io.StringIO(client.get(f"{URL}questions.csv").text))
    assert row[:3] == [f"'{name}", "nominal", "6"]
    assert "<b>" not in client.get(URL).text
    assert client.get(f"{URL}labels.docx").status_code == 404


@pytest.mark.django_db
def test_a_page_reads_only_its_own_part_of_the_stored_report(django_assert_max_num_queries):
    project, curator, _ = climate_project(12)
    client = signed_in(curator)
    client.get(URL, {"question": "tone"})
    for query in ({}, {"question": "tone"}):
        with django_assert_max_num_queries(15) as queries:
            assert client.get(URL, query).status_code == 200
        assert not [query for query in queries if re.search('"tables"|piece', query["sql"])]
    assert "by_annotator" not in project.reports.get(question=0).summary


def test_the_table_leads_to_a_question_and_on_to_its_items(page_for, transactional_db):
    project, curator, _ = climate_project()
    page = page_for(curator)
    page.goto(URL)
    expect(page.locator("#questions tbody th")).to_have_text(
        [*project_report(project)["questions"]]
    )
    assert serious_violations(page) == []

    item = project.items.filter(answer_count=0).first()
    row = page.locator("#questions tbody tr").first.locator("td").nth(1)
    before = int(row.text_content())
    for member in project.members.filter(name__in=["ana", "bo"]):
        answer(member, item, relevant=["No"], sources=1)
    catch_up(project.jobs.filter(kind="report"))
    expect(row).to_have_text(str(before + 1))

    page.locator("#questions").get_by_role("link", name="sources").click()
    expect(page.locator("h1")).to_have_text("Reliability: sources")
    assert serious_violations(page) == []
    page.get_by_role("link", name="Numbers", exact=True).click()
    page.locator("#differences svg a").first.click()
    expect(page.get_by_label("Question")).to_have_value("sources")
    expect(page.locator(".item-list > li").first).to_contain_text("sources")
    page.get_by_role("link", name="Clear").click()
    page.locator(".item-list > li", has_text="tone").first.get_by_role("link").first.click()
    expect(page.get_by_role("region", name="Gold and answers")).to_contain_text("tone")
    assert serious_violations(page) == []
