"""Addresses, consent, and runs from start to end."""

import gzip
import io
import json
import threading

import pytest
from django.core.management import call_command
from django.db import connection
from django.test.utils import CaptureQueriesContext

from annotation.errors import InputError
from annotation.jobs.kinds import KINDS
from annotation.jobs.runner import JobError, catch_up
from annotation.models import User
from classifier.llm import endpoints, provenance, replies, run_loop, runs
from classifier.models import Endpoint, Prediction, Reply, Run
from classifier.training import model_erasure
from tests.classifier.llm.stand_in import StandIn, by_keyword, completion, error
from tests.classifier.llm.study import KEY, llm, make_weather, predictions
from tests.factories import api_client, make_member, signed_in
from tests.study import exported
from transfer.archive.archive_loader import unpack
from transfer.archive.backups import back_up

pytestmark = pytest.mark.django_db
API = "/api/v1/projects/study/llm/"


def work(project):
    catch_up(project.jobs.filter(kind=runs.JOB))


def prepared(project, url):
    """Return an admin's client that has agreed to the address, and a prompt's id."""
    api = api_client(make_member(project, "ada", "admin"))
    api.post(f"{API}consents/", {"url": url})
    return api, api.post(f"{API}prompts/", {"name": "gpt", "model": "small"}).data["id"]


@pytest.mark.also_on_postgresql
def test_the_command_says_where_texts_go_and_pays_for_no_reply_twice(server):
    project = make_weather(9, coded=6)
    assert "9 items need 9 calls" in llm("--estimate")
    assert server.url in llm("--limit", "4")
    llm("--limit", "4")
    assert len(server.calls) == 4
    llm()
    assert sorted(server.texts) == sorted(item.text for item in project.items)
    assert [row["label"] for row in predictions(project).values()][:2] == ["Rain", "Sun"]
    assert project.members.count() == 1

    made = provenance.provenance_of(project.predictors.get(name="gpt"))
    assert (made.asked, made.reported_models, made.versions_on_sealed) == (9, ["stand-in-1"], 1)
    copy = unpack(io.BytesIO(exported(project, "archive")), name="a", slug="copy")
    call_command("llm", "copy", "gpt", "--on", "all", stdout=io.StringIO(), stderr=io.StringIO())
    assert (len(server.calls), predictions(copy)) == (9, predictions(project))


def test_repeats_measure_stability_and_leave_the_predictions_alone(server):
    project = make_weather(6)
    llm()
    before = predictions(project)
    server.respond = lambda _: completion({"label": "Sun"})
    llm("--repeats", "3", "--limit", "4")
    first, second, third = provenance.repeated_runs(project.predictors.get(name="gpt"))
    assert (len(server.calls), predictions(project)) == (6 + 2 * 4, before)
    assert first.keys() == second.keys()
    assert first != second == third


def test_nothing_is_sent_before_an_admin_agrees_to_that_very_address(server, settings):
    project = make_weather(3)
    api, prompt = prepared(project, "http://127.0.0.1:1/v1")
    refused = api.post(f"{API}runs/", {"prompt": prompt, "part": "all"})
    assert refused.status_code == 400
    assert server.url in refused.data["fields"]["agree"]

    api.post(f"{API}consents/", {"url": server.url})
    run = api.post(f"{API}runs/", {"prompt": prompt, "part": "all"}).data["id"]
    assert api.post(f"{API}runs/", {"prompt": prompt, "part": "all"}).status_code == 409
    with StandIn() as other:
        settings.LLM_URL = other.url
        work(project)
        assert "is not an address of this installation" in api.get(f"{API}runs/{run}/").data["note"]
        assert api.post(f"{API}runs/", {"prompt": prompt, "part": "all"}).status_code == 400
        assert other.calls == server.calls == []

    settings.LLM_URL = server.url
    assert api.post(f"{API}runs/{run}/resume/").data["state"] == "running"
    api.delete(f"{API}consents/{api.get(API).data['consents'][0]['id']}/")
    work(project)
    assert api.post(f"{API}runs/{run}/resume/").status_code == 400
    assert server.calls == []


def test_a_key_goes_to_its_own_address_and_shows_nowhere(server, settings, tmp_path, caplog):
    settings.LLM_URL = ""
    project = make_weather(2)
    admin = make_member(project, "root", "admin")
    User.objects.update(is_superuser=True)
    api, pages = api_client(admin), signed_in(admin)
    with StandIn() as other:
        shown = [
            pages.post("/llm/addresses/", {"url": "ftp://x", "key": KEY}),
            pages.post("/llm/addresses/", {"url": f"{server.url}/", "key": KEY}, follow=True),
            api.post("/api/v1/llm/addresses/", {"url": other.url}),
            api.get("/api/v1/llm/addresses/"),
        ]
        assert [one["has_key"] for one in shown[-1].data] == [True, False]
        llm("--url", server.url, "--limit", "1")
        llm("--url", other.url)
        assert server.calls[0].headers["authorization"] == f"Bearer {KEY}"
        assert "authorization" not in other.calls[0].headers

        # Not even a change in the database takes the key along.
        stored = Endpoint.objects.get(url=server.url).locked_key
        Endpoint.objects.filter(url=other.url).update(locked_key=stored)
        with pytest.raises(InputError, match="must enter it again"):
            llm("--url", other.url, "--test")
    back_up(tmp_path / "backup")
    dumps = [(tmp_path / "backup").read_bytes(), exported(project, "archive")]
    everything = b"".join([*map(gzip.decompress, dumps), *(one.content for one in shown)]).decode()
    assert KEY not in everything + caplog.text + stored
    assert stored not in everything
    for url in ("http://me:secret@127.0.0.1/v1", "http://127.0.0.1/v1?key=secret"):
        with pytest.raises(InputError, match="give the key apart"):
            endpoints.set_address(url)
    with pytest.raises(InputError, match="An address begins with"):
        endpoints.set_address("http://127.0.0.999/v1")


