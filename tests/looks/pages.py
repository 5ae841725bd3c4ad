"""Looks at every page in light and dark, on a laptop and a phone: scripts/test tests/looks/pages.py

It fails on any finding of axe-core and on a page that is too wide, and leaves contact sheets in the
folder LOOKS, or else `.looks`. PAGES is a regular expression for the titles to look at.
It is run as a test for the sake of the server and the browser. Its name keeps it out of the suite.
"""

import os
import re
import shutil
from pathlib import Path

from django.test import Client
from django.urls import reverse
from playwright.sync_api import Error

from annotation.accounts.links import new_link
from annotation.crowd.addresses import return_path
from annotation.jobs.runner import catch_up
from annotation.models import Link, Member, Project
from annotation.team.invitations import invite
from classifier.models import Run
from intercoder.demo.projects import create_demo
from tests.access.routes import ANNOTATOR, ANYONE, NEEDS
from tests.access.test_routes import PLAIN, routes
from tests.annotation.crowd.people import make_crowd, path_of
from tests.classifier.acceptance.study import checked_project
from tests.classifier.llm.conftest import server
from tests.factories import make_member, make_project, signed_in
from tests.looks import studies
from tests.looks.sheets import Sheets
from tests.looks.studies import member, post
from tests.manual.walk import Walk
from tests.needs import ROOT
from transfer.loading.models import DraftDocument

__all__ = ["server"]

FOLDER = Path(os.environ.get("LOOKS", ROOT / ".looks")).resolve()
SHEET = ROOT / "docs" / "example" / "simulated-answers.csv"
# The demo's headlines have every page. These look different with another kind of codebook.
VARIANTS = {
    "values": "annotate/ gold/ team/documents/ reliability/labels/ models/prevalence/",
    "news": """. annotate/ my-answers/ codebook/ codebook/edit/ gold/ items/ items/{item}/
        reliability/ reliability/numbers/?question=sources reliability/paper/ models/
        models/predictions/ models/prevalence/ export/""",
    "quotations": """annotate/ gold/ passages/ items/{item}/ reliability/ reliability/where/
        reliability/labels/ export/""",
    "companies": "rounds/ rounds/1/ rounds/2/meeting/ codebook/changes/",
    "checked": "models/accept/?percent=10 models/{model}/trust/",
    "empty": ". annotate/ items/ gold/ reliability/ models/ llm/",
}


