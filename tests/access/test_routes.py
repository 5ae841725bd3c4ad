from copy import deepcopy

import pytest
from django.core.files.uploadedfile import SimpleUploadedFile
from django.db import transaction
from django.test import Client
from django.urls import get_resolver, reverse

from annotation.accounts.links import new_link
from annotation.crowd.addresses import entry_path, return_path
from annotation.items.additions import NewItem, add_items
from annotation.jobs.runner import catch_up
from annotation.models import Link, User
from annotation.rounds.pilots import plan_pilot, start_pilot
from classifier.models import Run, Task
from tests.access.routes import ADMIN, ANYONE, INSTALLATION_ADMIN, NEEDS, SIGNED_IN, STANDINGS
from tests.factories import answer, api_client, make_member, make_project
from transfer.loading.models import DraftDocument

pytestmark = [pytest.mark.django_db, pytest.mark.only_on_sqlite]

METHODS = ("GET", "POST", "PUT", "PATCH", "DELETE")
REFUSALS = {401, 403, 404, 405}
# Route parameters that name no row of a project.
PLAIN = {
    "address_id": 1,
    "file": "admins.md",
    "kind": "yaml",
    "name": "report",
    "number": 1,
    "suffix": "json",
    "what": "answers",
}


def routes(patterns=None, prefix=""):
    """Each route's name, and the names of its parameters."""
    for pattern in patterns or get_resolver().url_patterns:
        if not hasattr(pattern, "url_patterns"):
            yield f"{prefix}{pattern.name}", list(pattern.pattern.converters)
        elif pattern.url_patterns:
            inner = f"{prefix}{pattern.namespace}:" if pattern.namespace else prefix
            yield from routes(pattern.url_patterns, inner)


class World:
    """A project with one of everything that a route can name."""

    def __init__(self, slug):
        items = [NewItem(str(n), f"Sentence {n} about money.", document="d") for n in range(8)]
        project = make_project(slug, items=items)
        roles = ("annotator", "curator", "admin")
        self.members = {role: make_member(project, f"{slug}-{role}", role) for role in roles}
        second = make_member(project, f"{slug}-second")
        for item in project.items.all():
            answer(self.members["annotator"], item, "Wealth")
            answer(second, item, "Wealth" if item.position else "Power")
        admin, api = api_client(self.members["admin"]), f"/api/v1/projects/{slug}"

        def make(path, data, **options):
            reply = admin.post(f"{api}/{path}/", data, **options)
            assert reply.status_code < 300, reply.content
            catch_up()
            return reply.data["id"]

        document = SimpleUploadedFile("speech.txt", b"One sentence. And another.")
        load = make("loads", {"files": [document], "preview": True}, format="multipart")
        batch = make("batches", {"method": "majority"})
        decision = make("decisions", {"item": item.pk, "labels": ["Power"]})
        release = make("releases", {"name": "first"})
        make("models/predict", {"texts": [{"text": "Money."}]})
        terms = {"name": "Wave", "source": "prolific", "consent": "?", "quota": 1, "places": 1}
        crowd = project.crowds.get(pk=make("crowds", terms))
        worker = crowd.workers.create(member=make_member(project, f"{slug}-worker"), consent="?")
        User.objects.filter(pk=worker.member.user_id).update(is_worker=True)
        add_items(project, [NewItem("fresh", "A sentence for the pilot.")])
        start_pilot(plan_pilot(project, items=1), "Pilot", by=None)
        prompt = make("llm/prompts", {"name": "gpt", "model": "small"})
        # The installation has no such address, so no route can call it.
        unset = "http://127.0.0.1:1/v1"
        run = Run.objects.create(prompt_id=prompt, url=unset, part="all", at_once=1, timeout=1)
        self.ids = {
            "consent_id": project.llm_consents.create(url=unset).pk,
            "prompt_id": prompt,
            "run_id": run.pk,
            **dict.fromkeys(["item", "item_id"], item.pk),
            **dict.fromkeys(["member", "member_id"], second.pk),
            **dict.fromkeys(["old_id", "new_id"], release),
            "assignment": self.members["annotator"].assignments.first().pk,
            "batch_id": batch,
            "crowd_id": crowd.pk,
            "list_id": crowd.pay_lists.create(kind="approval").pk,
            "decision_id": decision,
            "document": item.document_id,
            "document_id": DraftDocument.objects.get(upload=load).pk,
            "flag_id": second.assignments.first().pk,
            "id": load,
            "job_id": project.jobs.first().pk,
            "model_id": project.predictors.last().pk,
            "pk": self.members["admin"].user.tokens.get().pk,
            "task_id": Task.objects.get(project=project).pk,
        }
        secret = new_link(Link.Purpose.PASSWORD, user=second.user).split("/")[-2]
        self.parameters = {"slug": slug, "secret": secret, **PLAIN, **self.ids}
        self.parameters["join_secret"] = entry_path(crowd.link).split("/")[-2]
        self.parameters["return_secret"] = return_path(worker.member.user).split("/")[-2]


