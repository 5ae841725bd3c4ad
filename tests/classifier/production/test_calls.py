import json
import os
import threading
import urllib.request

import psutil
import pytest

from annotation.accounts.tokens import issue_token
from annotation.items.additions import NewItem
from annotation.jobs.runner import catch_up
from classifier.production import model_process
from classifier.raters import versions
from classifier.training.new_version import train_project
from tests.classifier.corpus import (
    WORDS,
    catch_up_models,
    give_gold,
    topic_of,
    topic_project,
    train_one,
)
from tests.classifier.hand_over import hand_over
from tests.classifier.news import API, news_project, revise
from tests.factories import api_client, make_member, make_project
from tests.installation import eventually, has_ended

pytestmark = pytest.mark.only_on_sqlite

CLASSIFY = f"{API}models/classify/"


def classify(client, *texts, query="", **more):
    sent = {"texts": [{"text": text} for text in texts], **more}
    return client.post(CLASSIFY + query, sent, format="json")


@pytest.mark.django_db
def test_a_named_version_answers_the_same_however_many_follow(models_in_process, monkeypatch):
    monkeypatch.setattr(versions, "KEPT_VERSIONS", 1)
    project = topic_project(items=60, gold=45)
    first, client = train_one(project), api_client(make_member(project, "ada", "admin"))
    reply = classify(client, "a late goal", "rain and frost", version=1).json()
    assert [one["labels"] for one in reply["predictions"]] == [["Sport"], ["Weather"]]
    assert classify(client, "a late goal").json()["predictions"] == reply["predictions"][:1]
    task = client.post(f"{API}models/predict/", {"texts": [{"text": "a late goal"}]}, format="json")
    catch_up_models()
    assert client.get(task["Location"]).json()["result"]["predictions"] == reply["predictions"][:1]

    give_gold(project, project.items.order_by("id")[45:])
    for _ in range(3):
        train_one(project)
    assert classify(client, "a late goal", "rain and frost", version=1).json() == reply
    assert classify(client, "a late goal").json()["version"] == 4
    assert "Only the scores" in classify(client, "goal", version=2).json()["message"]
    revise(project, lambda spec: spec["labels"][1].update(name="Games"))
    assert classify(client, "a goal", version=1).json()["predictions"][0]["labels"] == ["Games"]

    for _ in range(2):
        assert client.delete(f"{API}models/{first.pk}/pin/").json()["pinned"] is False
    catch_up_models()
    assert classify(client, "goal", version=1).status_code == 400
    assert client.put(f"{API}models/{first.pk}/pin/").status_code == 400
    assert project.audit_entries.filter(detail__icontains="pinned").count() == 2


@pytest.mark.django_db
def test_a_tree_has_every_level_with_its_confidence(models_in_process):
    labels = [
        {"name": "Outdoors", "labels": ["Sport", "Weather"]},
        {"name": "In", "labels": ["Money"]},
    ]
    items = [NewItem(str(n), f"{[*WORDS.values()][n % 3][n % 5]} {n}") for n in range(60)]
    project = make_project(codebook={"labels": labels}, items=items)
    give_gold(project, project.items.all(), topic_of)
    train_one(project)
    client = api_client(make_member(project, "cy", "curator"))
    (made,) = classify(client, "goal in the rain").json()["predictions"]
    assert made["levels"] == {"factor": ["Outdoors"]}
    assert made["confidence"] < made["level_confidence"]["factor"] <= 1


@pytest.mark.django_db
def test_several_questions_and_bad_calls(models_in_process):
    project = news_project(items=60, gold=45)
    member = make_member(project, "cy", "curator")
    client = api_client(member)
    assert "no model yet" in classify(client, "goal").json()["message"]
    train_project(project)
    reply = classify(client, "goal and match", "bank loan", versions={"topic": 1}).json()
    assert reply["versions"] == {"outdoors": 1, "topic": 1}
    assert [list(one["questions"]) for one in reply["predictions"]] == [
        ["outdoors", "topic"],
        ["outdoors"],
    ]
    assert [one.asked.name for one in project.predictors.filter(pinned=True)] == ["topic"]
    item = project.items.last()
    assert classify(client, item.text, query="?question=topic", version=1).json()["version"] == 1
    assert member.assignments.get(item=item).exposed
    for texts, more, cause in [
        (["a"] * 101, {}, "100"),
        (["a" * 70_000] * 3, {}, "200,000 characters"),
        (["a"], {"version": 1}, "versions by name"),
        (["a"], {"versions": {"topic": 9}}, "no version 9 for topic"),
        (["a"], {"versions": {"sources": 1}}, "takes no labels"),
        (["a"], {"versions": {"topic": 1}, "query": "?question=outdoors"}, "not asked for"),
    ]:
        refusal = classify(client, *texts, **more)
        assert (refusal.status_code, cause in refusal.json()["message"]) == (400, True), cause


@pytest.mark.django_db
def test_calls_cannot_take_up_all_of_the_servers_threads(monkeypatch):
    project = topic_project(items=20, gold=20)
    train_one(project)
    monkeypatch.setattr(model_process, "GRACE_SECONDS", 0)
    monkeypatch.setattr(model_process.PROCESS, "_places", threading.Semaphore(0))
    reply = classify(api_client(make_member(project, "cy", "curator")), "goal")
    assert (reply.status_code, reply["Retry-After"]) == (503, "1")


@pytest.mark.only_on_sqlite
@pytest.mark.django_db
def test_the_model_runs_in_a_process_that_comes_back_and_ends_with_the_server(new_installation):
    project, installation = topic_project(items=39, gold=39), new_installation
    token = issue_token(make_member(project, "ada", "admin").user, name="test")
    catch_up()
    hand_over(installation)
    server = psutil.Process(installation.serve().server.pid)

    def model_processes():
        return [one for one in server.children() if "spawn_main" in " ".join(one.cmdline())]

    def labels():
        headers = {"Authorization": f"Token {token}", "Content-Type": "application/json"}
        data = json.dumps({"texts": [{"text": "bank loan"}], "version": 1}).encode()
        with urllib.request.urlopen(
            urllib.request.Request(installation.url + CLASSIFY, data, headers)
        ) as reply:
            return json.load(reply)["predictions"][0]["labels"]

    assert not model_processes()
    assert labels() == labels() == ["Money"]
    (first,) = model_processes()
    first.kill()
    assert labels() == ["Money"]
    if os.name == "posix" and hasattr(server, "memory_maps"):
        assert not any("sklearn" in one.path for one in server.memory_maps())
    (second,) = model_processes()
    server.kill()
    eventually(lambda: has_ended(second))