def test_a_run_never_passes_its_cap_and_resumes_under_a_higher_one(server):
    project = make_weather(30)
    api, prompt = prepared(project, server.url)
    estimate = api.get(f"{API}prompts/{prompt}/estimate/", {"part": "all"}).data
    assert estimate["calls"] == 30 < estimate["reply_tokens"] < estimate["prompt_tokens"]
    assert api.post(f"{API}runs/", {"prompt": prompt, "part": "all", "cap": 9}).status_code == 400
    run = api.post(f"{API}runs/", {"prompt": prompt, "part": "all", "cap": 2_500}).data["id"]
    work(project)
    stopped = api.get(f"{API}runs/{run}/").data
    assert (stopped["state"], stopped["total"]) == ("paused", 30)
    assert 0 < stopped["tokens"] == 110 * len(server.calls) <= 2_500
    api.post(f"{API}runs/{run}/resume/", {"cap": 50_000})
    work(project)
    done = api.get(f"{API}runs/{run}/").data
    assert (done["state"], done["answered"], len(server.calls)) == ("done", 30, 30)


def test_a_pause_keeps_the_replies_that_were_on_their_way(server, monkeypatch):
    project = make_weather(20)
    api, prompt = prepared(project, server.url)
    run = api.post(f"{API}runs/", {"prompt": prompt, "part": "all", "at_once": 3}).data["id"]
    store, paused = replies.store, threading.Event()

    def store_and_pause(*arguments, **options):
        store(*arguments, **options)
        if not paused.is_set():
            api.post(f"{API}runs/{run}/pause/")
            threading.Timer(0.1, paused.set).start()

    monkeypatch.setattr(replies, "store", store_and_pause)
    monkeypatch.setattr(run_loop, "STORE_SECONDS", 0.04)
    monkeypatch.setattr(run_loop, "LOOK_SECONDS", 0)
    server.respond = lambda call: (call is server.calls[0] or paused.wait()) and by_keyword(call)
    work(project)
    assert 1 < Reply.objects.count() == len(server.calls) < 20
    assert api.get(f"{API}runs/{run}/").data["state"] == "paused"
    for _ in range(2):
        api.post(f"{API}runs/{run}/resume/")
    work(project)
    assert Prediction.objects.count() == len(server.calls) == 20


def test_a_worker_waits_out_an_outage_and_pauses_for_a_bad_key(server):
    project = make_weather(3)
    api, prompt = prepared(project, server.url)
    run = api.post(f"{API}runs/", {"prompt": prompt, "part": "all"}).data["id"]
    server.respond = lambda _: error(429, "Come back tomorrow.", {"Retry-After": "86400"})
    with pytest.raises(JobError):
        work(project)
    waiting = api.get(f"{API}runs/{run}/").data
    assert (waiting["state"], KINDS[runs.JOB].queue) == ("running", "calls")
    assert "It will be tried again" in waiting["note"]
    server.respond = lambda _: error(401, "No.")
    work(project)
    assert api.get(f"{API}runs/{run}/").data["state"] == "paused"
    assert len(server.calls) == 2


def test_a_deleted_item_leaves_the_replies_that_were_shown_it(server):
    project = make_weather(6, coded=3)
    server.respond = lambda call: completion({"reason": json.dumps(call.data), "label": "Sun"})
    llm("--nearest", "1")
    example = project.prompts.get().examples.get().item
    model_erasure.forget_items(project, [example.pk], loaded_at=project.created_at)
    kept = [*Reply.objects.values_list("raw", "reason"), *Prediction.objects.values_list("reason")]
    assert len(kept) == 12
    assert example.text not in str(kept)


def test_a_run_takes_the_lock_for_many_replies_at_once_and_never_just_to_look(server, monkeypatch):
    monkeypatch.setattr(run_loop, "LOOK_SECONDS", 0)
    make_weather(24)
    with CaptureQueriesContext(connection) as queries:
        llm("--at-once", "2")
    written = [one["sql"] for one in queries if one["sql"].startswith(("INSERT", "UPDATE"))]
    stores = sum(one.startswith("INSERT INTO classifier_reply") for one in written)
    assert 1 < stores < Reply.objects.count() / 2
    assert sum('"command_seen_at" =' in one.partition("WHERE")[0] for one in written) < stores


def test_a_killed_command_is_not_shown_as_running(server, monkeypatch):
    make_weather(2)
    llm()
    Run.objects.update(state="running")
    assert runs.state_of(Run.objects.get()) == "running"
    monkeypatch.setattr(runs, "COMMAND_SILENCE", runs.timedelta())
    assert runs.state_of(Run.objects.get()) == "paused"
