"""Jobs that hang, and the processes that run them."""

import os
import subprocess
import sys
import threading
import time
from datetime import timedelta

import psutil
import pytest

from annotation.jobs import processes, runner
from annotation.jobs.due import want
from annotation.jobs.kinds import KINDS, JobKind
from annotation.models import Job
from tests.installation import eventually

pytestmark = [pytest.mark.django_db(transaction=True), pytest.mark.only_on_sqlite]

STARTS_BEATING = """
import django, threading, time
django.setup()
from annotation.jobs.processes import beat_for_worker
beat_for_worker()
"""
WAITS = "threading.Event().wait()"
COMPUTES = "end = time.monotonic() + 3\nwhile time.monotonic() < end: pass"


def waits_until_given_up(job):
    # Another thread's statements are no sign of this job's life.
    other = threading.Thread(target=_wait_for_failure)
    other.start()
    other.join()
    job.refresh_from_db()
    raise runner.JobError(f"Seen while stuck: {job.state}. {job.error}")


def _wait_for_failure():
    eventually(Job.objects.filter(failures=1).exists, pause=0.05)
    runner.connection.close()


def keeps_asking(job):
    for _ in range(150):
        assert Job.objects.get().failures == 0
        time.sleep(0.01)


@pytest.fixture
def impatient(monkeypatch):
    monkeypatch.setattr(runner, "LEASE", timedelta(seconds=1))
    monkeypatch.setattr(runner, "MAX_SILENT_SECONDS", 1)


def start_beating(code):
    """A process that has begun to beat, as a heavy job's does."""
    command = [sys.executable, "-c", STARTS_BEATING + code]
    process = subprocess.Popen(command, stdout=subprocess.PIPE)
    os.read(process.stdout.fileno(), 1)
    return process


def outcome(monkeypatch, function="", heavy=False):
    kind = JobKind("test", "A test job", f"{__name__}.{function}", heavy=heavy)
    monkeypatch.setitem(KINDS, "test", kind)
    want(None, "test")
    runner.run(Job.objects.get().pk)
    return Job.objects.get()


def test_a_job_that_hangs_in_its_thread_loses_its_lease(impatient, monkeypatch):
    job = outcome(monkeypatch, "waits_until_given_up")
    assert job.error.startswith("Seen while stuck: failing. It hung")


def test_a_long_job_that_keeps_at_it_is_left_alone(impatient, monkeypatch):
    assert outcome(monkeypatch, "keeps_asking").state == "done"


@pytest.mark.parametrize(("code", "state"), [(WAITS, "failing"), (COMPUTES, "done")])
def test_a_jobs_process_is_killed_only_if_it_hangs(impatient, monkeypatch, code, state):
    process = start_beating(code)
    monkeypatch.setattr(processes, "start_job", lambda _: process)
    job = outcome(monkeypatch, heavy=True)
    assert (job.state, "It hung" in job.error) == (state, state == "failing")


def test_a_jobs_process_ends_when_its_worker_has_gone():
    process = start_beating(WAITS)
    process.stdout.close()
    assert process.wait(60) == 1


@pytest.mark.skipif(sys.platform != "linux", reason="Looks into /proc.")
def test_no_child_process_has_a_pipe_for_standard_input(installation):
    (worker,) = eventually(psutil.Process(installation.serve().server.pid).children)
    with processes.start_job(0) as job:
        for pid in (worker.pid, job.pid):
            assert os.path.realpath(f"/proc/{pid}/fd/0") == os.devnull
        job.kill()
