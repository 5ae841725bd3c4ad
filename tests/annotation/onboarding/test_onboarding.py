"""The training round, hidden checks and repeats."""

import pytest
from django.db import connection
from django.test.utils import CaptureQueriesContext

from annotation.models import Assignment
from annotation.onboarding.probes import REPEAT_GAP
from tests.annotation.work.gold import decide, suggest, without_gold
from tests.factories import answer, api_client, make_member, make_project

pytestmark = pytest.mark.django_db
API = "/api/v1/projects/study/"


class Study:
    def __init__(self, items=10, gold=4, **settings):
        self.project = project = make_project(items=items, blind_share=0)
        self.gold = decide(project, project.items.order_by("id")[:gold], "Power")
        self.ann, self.boss = make_member(project, "ann"), make_member(project, "boss", "admin")
        make_member(project, "bob")
        self.api, self.admin = api_client(self.ann), api_client(self.boss)
        assert self.admin.patch(f"{API}training/", settings).status_code == 200

    def add(self, **which):
        return self.admin.post(f"{API}training/items/", which)

    def next(self):
        return self.api.post(f"{API}next/").data

    def send(self, *labels, **more):
        body = {"item": self.next()["item"]["id"], "labels": labels} | more
        return self.api.post(f"{API}answers/", body).data

    def result(self):
        return self.admin.get(f"{API}training/results/").data["results"][0]


def test_training_comes_first_with_gold_only_after_the_answer():
    study = Study(pass_mark=50)
    assert study.add(count=2).data == {"added": 2}
    served = study.next()
    assert served["training"] and "Power" not in str(served)
    other = without_gold(study.project).first().pk
    assert study.send("Power", item=other)["fields"].keys() == {"item"}

    wrong = study.send("Wealth", key="k")["feedback"]
    assert (wrong["gold"], wrong["right"]) == (["Power"], False)
    assert study.send("Wealth", key="k", item=served["item"]["id"])["feedback"] == wrong
    assert not study.send("Power", item=served["item"]["id"])["feedback"]["right"]
    last = study.send("Power")
    assert last["feedback"]["round"]["state"] == "passed"
    assert (last["next"]["training"], last["answered"]) == (False, 0)
    assert study.result()["training"] == {"right": 1, "answered": 2}
    trained_on = study.project.items.filter(training=True)
    assert set(trained_on.values_list("public", "answer_count", "doubted")) == {(True, 0, False)}


@pytest.mark.parametrize("decision", ["due", "excused"])
def test_someone_below_the_mark_waits_for_an_admin(decision):
    study = Study(pass_mark=60)
    study.add(count=2)
    study.send("Power")
    study.api.post(f"{API}skips/", {"item": study.next()["item"]["id"]})
    assert (study.next(), study.result()["state"]) == (None, "failed")
    study.admin.put(f"{API}training/results/{study.ann.pk}/", {"state": decision})
    assert study.next()["training"] == (decision == "due")
    if decision == "due":
        study.send("Power")
        assert study.send("Power")["feedback"]["round"]["state"] == "passed"


def test_nobody_trains_on_what_they_coded_and_their_answer_still_counts():
    study = Study(gold=0)
    item = answer(study.ann, study.project.items.first(), "Power")
    decide(study.project, [item], "Power")
    study.add(keys=[item.key])
    assert not study.next()["training"]
    own = study.ann.assignments.get(item=item)
    assert (own.kind, own.answers.get().measured_id) == ("work", item.golds.get().value_id)


def test_chosen_items_cover_the_labels_and_can_be_removed():
    study = Study()
    decide(study.project, without_gold(study.project)[:1], "Nature")
    study.add(count=2)
    assert study.project.items.filter(training=True).values("golds__value").distinct().count() == 2
    assert study.next()["training"]
    for item in study.admin.get(f"{API}training/items/").data["results"]:
        assert study.admin.delete(f"{API}training/items/{item['id']}/").status_code == 204
    assert not study.next()["training"]


def test_bad_settings_name_their_field_and_only_admins_may_set_any():
    study = Study(gold=0)
    for reply, field in (
        (study.add(count=3), "count"),
        (study.add(keys=["1"]), "keys"),
        (study.add(keys=["nowhere"]), "keys"),
        (study.admin.patch(f"{API}training/", {"check_every": 1}), "check_every"),
        (study.admin.patch(f"{API}training/", {"pass_mark": 101}), "pass_mark"),
    ):
        assert (reply.status_code, list(reply.data["fields"])) == (400, [field])
    assert study.api.get(f"{API}training/results/").status_code == 403


def test_checks_look_like_work_and_touch_neither_gold_nor_reliability():
    study = Study(items=34, check_every=5)
    while served := study.next():
        assert not served["training"]
        assert "feedback" not in study.send("Wealth")
    checks = study.ann.assignments.filter(kind="check")
    assert sorted(checks.values_list("item", flat=True)) == sorted(study.gold)
    assert study.result()["checks"] == {"right": 0, "answered": 4}
    checked = study.project.items.filter(id__in=study.gold)
    assert set(checked.values_list("answer_count", "doubted")) == {(0, False)}


def test_a_repeat_comes_late_without_the_earlier_answer_and_is_stored_apart():
    study = Study(items=60, gold=0, repeat_every=5)
    first_times = {}
    while (served := study.next())["item"]["id"] not in first_times:
        first_times[served["item"]["id"]] = served["assignment"]
        study.send("Power")
    item_id = served["item"]["id"]
    assert len(first_times) - list(first_times).index(item_id) > REPEAT_GAP
    suggest(study.project, "Power")
    assert "Power" not in str(study.next())
    listed = study.api.get(f"{API}my-answers/").data["results"]
    assert item_id not in [one["item"]["id"] for one in listed]

    # A revision that was on its way goes to the first time, and is not taken for the repeat.
    study.send("Power", assignment=first_times[item_id])
    assert study.next()["assignment"] == served["assignment"]
    study.send("Wealth")
    assert study.result()["repeats"] == {"right": 0, "answered": 1}
    assert Assignment.objects.filter(item=item_id).count() == 2
    assert study.project.items.get(id=item_id).answer_count == 1


def test_none_of_this_adds_a_query_to_an_ordinary_save():
    def queries():
        study.send("Power")
        item = study.next()["item"]["id"]
        with CaptureQueriesContext(connection) as captured:
            study.api.post(f"{API}answers/", {"item": item, "labels": ["Power"]})
        return len(captured)

    study = Study(items=20)
    plain = queries()
    study.add(count=1)
    study.admin.patch(f"{API}training/", {"check_every": 100, "repeat_every": 100})
    study.send("Power")
    study.send("Power")
    assert queries() == plain


def test_the_admins_page_sets_up_training_and_shows_results(client):
    study, url = Study(), "/projects/study/team/training/"
    client.force_login(study.boss.user)
    assert "not in this project" in client.post(url, {"action": "add", "keys": "1, no"}).text
    client.post(url, {"action": "add", "count": 1})
    client.post(url, {"action": "settings", "pass_mark": 80})
    study.send("Nature")
    assert "Below the mark" in client.get(url).text
    reply = client.post(url, {"action": "row", "excused": study.ann.pk}, follow=True)
    assert "ann can start work" in reply.text
    client.force_login(study.ann.user)
    assert client.get(url).status_code == 403
