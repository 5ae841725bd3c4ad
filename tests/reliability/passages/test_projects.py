import io
import random

import pytest
from django.core.management import call_command

from annotation.answers.exposure import reveal
from annotation.answers.reader import answer_keys
from annotation.answers.saves import save_answer
from annotation.answers.values import key_to_json
from annotation.codebook.spec import from_spec, to_spec
from annotation.editor.versions import publish
from annotation.items.additions import NewItem, add_items
from annotation.models import Assignment
from annotation.rounds.pilots import end_pilot
from annotation.work.hands import next_items
from goldstandard.decisions.outcomes import decide
from reliability.project.figures import project_report
from reliability.report.sections import PAGES, sections
from tests.annotation.passages.study import EVIDENCE, RELEVANT, mark, marked
from tests.annotation.rounds.teams import begin
from tests.browser import serious_violations
from tests.factories import answer, api_client, make_member, make_project, signed_in
from tests.reliability.passages.projects import marked_project, news, passages_in
from tests.reliability.passages.test_figures import report_of

pytestmark = pytest.mark.django_db
HOME, API = "/projects/study/reliability/", "/api/v1/projects/study/"
FIGURES = ("alpha", "alpha_any_label", "f1_exact", "f1_overlap", "labels", "pairs", "disagreement")


def evidence(project, **chosen):
    return project_report(project, chosen)["questions"]["evidence"]


def check_against_answers(report, project, **only):
    """Hold a project's report against that of its answers as the API gives them."""
    question = project.codebook.question("evidence")
    given = Assignment.objects.filter(status="answered", **only).order_by("member__name")
    keys, texts = answer_keys([one.pk for one in given], "measured"), {}
    for one in given:
        if isinstance(own := key_to_json(question, keys[one.pk][question.id]), list):
            readers = texts.setdefault(one.item_id, (len(one.item.text), {}))[1]
            readers[one.member.name] = [(p["start"], p["end"], p["label"]) for p in own]
    expected = report_of([*texts.values()], [label.name for label in question.labels])
    assert {key: report[key] for key in FIGURES} == {key: expected[key] for key in FIGURES}


@pytest.mark.also_on_postgresql
def test_a_projects_figures_are_those_of_its_independent_answers():
    project, team, curator = marked_project(16, people=["ann", "bob", "cat"], per_item=3)
    add_items(project, [NewItem(f"x{n}", f"Dr Lee 😀 is here {n}.") for n in range(3)])
    noted, unsure, alone = project.items.filter(key__startswith="x").order_by("id")
    mark(team[0], noted, marked("Dr Lee 😀", "Source", noted.text, note='See [[1,2,4]], "or" not'))
    mark(team[1], noted)
    answer(team[0], unsure, evidence="(cannot tell)")
    mark(team[1], unsure, marked("here", "Claim", unsure.text))
    mark(team[2], alone, marked("here", "Claim", alone.text))
    before = evidence(project)
    check_against_answers(before, project)
    counts = ("items", "paired_items", "cannot_tell", "nothing_marked", "scale", "pooled")
    assert [before[key] for key in counts] == [19, 17, 1, 1, "passages", False]
    check_against_answers(
        evidence(project, meta_key="desk", meta_value="a"), project, item__metadata__desk="a"
    )
    two = [one.pk for one in team[:2]]
    check_against_answers(evidence(project, annotator=two), project, member__in=two)

    disputed = project.items.filter(state="disputed").first()
    overlapping = [
        *passages_in(disputed.text),
        marked("On day", "Claim", disputed.text),
        marked("On", "Critic", disputed.text),
    ]
    decide(curator, item_id=disputed.pk, answers={"evidence": overlapping})
    reveal(team[0], [disputed.pk])
    mark(team[0], disputed, *overlapping)
    after = evidence(project)
    assert {key: after[key] for key in FIGURES} == {key: before[key] for key in FIGURES}
    assert after["by_annotator"][1]["curated_gold"]["items"] == 1
    assert after["gold_labels"]["Claim"] > 2


def test_merged_labels_are_one_label():
    project, _, _ = marked_project(20)
    assert evidence(project)["disagreement"]["label"] > 0
    spec = to_spec(project.codebook)
    source, critic = spec["questions"][0]["labels"][1]["labels"]
    critic["merged_into"] = source["id"]
    publish(project, from_spec(spec, project.codebook), by=None)
    report = evidence(project, version="all")
    assert report["disagreement"]["label"] == 0
    check_against_answers(report, project)


