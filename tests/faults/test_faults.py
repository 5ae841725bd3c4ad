"""Faults while simulated people save. `python -m benchmarks.faults` runs their long form."""

import os
import resource
import signal
import threading
import time

import psutil
import psycopg
import pytest
import requests

from tests.classifier.llm.stand_in import StandIn, by_keyword
from tests.faults.crowd import Crowd
from tests.faults.study import FIVE_QUESTIONS, ONE_QUESTION
from tests.installation import PATIENCE, eventually

# In the long form, how often each process is killed. The other sizes grow with it.
LONG = int(os.environ.get("LONG_FAULTS", 0))
KILLS = LONG or 2
STUDY = FIVE_QUESTIONS if LONG else ONE_QUESTION
# Training costs more than a fault does, so in the short form only two tests ask for it.
SMALL_TEAM = {"items": max(1_000 * LONG, 3_000), "annotators": 4, "curators": 1, "trains": LONG > 0}


def at_work(stack, *, pause=0.1, students=2 if LONG else 0, **set_up):
    """A new project's people. In the long form, a class and a language model are among them."""
    stack.set_up(**SMALL_TEAM | {"study": STUDY} | set_up)
    return Crowd(stack, pause=pause, students=students, model_items=40 * LONG)


def test_a_task_that_always_fails_backs_off_and_holds_up_nothing(either):
    failures = "Job.objects.get(project=None, kind='settle').failures"
    with at_work(either) as crowd:
        # This job cannot work without a project.
        either.python(f"""
            from annotation.jobs.due import want
            from tests.installation import eventually
            want(None, "settle")
            eventually(lambda: {failures} >= 2)
        """)
        crowd.keeps_working()
    crowd.assert_all_is_well()
    assert either.python(f"print({failures})") < 10
    # After another test's fault, it says "failing" for a while and counts nothing.
    eventually(lambda: requests.get(f"{either.url}/health/").json().get("jobs_failing") == 1)


def test_the_web_server_is_killed(either):
    with at_work(either, study=FIVE_QUESTIONS, students=2) as crowd:
        for _ in range(KILLS):
            either.kill_web()
            crowd.keeps_working()
    assert crowd.statuses["unreachable"]
    crowd.assert_all_is_well()


def test_a_worker_is_killed_in_mid_task(either):
    with at_work(either, trains=True) as crowd:
        # Each kill costs the wait for a lease to run out.
        for _ in range(KILLS if LONG else 1):
            finished = either.report_job()["finished_at"]
            # Only after a run has ended does "running" mean the new worker and not the dead one.
            eventually(lambda before=finished: either.report_job()["finished_at"] != before)
            eventually(lambda: either.report_job()["state"] == "running", pause=0.005)
            either.kill_worker(of_calls=LONG > 0)
            crowd.keeps_working(LONG)
    crowd.assert_every_call_succeeded()
    crowd.assert_all_is_well()


def test_a_language_models_worker_is_killed_and_no_stored_reply_is_paid_for_again(scaled_out):
    killed, stored = threading.Event(), 8

    def stalling(call):
        return (call in server.calls[:stored] or killed.wait(PATIENCE)) and by_keyword(call)

    with StandIn(stalling) as server:
        address, token = scaled_out.python(f"""
            from django.db import transaction
            from annotation.accounts.tokens import issue_token
            from classifier.llm import consents, endpoints, prompts, runs
            from tests.classifier.llm.study import WEATHER
            from tests.factories import make_member, make_project
            with transaction.atomic():
                project = make_project("called", codebook=WEATHER, items=20)
                # Training would cost more than the rest of this test.
                project.jobs.all().delete()
            admin = make_member(project, "caller", "admin")
            consents.agree(admin, endpoints.set_address("{server.url}", "a-key").url)
            prompt = prompts.save_version(project, "gpt", dict(model="small"), by=admin)[0]
            run = runs.start(admin, prompt, runs.Plan(part="all", at_once=4), url="{server.url}")
            print(json.dumps([f"called/llm/runs/{{run.pk}}/", issue_token(admin.user, name="t")]))
        """)

        def run():
            headers = {"Authorization": f"Token {token}"}
            return requests.get(
                f"{scaled_out.url}/api/v1/projects/{address}", headers=headers
            ).json()

        eventually(lambda: run()["answered"] == stored, pause=0.3)
        scaled_out.kill("calls")
        killed.set()
        scaled_out.start_service("calls")
        eventually(lambda: run()["state"] == "done", pause=0.5)
    assert (run()["answered"], run()["failed"], len(set(server.texts))) == (20, 0, 20)
    assert not set(server.texts[:stored]) & set(server.texts[stored:])
    assert {call.headers["authorization"] for call in server.calls} == {"Bearer a-key"}


