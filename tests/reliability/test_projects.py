"""Which of a project's answers count, and how its report is kept and served."""

import io
import json
from dataclasses import replace
from datetime import timedelta

import pytest
from django.core.management import call_command
from django.db.models import F
from django.utils import timezone

from annotation.answers.exposure import reveal
from annotation.editor.versions import add_example, publish
from annotation.jobs.runner import catch_up
from annotation.models import Answer, Assignment, Item
from goldstandard.decisions.outcomes import decide
from reliability.project.figures import project_report
from reliability.report.from_file import file_report
from tests.factories import answer, api_client, make_member, make_project
from tests.reliability.projects import worked_project

pytestmark = pytest.mark.django_db
FIGURES = ("items", "answers", "alpha", "alpha_nominal", "pi", "kappa", "ac1", "levels", "pairs")
URL = "/api/v1/projects/study/report/"


def figures(report):
    return {key: report[key] for key in (*FIGURES, "basis", "disagreement_types", "labels")}


def run_reports(project):
    catch_up(project.jobs.filter(kind__in=["report", "filtered_report"]))


def steer(project):
    """As if every item but the blind ones had been answered with "Spam" suggested."""
    spam = project.values.get(key=project.codebook.question().find("Spam").id)
    Assignment.objects.filter(item__blind=False).update(assisted=True)
    Answer.objects.filter(assignment__assisted=True).update(suggested=spam)
    project.model_influenced = True
    project.save(update_fields=["model_influenced"])


def exported_report(project, tmp_path):
    path = tmp_path / "answers.csv"
    call_command("export", project.slug, "--what=answers", f"--output={path}", stderr=io.StringIO())
    return file_report(str(path), codebook=project.codebook.question())


@pytest.mark.only_on_sqlite
def test_bases_are_kept_apart_and_an_export_gives_the_same_figures(tmp_path):
    project, *_ = worked_project(90)
    report = project_report(project)
    assert (report["basis"], report["items"], report["assisted"]) == ("unassisted", 90, None)
    assert figures(exported_report(project, tmp_path)) == figures(report)

    steer(project)
    report, blind = project_report(project), project.items.filter(blind=True).count()
    assert (report["basis"], report["items"]) == ("blind", blind)
    assert report["assisted"]["items"] == 90 - blind
    taken = Answer.objects.filter(assignment__assisted=True, measured=F("suggested")).count()
    assert report["assisted"]["accepted"] == taken / (2 * (90 - blind)) > 0
    exported = exported_report(project, tmp_path)
    assert figures(exported) == figures(report)
    assert exported["assisted"]["alpha"] == report["assisted"]["alpha"]


@pytest.mark.only_on_sqlite
def test_imported_answers_lead_until_as_many_blind_items_are_done(tmp_path):
    project, *_ = worked_project(90, blind_share=0)
    ids = list(project.items.order_by("id").values_list("id", flat=True))
    Assignment.objects.filter(item__in=ids[:30]).update(imported=True)
    project.items.filter(id__in=ids[30:59]).update(blind=True)
    report = project_report(project)
    assert (report["basis"], report["items"]) == ("imported", 30)
    assert figures(exported_report(project, tmp_path)) == figures(report)
    project.items.filter(id=ids[59]).update(blind=True)
    assert project_report(project)["basis"] == "unassisted"


@pytest.mark.only_on_sqlite
def test_gold_and_second_thoughts_move_nothing_and_curated_gold_is_marked(tmp_path):
    project, ana, bo, cy = worked_project()
    before = project_report(project)
    assert [person["curated_gold"] for person in before["by_annotator"]] == [None, None]
    disputed = list(project.items.filter(state=Item.State.DISPUTED))
    for item in disputed:
        decide(cy, item_id=item.pk, labels=["Crime"])
        reveal(ana, [item.pk])
        answer(ana, item, "Crime")
    after = project_report(project)
    assert figures(after) == figures(before) == figures(exported_report(project, tmp_path))
    for person in after["by_annotator"]:
        assert person["gold"] is None
        assert person["curated_gold"]["items"] == len(disputed)
        assert person["curated_gold"]["percent"]["value"] == 0

    project.decisions.update(author=bo)
    assert [bool(one["curated_gold"]) for one in project_report(project)["by_annotator"]] == [1, 0]


@pytest.mark.only_on_sqlite
def test_a_principal_is_not_compared_with_their_own_gold():
    project, ana, _, _ = worked_project()
    project.principal = ana
    project.save(update_fields=["principal"])
    for own in ana.assignments.all():
        project.golds.filter(item=own.item_id).update(
            state="principal", value=own.answers.get().value
        )
    report = project_report(project)
    first, second = (person["gold"] for person in report["by_annotator"])
    assert (first, second["alpha"]) == (None, report["alpha"])


def test_repeats_and_rounds_have_figures_of_their_own():
    project, ana, _, _ = worked_project()
    before = project_report(project)
    project.rounds.create(number=1, name="Again")
    copies = [(own, {"round": 1}) for own in Assignment.objects.order_by("item")[:40]]
    copies += [(own, {"kind": "repeat"}) for own in ana.assignments.order_by("item")[:10]]
    for own, changes in copies:
        given = own.answers.get()
        own.__dict__.update(changes, id=None)
        own.save()
        given.id, given.assignment = None, own
        given.save()
    given.measured = project.values.exclude(pk=given.measured_id)[0]
    given.save()
    report = project_report(project)
    assert figures(report) == figures(before)
    assert report["by_annotator"][0]["self"]["percent"]["value"] == 0.9
    assert [(one["name"], one["items"]) for one in report["rounds"]] == [("Again", 20)]
    assert project_report(project, {"round": 1})["alpha"] == report["rounds"][0]["alpha"]