def test_look_at_every_page(page_for, new_page, live_server, server, tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    shutil.rmtree(FOLDER, ignore_errors=True)
    FOLDER.mkdir()
    values, sheets = prepare(server), Sheets(FOLDER, new_page())
    pages = {None: new_page(base_url=live_server.url)}
    for title, who, address, *steps in [*every_route(values), *variants(), *states(values)]:
        if re.search(os.environ.get("PAGES", ""), title):
            user = who and who.user_id
            page = pages[user] = pages.get(user) or page_for(who)
            try:
                page.goto(address, wait_until="networkidle")
                # Some pages ask a worker for their figures.
                if page.locator("[data-refresh]").count():
                    run_jobs(page)
                for step in steps:
                    step(page)
                sheets.look_at(page, title)
            except Error as error:
                sheets.faults.append(f"{title}: {error.message}")
    sheets.save()
    assert not sheets.faults, "\n".join(sheets.faults)


def prepare(server):
    """Make the projects, and give a value for each parameter of a route."""
    walk = Walk()
    walk.prepare()
    walk.run("start_round")
    walk.code(30, is_pilot=True)
    post(walk.member("admin"), "rounds/1/end", {})
    walk.revise_codebook()
    crowd = studies.add_class(walk.member("admin"))
    make_crowd(walk.member("admin"), name="First wave", consent=studies.CONSENT)
    post(walk.member("admin"), "rounds", {"name": "Second pilot", "items": 20})
    walk.code(12)
    walk.project.members.filter(name="admin").update(seen_version=1)
    create_demo()
    studies.make_quotations()
    studies.run_language_model(server, "headlines")
    checked, _ = checked_project(slug="checked")
    for project in checked, make_project("empty", items=0):
        make_member(project, "admin", "admin")
    admin = member("admin", "headlines")
    project = admin.project
    load = studies.preview_load(admin, "saltmere.txt", studies.ARTICLES[0]["text"])
    catch_up()
    run = Run.objects.filter(prompt__project=project).latest("id")
    return PLAIN | {
        "slug": project.slug,
        "crowd": crowd,
        "item_id": project.items.filter(state="disputed").earliest("id").pk,
        "member_id": member("simulated-3", "headlines").pk,
        "assignment": member("annotator", "headlines").assignments.filter(kind="work").first().pk,
        "batch_id": project.batches.latest("id").pk,
        "model_id": project.predictors.earliest("id").pk,
        "prompt_id": run.prompt_id,
        "run_id": run.pk,
        "id": load,
        "document_id": DraftDocument.objects.filter(upload=load).earliest("id").pk,
    }


def every_route(values):
    """Each route that answers with a page. Those with other parameters are among the states."""
    admin, annotator = member("admin", "headlines"), member("annotator", "headlines")
    for name, parameters in routes():
        if not name.startswith("api:") and {*parameters} <= values.keys():
            who = {ANYONE: None, ANNOTATOR: annotator}.get(NEEDS[name][0], admin)
            address = reverse(name, kwargs={key: values[key] for key in parameters})
            reply = (signed_in(who) if who else Client()).get(address)
            if reply.status_code == 200 and "html" in reply["Content-Type"]:
                yield name, who, address


def variants():
    for slug, paths in VARIANTS.items():
        project = Project.objects.get(slug=slug)
        item, model = project.items.filter(state="disputed").first(), project.predictors.first()
        for path in paths.split():
            is_own = slug != "empty" and path in ("annotate/", "my-answers/")
            address = path.format(item=item and item.pk, model=model and model.pk)
            who = member("annotator" if is_own else "admin", slug)
            yield f"{slug} {path}", who, f"/projects/{slug}/{address}"


def states(values):
    """Pages behind a secret link, a form or a key."""
    admin, annotator = member("admin", "headlines"), member("annotator", "headlines")
    base, crowd = "/projects/headlines/", values["crowd"]
    done, _, working = Member.objects.filter(worker__crowd=crowd).order_by("id")
    releases = admin.project.releases.order_by("id").values_list("id", flat=True)
    llm = admin.project.predictors.filter(name="Simulated LLM").latest("id").pk
    prompt = reverse("llm:version", args=["headlines", values["prompt_id"]])
    answers = "item,annotator,label\nnew,Ines,Sales - Postive\nnew,Tom,Sales - Positive\n"
    yield from [
        ("the admin's guide", admin, base),
        ("the API", admin, reverse("schema:page"), lambda page: page.wait_for_selector(".opblock")),
        ("a meeting", admin, "/projects/companies/rounds/1/meeting/", submit),
        ("a new run", admin, prompt, follow("Repeat a sample")),
        ("prompts compared", admin, prompt, follow("Compare with")),
        ("not found", admin, f"{base}items/0/"),
        ("refused", annotator, f"{base}settings/"),
        ("signing out", admin, reverse("account_logout")),
        ("invitation", None, invite(name="Noor", role="annotator", by=admin)[1]),
        ("new password", None, new_link(Link.Purpose.PASSWORD, user=annotator.user)),
        ("first account", None, new_link(Link.Purpose.FIRST_ADMIN)),
        ("crowds", admin, "/projects/companies/crowds/"),
        ("crowd", admin, f"/projects/companies/crowds/{crowd.pk}/"),
        ("crowd: Prolific", admin, f"/projects/companies/crowds/{crowd.pk + 1}/"),
        ("crowd: terms", admin, f"/projects/companies/crowds/{crowd.pk}/terms/"),
        ("crowd: consent", None, path_of(crowd)),
        ("crowd: coming back", None, return_path(working.user)),
        ("crowd: at work", working, reverse("crowd:own_part")),
        ("crowd: done", done, reverse("crowd:own_part")),
        (
            "releases compared",
            admin,
            f"{base}gold/releases/compare/?old={releases[0]}&new={releases[2]}",
        ),
        ("a language model's verdict", admin, f"{base}models/{llm}/trust/"),
        (
            "a sheet's preview",
            admin,
            f"{base}loads/{studies.preview_load(admin, 'a.csv', answers)}/",
        ),
        ("the walkthrough", admin, reverse("manual:page", args=["walkthrough.md"])),
        ("the annotator's keys", annotator, f"{base}annotate/", press("?")),
        ("a flag", annotator, f"{base}annotate/", press("!")),
        ("definitions", annotator, f"{base}annotate/", press("1"), press(".")),
        ("the curator's keys", admin, f"{base}gold/", press("?")),
        ("a file's agreement", admin, reverse("reliability:file"), send_sheet),
        ("a project from a sheet", admin, reverse("loads:from_sheet"), send_sheet),
        ("a text tried", admin, f"{base}models/texts/", try_text, run_task),
        ("a study replicated", admin, "/projects/values/models/paper/", run_task),
    ]


def press(key):
    return lambda page: page.keyboard.press(key)


def send_sheet(page):
    page.locator("#upload input[type=file]").first.set_input_files(SHEET)
    page.locator("#upload button.primary").click()
    page.locator("#report table").first.wait_for()


def try_text(page):
    page.locator("textarea").fill("Oxmere Bank cuts 400 jobs as profits fall")


def run_task(page):
    submit(page)
    run_jobs(page)


def run_jobs(page):
    catch_up()
    page.reload()


def submit(page):
    with page.expect_navigation():
        page.locator("main form.card button.primary").click()


def follow(name):
    def step(page):
        with page.expect_navigation():
            page.get_by_role("link", name=name).first.click()

    return step
