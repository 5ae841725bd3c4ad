from concurrent.futures import ThreadPoolExecutor
from datetime import timedelta

import pytest
from django.db import connection
from django.utils import timezone

from annotation.answers import exposure
from annotation.answers.reader import answer_keys
from annotation.answers.values import keys_to_json
from annotation.models import Assignment, Revision
from tests.annotation.work.gold import suggest
from tests.factories import answer, api_client, make_member, make_project

pytestmark = pytest.mark.django_db

NEXT, ANSWERS, SKIPS = (f"/api/v1/projects/study/{name}/" for name in ("next", "answers", "skips"))


def team(project, size=2):
    return [make_member(project, f"coder{number}") for number in range(size)]


def send(client, item, *labels, **more):
    return client.post(ANSWERS, {"item": item, "labels": labels, **more})


def take(client):
    return client.post(NEXT).json()["item"]["id"]


@pytest.mark.django_db(transaction=True)
def test_eight_people_at_once_leave_exactly_two_answers_on_every_item():
    project = make_project(items=60)

    def work(client):
        served = client.post(NEXT).data
        while served:
            reply = send(client, served["item"]["id"], "Wealth")
            assert reply.status_code == 201
            served = reply.data["next"]
        connection.close()

    with ThreadPoolExecutor(8) as pool:
        list(pool.map(work, [api_client(member) for member in team(project, 8)]))

    assert set(project.items.values_list("state", "answer_count", "vacancies")) == {
        ("agreed", 2, 0)
    }
    assert Revision.objects.count() == 120


def test_next_gives_the_held_item_until_it_is_answered_or_skipped():
    client = api_client(team(make_project(items=2))[0])
    first = take(client)
    assert take(client) == first
    second = client.post(SKIPS, {"item": first}).data["next"]["item"]["id"]
    assert second != first
    assert send(client, second).data["next"] is None
    assert client.post(NEXT).status_code == 204


def test_a_retry_stores_nothing_and_gets_the_same_next():
    client = api_client(team(make_project())[0])
    item = take(client)
    first = send(client, item, "Power", key="k")
    send(client, first.data["next"]["item"]["id"], "Nature", key="later")
    again = send(client, item, "Power", key="k")
    assert (first.status_code, again.status_code) == (201, 200)
    assert again.data["next"] == first.data["next"]
    assert Revision.objects.count() == 2


def test_the_last_answer_stands_and_the_history_is_kept():
    project = make_project(items=1)
    member, item = team(project)[0], project.items.get()
    for label in ("Power", "Wealth", "Power"):
        answer(member, item, label)
    assignment = Assignment.objects.get()
    assert keys_to_json(project.codebook, answer_keys([assignment.pk])[assignment.pk]) == ["Power"]
    assert (assignment.revisions.count(), item.answer_count) == (3, 1)


def test_an_abandoned_item_returns_to_the_pool_and_a_late_answer_is_kept():
    project = make_project(items=1)
    absent, second, third = map(api_client, team(project, 3))
    item = take(absent)
    send(second, take(second), "Power")
    assert third.post(NEXT).status_code == 204

    Assignment.objects.update(served_at=timezone.now() - timedelta(hours=1))
    send(third, take(third), "Power")
    assert send(absent, item, "Wealth").status_code == 201

    item = project.items.get()
    assert (item.state, item.answer_count, item.doubted) == ("agreed", 3, True)


def test_a_skipped_item_goes_to_someone_who_had_passed_it():
    first, second, third = map(api_client, team(make_project(items=1), 3))
    item = take(first)
    take(second)
    assert third.post(NEXT).status_code == 204
    first.post(SKIPS, {"item": item})
    assert take(third) == item


def test_a_full_item_takes_no_answer_from_someone_who_was_never_served_it():
    project = make_project(items=1)
    *two, third = team(project, 3)
    for member in two:
        item = answer(member, project.items.get(), "Power")
    reply = send(api_client(third), item.pk, "Power")
    assert (reply.status_code, list(reply.data["fields"])) == (400, ["item"])


@pytest.mark.parametrize(
    ("labels", "cause"),
    [
        (["Cyber Isues - Negative"], 'the closest is "Cyber Issues - Negative"'),
        (["Spam", "Crime"], "one label"),
        ([], "needs a label"),
    ],
)
def test_a_bad_answer_names_its_field_and_stores_nothing(labels, cause):
    client = api_client(team(make_project(codebook="headlines"))[0])
    reply = send(client, take(client), *labels)
    assert reply.status_code == 400
    assert cause in reply.data["fields"]["labels"]
    assert not Revision.objects.exists()


def test_suggestions_are_recorded_when_sent_and_never_sent_for_blind_items():
    project = make_project(items=120)
    suggest(project, "Wealth")
    client, sent = api_client(team(project)[0]), {}
    served = client.post(NEXT).data
    while served:
        sent[served["item"]["id"]] = served["suggestion"] and served["suggestion"]["labels"]
        served = send(client, served["item"]["id"], "Power").data["next"]

    assert sent == {item.pk: None if item.blind else ["Wealth"] for item in project.items}
    assert Assignment.objects.filter(assisted=True, item__blind=False).count() == 70


def test_an_answer_changed_after_seeing_others_moves_gold_but_not_reliability():
    project = make_project(items=1)
    first, second = team(project)
    item = project.items.get()
    answer(first, item, "Power")
    assert answer(second, item, "Wealth").state == "disputed"
    exposure.reveal(second, [item.pk])
    assert answer(second, item, "Power").state == "agreed"
    own = second.assignments.get().answers.get()
    assert own.measured_id != own.value_id == item.golds.get().value_id


@pytest.mark.parametrize("in_bulk", [False, True])
def test_an_item_is_not_served_to_someone_who_has_seen_its_answers(in_bulk):
    project = make_project(items=2)
    curator = make_member(project, "curator", "curator")
    seen, unseen = project.items.order_by("rank")
    answer(team(project)[0], seen, "Power")
    exposure.reveal_all(curator) if in_bulk else exposure.reveal(curator, [seen.pk])
    client = api_client(curator)
    assert take(client) == unseen.pk
    assert send(client, unseen.pk).data["next"] is None