def test_a_revision_needs_its_own_verdict_but_a_new_example_does_not():
    project, *_ = worked_project()
    verdict = project_report(project)["verdict"]
    add_example(
        project, project.items.first(), project.codebook.parse({"label": ["Spam"]}), by=None
    )
    assert project_report(project)["verdict"] == verdict
    publish(project, replace(project.codebook, guidelines="Think twice."), by=None)
    report = project_report(project)
    assert [(one["version"], one["items"]) for one in report["versions"]] == [(1, 60), (3, 0)]
    assert report["verdict"]["status"] == "unknown"
    assert "version 3" in report["verdict"]["text"]


@pytest.mark.only_on_sqlite
def test_filters_and_periods():
    project, ana, bo, cy = worked_project()
    early = project.items.filter(document__name="d0")
    then = timezone.now() - timedelta(days=3)
    Assignment.objects.filter(item__in=early).update(answered_at=then)
    client = api_client(cy)
    whole, by_document = client.get(URL).json(), client.get(URL, {"document": "d0"}).json()
    assert [period["items"] for period in whole["over_time"]] == [20, 40]
    assert whole["over_time"][0]["from"] == str(then.date())
    by_day = client.get(URL, {"answered_to": then.date()}).json()
    assert by_day["alpha"] == by_document["alpha"] == whole["over_time"][0]["alpha"]
    assert client.get(URL, {"meta_key": "desk", "meta_value": "a"}).json()["items"] == 30
    assert client.get(URL, {"annotator": ana.pk}).json()["answers"] == 120
    assert client.get(URL, {"annotator": [bo.pk, cy.pk]}).json()["answers"] == 60
    assert "document" in client.get(URL, {"document": "d9"}).json()["fields"]
    stranger = make_member(make_project("other"), "di")
    assert client.get(URL, {"annotator": stranger.pk}).status_code == 400


@pytest.mark.parametrize("query", [{}, {"document": "d0"}])
def test_the_worker_brings_a_stored_report_up_to_date(query):
    project, ana, _, cy = worked_project(12)
    client = api_client(cy)
    before = client.get(URL, query).json()
    answer(ana, project.items.filter(document__name="d0").first(), "Crime")
    assert client.get(URL, query).json() == before
    run_reports(project)
    assert client.get(URL, query).json()["labels"]["Crime"]["count"] == 1
    assert api_client(ana).get(URL).status_code == 403


def test_a_curator_who_annotates_cannot_filter_down_to_a_few_answers():
    project, _, _, cy = worked_project(9)
    assert api_client(cy).get(URL, {"document": "d0"}).json()["items"] == 3
    project.members.update(annotates=True)
    assert "fewer than 5" in api_client(cy).get(URL, {"document": "d0"}).json()["message"]


def test_without_a_blind_sample_suggestions_leave_no_headline():
    project, _, _, cy = worked_project(12, blind_share=0)
    steer(project)
    report = api_client(cy).get(URL).json()
    assert (report["basis"], report["alpha"]["value"]) == ("blind", None)
    assert report["assisted"]["alpha"]["value"] > 0
    assert "Draw a blind sample" in api_client(cy).get(f"{URL}report.html").text


def test_a_large_project_waits_for_the_worker():
    project, _, _, cy = worked_project(6)
    type(project).objects.update(item_count=100_000)
    assert api_client(cy).get(URL).status_code == 202
    run_reports(project)
    assert api_client(cy).get(URL).json()["items"] == 6


def test_command_api_and_downloads_give_one_set_of_figures():
    project, _, _, cy = worked_project(codebook="values", labels=["Power", "Wealth", "(none)"])
    out, client = io.StringIO(), api_client(cy)
    call_command("report", "study", "--json", stdout=out)
    printed, served = json.loads(out.getvalue()), client.get(URL).json()
    assert printed | {"computed_at": ""} == served | {"computed_at": ""}
    assert set(served["prevalence"]) == {label.name for label in project.codebook.question().labels}
    assert served["verdict"]["text"] in client.get(f"{URL}report.html").text
    table = client.get(f"{URL}coefficients.csv", HTTP_ACCEPT="text/csv").text
    assert f"Krippendorff's α,{served['alpha']['value']}," in table
    assert client.get(f"{URL}labels.svg").text.startswith("<svg")
    assert client.get(f"{URL}nothing.csv").status_code == 404


def test_an_empty_project_has_reasons_and_no_figures():
    report = project_report(make_project(items=0))
    assert report["alpha"] == {
        "value": None,
        "low": None,
        "high": None,
        "reason": "No item has two answers.",
    }


def test_a_file_is_measured_over_rest():
    client = api_client(make_member(make_project(), "ana"))
    file = io.BytesIO(b"item,Ana,Bo\n1,x,x\n2,y,y\n3,x,y\n4,99,y\n")
    file.name = "sheet.csv"
    sent = {"file": file, "wide": "Ana,Bo", "missing": "99"}
    assert client.post("/api/v1/agreement/", sent, format="multipart").json()["answers"] == 7
    assert "file" in client.post("/api/v1/agreement/", {}, format="multipart").json()["fields"]


@pytest.mark.only_on_sqlite
def test_no_rate_of_acceptance_is_given_where_the_suggestions_are_unknown():
    project, *_ = worked_project(90)
    steer(project)
    Answer.objects.update(suggested=None)
    assert project_report(project)["assisted"]["accepted"] is None