def client_of(user):
    client = Client()
    if user:
        client.force_login(user)
    return client


def outcome(client, method, url, body="{}"):
    """The reply's status, with being sent to sign in as 401. Nothing that it changes lasts."""
    cookies = deepcopy(client.cookies)
    with transaction.atomic():
        reply = client.generic(method, url, body, "application/json")
        if reply.streaming:
            b"".join(reply.streaming_content)
        transaction.set_rollback(True)
    client.cookies = cookies
    return 401 if "/accounts/login/?next=" in reply.get("Location", "") else reply.status_code


def refusal(standing, needed, parameters):
    """The status with which someone must be refused, or None if they may."""
    if STANDINGS.index(standing) >= STANDINGS.index(needed):
        return None
    if standing == ANYONE:
        return 401
    return 404 if standing == SIGNED_IN and needed != INSTALLATION_ADMIN and parameters else 403


def test_the_table_has_every_route_and_no_other():
    assert {name for name, _ in routes()} == set(NEEDS)


def test_every_route_admits_those_whom_the_table_names_and_nobody_else():
    world, elsewhere = World("study"), make_project("elsewhere")
    owner = make_member(world.members["admin"].project, "owner", "admin").user
    owner.is_superuser = True
    owner.save()
    users = {role: member.user for role, member in world.members.items()}
    users |= {ANYONE: None, SIGNED_IN: make_member(elsewhere, "outsider", "admin").user}
    clients = {
        standing: client_of(user)
        for standing, user in (users | {INSTALLATION_ADMIN: owner}).items()
    }

    wrong = []
    for name, parameters in routes():
        url = reverse(name, kwargs={key: world.parameters[key] for key in parameters})
        statuses = set()
        for method in METHODS:
            found = {standing: outcome(clients[standing], method, url) for standing in STANDINGS}
            no_such_method = found[INSTALLATION_ADMIN] == 405
            for standing, status in found.items():
                expected = refusal(standing, NEEDS[name][method != "GET"], parameters)
                is_admitted = status not in (401, 403) and status < 500
                is_right = status == expected if expected else is_admitted
                if not is_right and not (no_such_method and status in REFUSALS):
                    wrong.append((name, standing, method, status))
            statuses.update(found.values())
        if statuses <= REFUSALS:
            wrong.append((name, "admits nobody"))
    assert not wrong, "\n".join(map(str, wrong))


def test_ids_from_another_project_are_refused():
    own, other = World("study"), World("other")
    admin = client_of(own.members[ADMIN].user)
    wrong = []
    for name, parameters in routes():
        for foreign in {*parameters} & {*other.ids}:
            values = own.parameters | {foreign: other.ids[foreign]}
            url = reverse(name, kwargs={key: values[key] for key in parameters})
            statuses = {outcome(admin, method, url) for method in METHODS}
            if not statuses <= {400, 404, 405}:
                wrong.append((name, foreign, statuses))
    assert not wrong, "\n".join(map(str, wrong))

    item, member = other.ids["item"], other.ids["member"]
    api, base = api_client(own.members[ADMIN]), "/api/v1/projects/study"
    for path, body in {
        "answers": {"item": item, "labels": ["Power"]},
        "skips": {"item": item},
        "my-flags": {"item": item, "comment": "?"},
        "suggestion-examples": {"item": item},
        "decisions": {"item": item, "labels": ["Power"]},
        "predictions/corrections": {"item": item, "labels": ["Power"]},
        "feedback/objections": {"item": item, "note": "?", "comment": "?"},
    }.items():
        reply = api.post(f"{base}/{path}/", body)
        assert (path, reply.status_code) == (path, 404) or "item" in reply.data["fields"], path
    assert api.patch(f"{base}/", {"principal": member}).status_code == 400
