import os
import time

import psutil
import pytest
import requests
from django.db import OperationalError, connection

from annotation.db import health
from annotation.models import Job
from tests.factories import api_client, make_member, make_project


@pytest.fixture
def own_home(db, settings, tmp_path):
    settings.HOME = tmp_path
    return tmp_path


@pytest.mark.skipif(not hasattr(psutil, "RLIMIT_FSIZE"), reason="Needs a limit on file size.")
def test_a_server_that_can_read_but_not_write_is_not_healthy(installation):
    server = psutil.Process(installation.serve().server.pid)
    url = f"{installation.url}/health/"
    assert requests.get(url).json()["status"] == "ok"
    server.rlimit(psutil.RLIMIT_FSIZE, (1, psutil.RLIM_INFINITY))
    reply = requests.get(url)
    assert (reply.status_code, reply.json()["status"]) == (503, "failing")

    server.rlimit(psutil.RLIMIT_FSIZE, (psutil.RLIM_INFINITY, psutil.RLIM_INFINITY))
    assert requests.get(url).json()["status"] == "ok"
    (installation.home / "save-failed").touch()
    result = installation.run("health", check=False)
    assert (result.returncode, result.stdout) == (1, "")
    assert "refused a save" in result.stderr


def test_a_disk_that_is_nearly_full_is_not_healthy(own_home, client, monkeypatch):
    if connection.vendor != "sqlite":
        pytest.skip("PostgreSQL's disk is not ours to look at.")
    assert client.get("/health/").json()["status"] == "ok"
    assert not Job.objects.exists()
    monkeypatch.setattr(health, "MIN_FREE_BYTES", 10**18)
    assert "disk has less than" in client.get("/health/").json()["message"]


def test_a_refused_save_counts_for_half_a_minute_whatever_the_clock_does(own_home, client):
    def refuse_holds(execute, statement, *rest):
        if statement.startswith("INSERT INTO annotation_assignment"):
            raise OperationalError("database or disk is full")
        return execute(statement, *rest)

    annotator = api_client(make_member(make_project(items=1), "ana"))
    with connection.execute_wrapper(refuse_holds):
        assert annotator.post("/api/v1/projects/study/next/").status_code == 503
        assert client.get("/health/").status_code == 503
    for seconds_ahead in (-31, 3_600):
        os.utime(own_home / "save-failed", (time.time() + seconds_ahead,) * 2)
        assert client.get("/health/").status_code == 200
