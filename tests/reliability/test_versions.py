"""After a revised codebook, one report rests on one set of answers. Annotators are simulated."""

import random
from dataclasses import replace

import pytest

from annotation.editor.versions import publish
from annotation.models import Assignment
from reliability.report.words import number
from tests.built_once import built_once
from tests.factories import answer, api_client, make_member, make_project, signed_in
from tests.study import command_json, exported, figures, records

pytestmark = pytest.mark.django_db
URL, PAGE = "/api/v1/projects/study/report/", "/projects/study/reliability/"
NAMES = ["Sales - Positive", "Product - Negative", "Spam"]


@built_once
def revised_project(before=30, after=40):
    """Two people agree badly, the guidelines are revised, and then they agree well."""
    project = make_project(codebook="headlines", items=before + after, blind_share=0)
    ana, bo, cy = (make_member(project, *who) for who in (["ana"], ["bo"], ["cy", "curator"]))
    draw, items = random.Random(0), list(project.items.order_by("id"))

    def work(items, care):
        for item in items:
            truth = draw.choice(NAMES)
            for member in (ana, bo):
                answer(member, item, truth if draw.random() < care else draw.choice(NAMES))

    work(items[:before], 0.3)
    publish(project, replace(project.codebook, guidelines="Think twice."), by=None)
    work(items[before:], 0.9)
    project.refresh_from_db()
    return project, cy


@pytest.mark.only_on_sqlite
def test_verdict_tables_advice_methods_and_downloads_rest_on_the_version_in_force():
    _, cy = revised_project()
    client = api_client(cy)
    reports = {one: client.get(URL, {"version": one}).json() for one in ("", "1", "2", "all")}
    assert [report["items"] for report in reports.values()] == [40, 30, 40, 70]
    assert reports["1"]["alpha"]["high"] < reports[""]["alpha"]["low"]
    assert [one["alpha"] for one in reports[""]["versions"]] == [reports[n]["alpha"] for n in "12"]
    for version, report in reports.items():
        alpha, items = report["alpha"], report["items"]
        assert report["verdict"]["alpha"] == report["bases"]["unassisted"]["alpha"] == alpha
        assert f" on {items} items" in report["verdict"]["text"]
        assert f"was {number(alpha['value'])} (" in report["methods"]
        assert sum(label["count"] for label in report["labels"].values()) == 2 * items
        assert {one["answers"] for one in report["by_annotator"]} == {items}
        assert sum(period["items"] for period in report["over_time"]) == items
        table = client.get(f"{URL}coefficients.csv", {"version": version}).text
        assert f"Krippendorff's α,{alpha['value']}," in table
    assert "higher in the latest codebook version" in signed_in(cy).get(f"{PAGE}time/").text
    assert "leave out the 30 items" in reports[""]["methods"]
    assert "pool its versions" in reports["all"]["methods"]
    assert figures(command_json("report", "study", "--codebook-version=1")) == figures(reports["1"])


def test_a_fresh_revision_has_no_figures_and_leads_to_the_earlier_ones():
    _, cy = revised_project(10, 0)
    page = signed_in(cy).get(PAGE).text
    assert "no α yet" in page
    assert 'href="?version=1"' in page


def test_unknown_parameters_and_versions_are_refused():
    _, cy = revised_project(2, 2)
    api, pages = api_client(cy), signed_in(cy)
    for query, cause in (("verison=2", "verison"), ("version=3", "no version"), ("version=x", "x")):
        for path in ("report/", "report/report.html", "items/", "exports/answers/"):
            reply = api.get(f"/api/v1/projects/study/{path}?{query}")
            assert reply.status_code == 400, (path, query)
            assert cause in reply.text or query == "version=x"
        page = pages.get(f"{PAGE}?{query}")
        assert (page.status_code, "Verdict" in page.text) == (400, False)
        assert cause in page.text
        assert pages.get(f"{PAGE}report.json?{query}").status_code == 400


@pytest.mark.parametrize("wide", [False, True])
@pytest.mark.only_on_sqlite
def test_agreement_on_an_export_gives_the_reports_figures(tmp_path, wide):
    project, _ = revised_project()
    ids = list(project.items.order_by("id").values_list("id", flat=True))
    project.items.filter(id__in=ids[::2]).update(blind=True)
    Assignment.objects.filter(item__in=ids[1::4]).update(assisted=True)
    project.model_influenced = True
    project.save(update_fields=["model_influenced"])
    keys, path = ("items", "answers", "alpha", "pi", "labels", "pairs"), tmp_path / "answers.csv"
    choices = [{}, {"version": "1"}, {"version": "all"}, *[{"basis": "unassisted"}] * wide]
    for choice in choices:
        path.write_bytes(exported(project, "answers", wide=wide, **choice))
        options = [f"--{'codebook-' * (name == 'version')}{name}={choice[name]}" for name in choice]
        report = command_json("report", "study", *options)
        measured = command_json("agreement", path, "--codebook", "headlines")
        assert figures(measured, keys) == figures(report, keys), choice
    assert len(records(exported(project, "answers", wide=True, basis="latest"))) == 70
