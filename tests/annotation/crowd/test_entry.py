import time
from concurrent.futures import ThreadPoolExecutor
from copy import deepcopy
from threading import Barrier

import pytest
from cryptography.hazmat.primitives.asymmetric import rsa
from django.db import connection
from django.urls import reverse

from annotation.crowd.admission import NoRoomError, admit
from annotation.crowd.crowds import change_crowd, replace_address
from annotation.crowd.prolific import Arrival
from annotation.items.additions import NewItem
from annotation.models import Crowd, User, Worker
from tests.access.test_routes import METHODS, routes
from tests.annotation.crowd.people import (
    API,
    Person,
    make_crowd,
    make_study,
    path_of,
    said,
    send_form,
)
from tests.annotation.crowd.stand_in import ids_of
from tests.factories import api_client, make_member, make_project

pytestmark = pytest.mark.django_db


def test_consent_comes_first_and_is_kept_with_the_text_that_was_read():
    admin, ana = make_study(), Person()
    crowd = make_crowd(admin, "class", consent="Be **kind**. <script>x</script>")
    page = ana.open(crowd, "Ana")
    assert "<strong>kind</strong>" in page.text and "<script>x" not in page.text
    assert "only if you agree" in said(send_form(ana, page, name="Ana"))
    change_crowd(admin, crowd, consent="Be quick.")
    again = send_form(ana, page, name="Ana", agrees="on")
    assert "read it again" in said(again) and "Be quick." in again.text
    assert not Worker.objects.exists() and User.objects.count() == 1

    send_form(ana, again, name="Ana", agrees="on")
    change_crowd(admin, crowd, consent="Something else.")
    (row,) = api_client(admin).get(f"{API}/crowds/{crowd.pk}/workers/").data["results"]
    assert (row["name"], row["consent"]) == ("Ana", "Be quick.") and row["consented_at"]


def test_a_name_opens_nobody_elses_work_and_a_students_own_link_opens_theirs():
    admin = make_study()
    crowd = make_crowd(admin, "class")
    ana, other = Person().join(crowd, "Ana Núñez"), Person()
    ana.work(most=1)
    refused = send_form(other, other.open(crowd, ""), name=" ana  NÚÑEZ", agrees="on")
    assert "Someone has started under this name" in said(refused)
    assert "_auth_user_id" not in other.session
    # A team member's name gives neither their place nor a hint that it is theirs.
    assert other.join(crowd, "ada").worker.member.name == "ada (2)"
    assert "ada (2)" not in other.get("/my-part/").text

    own_link, phone = ana.get("/my-part/").context["own_link"], Person()
    send_form(phone, phone.get(own_link))
    assert phone.part()["answered"] == 1
    assert Person().get(own_link[:-3] + "zz/").status_code == 404
    # The next student at the same computer is asked, and is not taken for the last.
    assert "signed in to the work of <b><bdi>Ana Núñez" in ana.open(crowd, "").text

    made = api_client(admin).post(f"{API}/members/{ana.worker.member_id}/link/").data
    assert made["purpose"] == "return"
    assert Person().get(own_link).status_code == 404 and phone.call("next").status_code == 401
    send_form(phone, phone.get(made["url"]))
    assert phone.part()["answered"] == 1


def test_prolifics_ids_bring_someone_back_only_together_and_once_in_a_project():
    admin = make_study()
    crowd, second = make_crowd(admin), make_crowd(admin, name="Second batch")
    first = Person().join(crowd, 1)
    first.work(most=1)
    assert first.worker.member.name == "Worker 1"
    assert first.open(crowd, 1)["Location"] == "/my-part/"
    change_crowd(admin, crowd, is_open=False)
    assert Person().join(crowd, 1).part()["answered"] == 1

    for link, query in ((crowd, ids_of(1) | {"SESSION_ID": "c" * 24}), (second, ids_of(1))):
        page = Person().get(path_of(link), query)
        assert "taken part in this project before" in page.text and "NONE1234" in page.text
    for bad in ({}, ids_of(2) | {"PROLIFIC_PID": "ada"}, ids_of(2) | {"SESSION_ID": "{{%X%}}"}):
        assert Person().get(path_of(second), bad).status_code == 400
    assert Person().post(path_of(second), {"ticket": "made up", "agrees": "on"}).status_code == 400
    assert Worker.objects.count() == 1


def test_a_signed_link_is_checked_once_and_in_every_part(stand_in, settings, monkeypatch):
    crowd = make_crowd(make_study(), "prolific_signed")
    path = path_of(crowd)
    address = f"http://testserver{path}"
    claim = ids_of(1) | {"workspace_id": "e" * 24}
    for query, reason in (
        (ids_of(1), "lacks Prolific's signature"),
        (ids_of(1) | {"prolific_token": "a.b.c"}, "not signed by Prolific"),
        (stand_in.signed(address, 1, key=rsa.generate_private_key(65537, 2048)), "not signed"),
        (stand_in.signed(address, 1, key="s" * 32, algorithm="HS256"), "not signed"),
        (stand_in.signed(address, 1, algorithm="none"), "not signed"),
        (stand_in.signed(address, 1, kid="2"), "not signed"),
        (stand_in.signed(address, 1, iss="https://example.org"), "not signed"),
        (stand_in.signed(address, 1, sub="c" * 24), "not signed"),
        (stand_in.signed(address, 1, exp=None), "not signed"),
        (stand_in.signed(address, 1, exp=int(time.time()) - 60), "has expired"),
        (stand_in.signed("http://testserver/join/other/", 1), "another site or link"),
        (stand_in.signed(address, 1) | {"PROLIFIC_PID": "c" * 24}, "not those that were signed"),
        (stand_in.signed(address, 1, prolific=claim), "another Prolific workspace"),
    ):
        reply = Person().get(path, query)
        assert reply.status_code == 400 and reason in said(reply), reason

    asked, person = stand_in.key_requests, Person()
    page = person.get(path, stand_in.signed(f"{address}?PROLIFIC_PID={{{{%PROLIFIC_PID%}}}}", 1))
    assert stand_in.key_requests == asked
    # With no keys to be had, whoever was checked goes on, and nobody else gets in.
    settings.PROLIFIC_KEYS_URL = stand_in.keys_address + "-gone"
    assert send_form(person, page, agrees="on")["Location"] == "/my-part/"
    assert len(person.work()) == 2
    assert Person().get(path, stand_in.signed(address, 2)).status_code == 503
    assert Person().get(path, ids_of(1)).status_code == 400


