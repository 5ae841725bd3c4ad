import csv
import gzip
import io

import pytest

from annotation.jobs.runner import catch_up
from annotation.models import CrowdLink, User, Worker
from annotation.onboarding.setup import change_training
from annotation.projects.lifecycle import delete_project
from tests.annotation.crowd.people import (
    API,
    Person,
    add_training,
    make_crowd,
    make_study,
    path_of,
    said,
)
from tests.annotation.crowd.stand_in import ids_of
from tests.factories import api_client, signed_in
from tests.study import exported
from transfer.archive import dump, tables
from transfer.archive.archive_loader import unpack

pytestmark = pytest.mark.django_db


def test_terms_are_checked_and_what_is_left_empty_is_chosen():
    api = api_client(make_study())
    terms = {"name": "Wave 1", "source": "prolific", "consent": "Yes?", "quota": 3, "places": 4}
    for field, bad in (
        ("quota", {"quota": None}),
        ("workspace", {"source": "prolific_signed"}),
        ("failed_code", {"finished_code": "SAME", "failed_code": "SAME"}),
        ("no_work_code", {"no_work_code": "a&b=c"}),
        ("exit_address", {"exit_address": "javascript:alert(1)"}),
    ):
        assert list(api.post(f"{API}/crowds/", terms | bad).data["fields"]) == [field]
    made = api.post(f"{API}/crowds/", terms).data
    assert made["address"].endswith(
        "/?PROLIFIC_PID={{%PROLIFIC_PID%}}&STUDY_ID={{%STUDY_ID%}}&SESSION_ID={{%SESSION_ID%}}"
    )
    assert len({made["finished_code"], made["failed_code"], made["no_work_code"]}) == 3
    assert (made["idle_minutes"], made["places_needed"], made["is_open"]) == (30, 4, True)
    assert api.post(f"{API}/crowds/", terms).status_code == 400
    own = f"{API}/crowds/{made['id']}/"
    assert api.patch(own, {"source": "class"}).status_code == 400
    assert api.patch(own, {"is_open": False}).data == made | {"is_open": False}


def test_admins_see_each_workers_speed_and_checks():
    admin = make_study(40)
    add_training(admin, gold=6)
    change_training(admin, check_every=5)
    crowd = make_crowd(admin, "class", quota=9)
    Person().join(crowd, "Careful").work(seconds=12)
    careless = Person().join(crowd, "=Careless")
    careless.work(most=2, seconds=30)
    careless.work("Sad", seconds=0.5)

    api, own = api_client(admin), f"{API}/crowds/{crowd.pk}/workers/"
    good, bad = api.get(own).data["results"]
    assert (good["median_seconds"], bad["median_seconds"]) == (12, 0.5)
    assert good["checks"]["right"] == good["checks"]["answered"] > 0
    assert bad["checks"]["right"] == 0 < bad["checks"]["answered"]
    for order in ("speed", "checks"):
        page = signed_in(admin).get(f"/projects/study/crowds/{crowd.pk}/", {"order": order})
        assert page.context["page"].rows[0]["name"] == "=Careless"
    rows = list(csv.DictReader(io.StringIO(api.get(f"{own}file/").content.decode("utf-8-sig"))))
    assert (rows[1]["name"], rows[1]["consent"]) == ("'=Careless", crowd.consent)


def test_nobody_is_listed_twice_for_the_same_pay():
    admin = make_study(20)
    crowd, api = make_crowd(admin), api_client(admin)
    own = f"{API}/crowds/{crowd.pk}"
    one, two, cheat, slow = people = [Person().join(crowd, number) for number in (1, 2, 3, 4)]
    first, second, _, fourth = (person.worker.submission for person in people)
    for person in (one, two, cheat):
        person.work()
    # The second never fetches their code, and has finished all the same.
    one.step("finish")
    slow.work(most=1)
    api.post(f"{own}/workers/", {"action": "set_aside", "workers": [cheat.worker.member_id]})

    def listed(kind, **order):
        made = api.post(f"{own}/lists/", {"kind": kind, **order})
        if made.status_code != 201:
            return made.status_code
        return api.get(f"{own}/lists/{made.data['id']}/file/").text

    assert listed("approval") == f"{first}\n{second}\n"
    assert listed("approval") == 409
    assert listed("bonus", each="4", per_answer="0.125") == f"{first},4.25\n{second},4.25\n"
    assert listed("bonus", each="4.25") == 409
    assert listed("bonus") == listed("bonus", each="-1") == 400
    assert listed("bonus", each="5", workers=[one.worker.member_id]) == f"{first},0.75\n"
    slow.work()
    assert listed("approval") == f"{fourth}\n"
    assert [one["total"] for one in api.get(f"{own}/lists/").data["results"]] == [
        *(None, "8.50", "0.75", None)
    ]
    assert api.get(f"{own}/workers/").data["results"][0]["listed_bonus"] == 5
    page = signed_in(admin).post(f"/projects/study/crowds/{crowd.pk}/", {"kind": "approval"})
    assert "no list was made" in said(page)


def test_archives_and_backups_hold_no_way_in(settings):
    admin = make_study()
    crowd = make_crowd(admin, "class")
    ana = Person().join(crowd, "Ana")
    path, own_link = path_of(crowd), ana.get("/my-part/").context["own_link"]
    archive = exported(admin.project, "archive")
    everything = [table._base_manager.all() for table in tables.backed_up()]
    backup = gzip.decompress(b"".join(dump.write("backup", everything))).decode()
    for secret in (path.split("/")[-2], own_link.split("-")[-1][:-1]):
        assert secret not in backup + gzip.decompress(archive).decode()
    link = CrowdLink.objects.get()
    for hidden in (link.salt, link.digest, link.finished_code):
        assert hidden in backup and hidden not in gzip.decompress(archive).decode()

    moved = unpack(io.BytesIO(archive), name="a.intercoder", slug="moved", admin=admin.user)
    own = f"/api/v1/projects/moved/crowds/{moved.crowds.get().pk}/"
    api = api_client(admin)
    assert api.get(own).data["address"] is None
    assert api.get(f"{own}workers/").data["results"][0]["consent"] == crowd.consent
    assert Person().get(api.post(f"{own}address/").data["address"]).status_code == 200

    # As after a backup is restored on another machine.
    settings.SECRET_KEY = "another key"
    assert api.get(f"{API}/crowds/{crowd.pk}/").data["address"] is None
    assert Person().get(path).status_code == 200


def test_ids_and_accounts_go_with_a_person_and_with_the_project():
    admin = make_study()
    crowd, api = make_crowd(admin), api_client(admin)
    person, _ = (Person().join(crowd, number) for number in (1, 2))
    person.work()
    api.post(f"{API}/members/{person.worker.member_id}/pseudonymise/")
    archive = gzip.decompress(exported(admin.project, "archive")).decode()
    assert ids_of(1)["PROLIFIC_PID"] not in archive and ids_of(1)["SESSION_ID"] not in archive
    assert person.call("next").status_code == 401

    path = path_of(crowd)
    delete_project(admin.project, typed_name="study")
    assert Person().get(path, ids_of(3)).status_code == 404
    catch_up()
    assert not Worker.objects.exists() and not User.objects.filter(is_worker=True).exists()
