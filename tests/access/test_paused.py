import pytest
from django.urls import reverse

from annotation.team.members import change_member
from tests.access.routes import ADMIN, CURATOR, NEEDS
from tests.access.test_routes import METHODS, World, client_of, outcome, routes
from tests.factories import api_client, make_member

pytestmark = [pytest.mark.django_db, pytest.mark.only_on_sqlite]


def test_a_paused_admin_is_refused_all_that_takes_a_curator_or_an_admin():
    world = World("study")
    paused = world.members[ADMIN]
    other = make_member(paused.project, "other", ADMIN)
    change_member(paused, by=other, status="paused")
    client = client_of(paused.user)
    tried = {
        (name, method): outcome(
            client, method, reverse(name, kwargs={key: world.parameters[key] for key in parameters})
        )
        for name, parameters in routes()
        for method in METHODS
        if NEEDS[name][method != "GET"] in (CURATOR, ADMIN)
    }
    assert len(tried) > 300
    assert {call: status for call, status in tried.items() if status not in (403, 405)} == {}
    assert "paused" in client.get("/projects/study/gold/").text
    assert "/gold/" not in client.get("/projects/study/").text

    api, base = api_client(other), "/api/v1/projects/study"
    last = api.patch(f"{base}/members/{other.pk}/", {"status": "paused"})
    assert "needs an admin" in last.json()["message"]
    api.patch(f"{base}/members/{paused.pk}/", {"status": "active"})
    assert client.get("/projects/study/gold/").status_code == 200


def test_a_paused_annotator_changes_no_answer_and_raises_no_objection():
    world = World("study")
    admin, item = world.members[ADMIN], world.ids["item"]
    change_member(world.members["annotator"], by=admin, status="paused")
    api = api_client(world.members["annotator"])
    for route, body in {
        "answers": {"item": item, "labels": ["Nature"]},
        "my-flags": {"item": item, "comment": "Odd."},
        "feedback/objections": {"item": item, "note": "It is about money."},
    }.items():
        reply = api.post(f"/api/v1/projects/study/{route}/", body)
        assert "paused" in reply.json()["message"], route