def test_a_team_member_who_opens_the_link_is_told_before_being_signed_out():
    admin, browser = make_study(), Person()
    crowd = make_crowd(admin)
    stale = browser.open(crowd, 1)
    browser.force_login(admin.user)
    warned = send_form(browser, stale, agrees="on")
    assert "You are signed in as <b><bdi>ada" in warned.text and not Worker.objects.exists()
    assert browser.get("/projects/study/team/").status_code == 200

    send_form(browser, warned, agrees="on")
    assert browser.get("/projects/study/team/").status_code == 403
    assert Worker.objects.get().member.user != admin.user
    assert api_client(admin).get(f"{API}/members/{admin.pk}/").data["role"] == "admin"


# Written out again here, so that opening a route to workers takes two decisions.
_OWN_WORK = """
    account_logout crowd:own_part api:crowd:own_part work:outboxes work:annotate work:my-answers
    work:revise api:work:next api:work:answers api:work:skips api:work:returns api:work:my-answers
    api:work:my-flags api:work:my-progress api:work:sentences api:work:suggestion-examples
    codebook:read codebook:changes crowd:enter crowd:come_back
"""
OWN_WORK = _OWN_WORK.split()


@pytest.mark.only_on_sqlite
def test_a_worker_reaches_their_own_work_and_no_other_route():
    admin = make_study([NewItem(str(n), f"Sentence {n}.", document="d") for n in range(4)])
    project, crowd = admin.project, make_crowd(admin, "class")
    make_member(make_project("elsewhere"), "Zebulon", "admin")
    make_member(project, "Quentin")
    Person().join(crowd, "Xavier").work()
    person = Person().join(crowd, "Ana")
    person.work(most=1)
    own = person.worker.member.assignments.get(status="answered")
    known = {"assignment": own.pk, "document": own.item.document_id}
    cookies, reached = deepcopy(person.cookies), set()
    for name, parameters in routes():
        for slug in ("study", "elsewhere") if name in OWN_WORK else ("study",):
            values = {key: (known | {"slug": slug}).get(key, 1) for key in parameters}
            url = reverse(name, kwargs=values)
            # The guard does not look at the method, so one that reads and one that writes will do.
            for method in METHODS[: 1 if name == "account_logout" else 2]:
                person.cookies = deepcopy(cookies)
                reply = person.generic(method, url, "{}", "application/json")
                assert not any(one in reply.text for one in ("Zebulon", "Quentin", "Xavier")), name
                if slug == "elsewhere" and "slug" in parameters:
                    assert reply.status_code in (404, 405), name
                elif reply.status_code != 403 and reply.get("Location") != "/my-part/":
                    reached.add(name)
    assert reached == set(OWN_WORK)

    member = f"{API}/members/{person.worker.member_id}/"
    assert "can only annotate" in api_client(admin).patch(member, {"role": "admin"}).data["message"]
    others = Worker.objects.get(participant="Xavier").member.assignments.first()
    assert person.get(reverse("work:revise", args=["study", others.pk])).status_code == 404


def test_a_closed_or_replaced_link_admits_nobody_and_lets_people_finish():
    admin = make_study()
    crowd, late = make_crowd(admin), Person()
    inside, page = Person().join(crowd, 1), late.open(crowd, 2)
    change_crowd(admin, crowd, is_open=False)
    turned_away = send_form(late, page, agrees="on")
    assert "has been closed" in turned_away.text and "cc=NONE1234" in turned_away.text
    old = path_of(crowd)
    replace_address(admin, crowd)
    assert late.get(old, ids_of(2)).status_code == 404
    assert len(inside.work()) == 2 and inside.step("finish").json()["code"] == "DONE1234"


@pytest.mark.also_on_postgresql
@pytest.mark.django_db(transaction=True)
def test_the_cap_holds_when_many_come_at_once():
    crowd, together = make_crowd(make_study(), places=3), Barrier(8)

    def come(number):
        try:
            own = Crowd.objects.select_related("project").get(pk=crowd.pk)
            together.wait()
            return admit(own, Arrival(*ids_of(number).values()), consent=own.consent).pk
        except NoRoomError:
            return None
        finally:
            connection.close()

    with ThreadPoolExecutor(8) as pool:
        # Two of them press twice.
        admitted = set(pool.map(come, [1, 1, 2, 2, 3, 4, 5, 6])) - {None}
    assert len(admitted) == 3 == Worker.objects.values("participant").distinct().count()
    assert User.objects.filter(is_worker=True).count() == 3