def test_redis_is_stopped_frozen_and_emptied(scaled_out, redis_server):
    answers = 30 * KILLS
    with at_work(scaled_out) as crowd:
        redis_server.stop()
        crowd.keeps_working(answers)
        redis_server.start()
        redis_server.process.send_signal(signal.SIGSTOP)
        crowd.keeps_working(answers)
        redis_server.process.send_signal(signal.SIGCONT)
        redis_server.client.flushall()
        crowd.keeps_working(answers)
    crowd.assert_every_call_succeeded()
    crowd.assert_all_is_well()


def test_postgresql_restarts(scaled_out, postgres):
    with at_work(scaled_out) as crowd:
        for mode in ["fast", "immediate"] * max(LONG // 4, 1):
            postgres.control("restart", mode)
            crowd.keeps_working()
    assert 500 not in crowd.statuses
    crowd.assert_all_is_well()


@pytest.mark.skipif(not hasattr(resource, "prlimit"), reason="Needs Linux's limit on file size.")
def test_sqlite_has_no_space_to_write(one_machine):
    with at_work(one_machine) as crowd:
        server = psutil.Process(one_machine.main.server.pid)
        server.rlimit(resource.RLIMIT_FSIZE, (1, resource.RLIM_INFINITY))
        eventually(lambda: crowd.statuses[503] > 10)
        server.rlimit(resource.RLIMIT_FSIZE, (resource.RLIM_INFINITY, resource.RLIM_INFINITY))
        crowd.keeps_working()
    assert 500 not in crowd.statuses
    crowd.assert_all_is_well()


def test_postgresql_has_no_space_to_write(scaled_out):
    with (
        at_work(scaled_out) as crowd,
        psycopg.connect(scaled_out.variables["DATABASE_URL"], autocommit=True) as database,
    ):
        database.execute(
            "CREATE FUNCTION no_space() RETURNS trigger LANGUAGE plpgsql AS "
            "'BEGIN RAISE disk_full; END'; CREATE TRIGGER no_space BEFORE INSERT ON "
            "annotation_revision FOR EACH ROW EXECUTE FUNCTION no_space()"
        )
        eventually(lambda: crowd.statuses[503] > 10)
        database.execute("DROP TRIGGER no_space ON annotation_revision")
        crowd.keeps_working()
    assert 500 not in crowd.statuses
    crowd.assert_all_is_well()


def test_fifty_annotators_and_three_curators_fill_every_item_exactly(either):
    # Each annotator sends about an answer a second, so the long form lasts five minutes.
    items, started = 375 * LONG or 150, time.monotonic()
    with at_work(either, items=items, annotators=50, curators=3, trains=True, pause=1) as crowd:
        eventually(lambda: len(crowd.answers) >= 2 * items and crowd.decisions, seconds=900)
    print(f"{time.monotonic() - started:.0f} seconds")
    crowd.assert_every_call_succeeded()
    assert len(crowd.answers) == 2 * items
    crowd.assert_all_is_well()


def test_a_second_serve_on_the_same_data_is_refused(one_machine):
    with at_work(one_machine) as crowd:
        second = one_machine.main.run("serve", "--port", 0, check=False)
        crowd.keeps_working()
    assert second.returncode == 1
    assert "already serving" in second.stderr
    crowd.assert_every_call_succeeded()
    crowd.assert_nothing_lost_or_doubled()
