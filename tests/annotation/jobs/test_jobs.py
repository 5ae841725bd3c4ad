import logging
from datetime import timedelta

import pytest
from django.utils import timezone

from annotation.jobs import runner
from annotation.jobs.due import find_job, new_work, want, want_if_large
from annotation.jobs.kinds import KINDS, JobKind
from annotation.models import Job
from intercoder.celery import app
from intercoder.logs import WithoutMessages
from tests.factories import make_member, make_project

pytestmark = pytest.mark.django_db

USERS_TEXT = "a sentence from the corpus"


def changes_meanwhile(job):
    want(job.project, job.kind)


def fails(job):
    raise ValueError(USERS_TEXT)


def notes_arguments(job, *, upload_id, afresh=False):
    job.project.documents.create(name=f"{upload_id} {afresh}")


def wanted_job(monkeypatch, function):
    monkeypatch.setitem(KINDS, "test", JobKind("test", "A test job", f"{__name__}.{function}"))
    want(make_project(items=0), "test")
    return Job.objects.get(kind="test")


def test_the_worker_is_woken_only_once_it_can_see_the_change(django_capture_on_commit_callbacks):
    new_work.clear()
    with django_capture_on_commit_callbacks(execute=True):
        want(None, "settle")
        assert not new_work.is_set()
    assert new_work.is_set()


def test_large_work_goes_to_a_job_for_each_set_of_arguments(monkeypatch):
    kind = JobKind("test", "A test job", f"{__name__}.notes_arguments", request_limit=2)
    monkeypatch.setitem(KINDS, "test", kind)
    project = make_project(items=3)
    assert not want_if_large(project, "test", 2, upload_id=6)
    assert want_if_large(project, "test", project.items.all(), upload_id=7)
    want(project, "test", upload_id=7, afresh=True)
    want(project, "test", afresh=True, upload_id=7)
    assert find_job(project, "test", upload_id=6) is None
    assert find_job(project, "test", upload_id=7, afresh=True).wanted == 2
    runner.catch_up(project.jobs.filter(kind="test"))
    assert sorted(project.documents.values_list("name", flat=True)) == ["7 False", "7 True"]


def test_a_change_during_a_run_leaves_the_job_due(monkeypatch):
    job = wanted_job(monkeypatch, "changes_meanwhile")
    runner.run(job.pk)
    job.refresh_from_db()
    assert (job.wanted, job.done, job.state) == (2, 1, "waiting")


def test_a_claimed_job_is_left_alone_until_its_lease_runs_out(monkeypatch):
    job = wanted_job(monkeypatch, "changes_meanwhile")
    for seconds, done in ((10, 0), (-1, 1)):
        Job.objects.update(leased_until=timezone.now() + timedelta(seconds=seconds))
        runner.run(job.pk)
        job.refresh_from_db()
        assert job.done == done


def test_a_failure_backs_off_shows_to_admins_and_stays_out_of_the_log(monkeypatch, client, caplog):
    job = wanted_job(monkeypatch, "fails")
    with caplog.at_level(logging.ERROR):
        runner.run(job.pk)
    assert job not in runner.due()
    caplog.records[0].exc_text = None
    logged = WithoutMessages().format(caplog.records[0])
    assert "ValueError" in logged
    assert USERS_TEXT not in logged

    client.force_login(make_member(job.project, "admin", "admin").user)
    assert USERS_TEXT in client.get("/projects/study/jobs/").text
    client.post(f"/projects/study/jobs/{job.pk}/retry/")
    assert job in runner.due()


def test_setting_the_clock_back_stalls_no_rest_lease_or_beat(monkeypatch):
    now, rest = timezone.now(), timedelta(seconds=8)
    later = now + timedelta(hours=1)
    job = wanted_job(monkeypatch, "changes_meanwhile")
    Job.objects.exclude(pk=job.pk).delete()
    for stored, wait in (
        ({"finished_at": later, "not_before": later + rest, "queued_at": later}, rest),
        ({"leased_until": later}, runner.LEASE),
    ):
        monkeypatch.setattr(timezone, "now", lambda: now)
        Job.objects.update(**stored)
        assert runner.any_due()
        runner.follow_clock_back()
        # A failing job still backs off, and a live worker has the time to renew its lease.
        assert not runner.any_due()
        monkeypatch.setattr(timezone, "now", lambda wait=wait: now + wait + timedelta(seconds=1))
        assert runner.due().get().queued_at is None

    beat = app.conf.beat_schedule["sweep"]["schedule"]
    assert beat.is_due(later).is_due
    assert not beat.is_due(beat.now()).is_due
