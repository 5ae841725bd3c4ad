"""Crowds, and simulated people who come to them through the pages and calls."""

import re
from datetime import timedelta
from html import unescape

from django.db.models import F
from django.test import Client

from annotation.answers.gold import set_by_hand
from annotation.crowd.addresses import entry_path
from annotation.crowd.crowds import create_crowd
from annotation.db.locks import locked
from annotation.models import Assignment, CrowdLink, Item, Worker
from annotation.onboarding.setup import add_training_items, change_training
from tests.annotation.crowd.stand_in import WORKSPACE, ids_of
from tests.built_once import built_once
from tests.factories import make_member, make_project

API = "/api/v1/projects/study"
CODES = {"finished_code": "DONE1234", "failed_code": "FAIL1234", "no_work_code": "NONE1234"}
MOOD = {"name": "Mood", "labels": ["Glad", "Sad"]}


@built_once
def make_study(items=6, codebook=MOOD, **options):
    """Return the admin of a new project."""
    project = make_project(items=items, codebook=codebook, **{"blind_share": 0} | options)
    return make_member(project, "ada", "admin")


def make_crowd(admin, source="prolific", **terms):
    usual = {"name": source, "consent": "We store your **answers**.", "quota": 2, "places": 10}
    return create_crowd(admin, source=source, workspace=WORKSPACE, **usual | CODES | terms)


def add_training(admin, *, gold=2, count=2):
    """Give the first items the gold "Glad", and make some of them a round with a mark of 100%."""
    project = admin.project
    question = project.codebook.in_use[0]
    with locked(project):
        ids = list(project.items.order_by("id").values_list("id", flat=True)[:gold])
        glad = {question.id: question.answer(["Glad"])}
        set_by_hand(project, ids, glad, state=Item.State.DECIDED)
    add_training_items(admin, count=count)
    change_training(admin, pass_mark=100)


def path_of(crowd):
    return entry_path(CrowdLink.objects.get(crowd=crowd))


def send_form(client, page, **typed):
    """Send a page's hidden fields back to it, with what was typed."""
    hidden = dict(re.findall(r'type="hidden" name="(\w+)" value="([^"]*)"', page.text))
    del hidden["csrfmiddlewaretoken"]
    return client.post(page.wsgi_request.get_full_path(), hidden | typed)


def said(reply):
    return unescape(reply.text)


def let_time_pass(minutes):
    ago = timedelta(minutes=minutes)
    Worker.objects.update(admitted_at=F("admitted_at") - ago)
    Assignment.objects.update(served_at=F("served_at") - ago, changed_at=F("changed_at") - ago)


class Person(Client):
    """A browser of someone who comes with a name, or as a numbered participant of Prolific."""

    def open(self, crowd, who):
        return self.get(path_of(crowd), ids_of(who) if isinstance(who, int) else {})

    def join(self, crowd, who):
        reply = send_form(self, self.open(crowd, who), name=who, agrees="on")
        assert reply.get("Location") == "/my-part/", reply.text
        self.worker = Worker.objects.get(member__user=self.session["_auth_user_id"])
        return self

    def call(self, path, **body):
        return self.post(f"{API}/{path}/", body, "application/json")

    def work(self, label="Glad", *, most=100, **body):
        """Answer until nothing comes, and return the ids of the items."""
        reply, done = self.call("next"), []
        served = reply.json() if reply.status_code == 200 else None
        body = body if "answers" in body else body | {"labels": [label]}
        while served and len(done) < most:
            done.append(served["item"]["id"])
            served = self.call("answers", item=done[-1], **body).json()["next"]
        return done

    def part(self):
        return self.get("/api/v1/my-part/").json()

    def step(self, step):
        return self.post("/api/v1/my-part/", {"step": step}, "application/json")