@pytest.mark.only_on_sqlite
def test_every_page_download_and_command_has_the_figures():
    _, _, curator = marked_project(others=[RELEVANT])
    client, own = signed_in(curator), "?question=evidence"
    report = api_client(curator).get(f"{API}report/{own}").json()
    alpha, f1 = (f"{report[key]['value']:.3f}" for key in ("alpha", "f1_overlap"))
    assert report["verdict"]["text"].count("uα") == 1 and report["verdict"]["status"] != "unknown"
    assert all(words in report["methods"] for words in (f"uα was {alpha}", f1, "Widlöcher"))
    assert all(words in client.get(HOME).text for words in (alpha, f1, "relevant"))
    for page in PAGES:
        assert client.get(f"{HOME}{page.key}/{own}").status_code == 200
    for section in sections(report):
        for suffix in ["csv", "svg"][: 1 + bool(section.chart)]:
            assert client.get(f"{HOME}{section.key}.{suffix}{own}").status_code == 200
    for name in ("report.html", "questions.tex"):
        assert f1 in client.get(HOME + name).text
    for options in ({}, {"question": "evidence"}):
        call_command("report", "study", stdout=(printed := io.StringIO()), **options)
        assert alpha in printed.getvalue() and f1 in printed.getvalue()


def test_a_project_without_pairs_says_why_it_has_no_figures():
    project = make_project(codebook={"questions": [EVIDENCE]}, items=news(3))
    assert evidence(project)["alpha"]["reason"] == "No item has two answers."
    mark(ann := make_member(project, "ann", "curator"), project.items.first())
    for page in ("", *(f"{page.key}/" for page in PAGES), "report.html"):
        assert signed_in(ann).get(f"{HOME}{page}?question=evidence").status_code == 200


def test_a_pilot_has_its_figures_and_its_meeting_reads_what_differs():
    project = make_project(codebook={"questions": [EVIDENCE]}, items=news(20))
    admin, draw = make_member(project, "kim", "admin"), random.Random(1)
    team = [make_member(project, name) for name in ("ann", "bob")]
    pilot = begin(project, "Pilot", items=12)
    for member in team:
        for _ in range(12):
            item = next_items(member)[0]["item"]
            save_answer(
                member, item_id=item["id"], answers={"evidence": passages_in(item["text"], draw)}
            )
    end_pilot(pilot, by=None)
    report, api, client = evidence(project, round=1), api_client(admin), signed_in(admin)
    check_against_answers(report, project)
    assert not evidence(project)["answers"]
    (compared,) = api.get(f"{API}rounds/comparison/").data[0]["rounds"]
    assert (compared["alpha"], compared["f1_overlap"]) == (report["alpha"], report["f1_overlap"])
    assert compared["labels"]["Claim"]["alpha"] == report["labels"]["Claim"]["alpha"]
    assert "Overlapping F1" in client.get("/projects/study/rounds/").text
    assert "uα" in client.get("/projects/study/rounds/1/").text
    api.post(f"{API}rounds/1/meeting/")
    assert "1 in common" in client.get("/projects/study/rounds/1/meeting/?at=1").text


@pytest.mark.django_db(transaction=True)
def test_from_the_verdict_to_the_items_and_the_passages_of_a_label(page_for):
    _, _, curator = marked_project(40, people=["ann", "bob", "cat"], per_item=3)
    page = page_for(curator)
    page.goto(HOME)
    page.get_by_role("link", name="Where or which").click()
    assert not serious_violations(page)
    page.get_by_role("link", name="Labels", exact=True).click()
    page.locator("#labels svg:visible text", has_text="Critic").click()
    assert 0 < page.locator(".item-list li").count() < 40
    page.locator(".tabs summary", has_text="Results").click()
    page.get_by_role("link", name="Passages").click()
    page.get_by_role("link", name="Claim").click()
    page.get_by_label("Whose").select_option(label="bob")
    page.get_by_label("Metadata column").fill("desk")
    page.get_by_label("Its value").fill("a")
    page.get_by_role("button", name="Filter").click()
    page.wait_for_url("**meta_value=a*")
    assert not serious_violations(page)
    quoted = page.locator(".quotations mark").all_inner_texts()
    assert 15 < len(quoted) <= 20 and "<b>it</b> is too late" in quoted
    with page.expect_download() as download:
        page.get_by_role("link", name="Download as CSV").click()
    assert len(download.value.path().read_text("utf-8").splitlines()) == len(quoted) + 1
