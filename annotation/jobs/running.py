"""Claiming and running jobs. The table is the truth; a Celery message only wakes a worker."""

import logging
import subprocess
import threading
from collections.abc import Callable, Iterator
from contextlib import contextmanager, suppress
from datetime import timedelta

from django.conf import settings
from django.db import DatabaseError, connection, transaction
from django.db.models import F, Q, QuerySet
from django.utils import timezone
from django.utils.module_loading import import_string

from annotation import sql
from annotation.jobs.kinds import KINDS
from annotation.jobs.processes import start_worker
from annotation.models import Job

LEASE = timedelta(seconds=settings.JOB_LEASE_SECONDS)
MAX_BACK_OFF_SECONDS = 600
# A job that follows changes rests this many times as long as it ran, to leave the CPU to people.
REST_PER_SECOND_RUN = 4

logger = logging.getLogger(__name__)


class JobProcessError(Exception):
    """A heavy job's process failed. The message is the reason that it gave."""


def unclaimed() -> QuerySet[Job]:
    """The jobs that are behind, and that no live worker has."""
    return Job.objects.filter(
        Q(leased_until=None) | Q(leased_until__lt=timezone.now()),
        wanted__gt=F("done"),
        kind__in=KINDS,
    )


def due() -> QuerySet[Job]:
    return unclaimed().filter(Q(not_before=None) | Q(not_before__lte=timezone.now()))


def any_due() -> bool:
    """A look that is cheap enough to take many times a second."""
    return bool(
        sql.row(
            "SELECT 1 FROM annotation_job WHERE wanted > done AND COALESCE(not_before, %s) <= %s "
            "AND COALESCE(leased_until, %s) <= %s LIMIT 1",
            [sql.now()] * 4,
        )
    )


def run(job_id: int) -> None:
    """Run a job if it is still due. A failure is recorded, and the job backs off."""
    if job := _claim(due(), job_id):
        with suppress(Exception):
            _run_claimed(job, _in_own_process if KINDS[job.kind].heavy else call)


def catch_up(jobs: QuerySet[Job] | None = None) -> None:
    """Run jobs here and now, with those that they make due, and raise their failures."""
    waiting = Job.objects.all() if jobs is None else jobs
    while job_id := (unclaimed() & waiting).order_by("id").values_list("id", flat=True).first():
        if job := _claim(unclaimed(), job_id):
            _run_claimed(job, call)


def call(job: Job) -> None:
    import_string(KINDS[job.kind].function)(job, **job.arguments)


def describe(error: BaseException) -> str:
    own_words = isinstance(error, JobProcessError)
    return (str(error) if own_words else f"{type(error).__name__}: {error}")[:2000].replace(
        "\0", ""
    )


def _claim(candidates: QuerySet[Job], job_id: int) -> Job | None:
    now = timezone.now()
    with transaction.atomic():
        claimed = candidates.filter(pk=job_id).update(leased_until=now + LEASE, started_at=now)
        return Job.objects.select_related("project").get(pk=job_id) if claimed else None


def _run_claimed(job: Job, work: Callable[[Job], None]) -> None:
    kind, started = KINDS[job.kind], timezone.now()
    try:
        with _lease_renewed(job):
            work(job)
    except Exception as error:
        logger.exception("Job %s failed", job.name)
        back_off = min(2 ** min(job.failures, 20), MAX_BACK_OFF_SECONDS)
        _release(job, rest=back_off, failures=job.failures + 1, error=describe(error))
        raise
    earned = REST_PER_SECOND_RUN * (timezone.now() - started).total_seconds() if kind.after else 0
    _release(job, rest=max(kind.rest, earned), done=job.wanted, failures=0, error="")


def _still_ours(job: Job) -> QuerySet[Job]:
    return Job.objects.filter(pk=job.pk, started_at=job.started_at)


def _release(job: Job, *, rest: float, **outcome: object) -> None:
    now = timezone.now()
    with transaction.atomic():
        _still_ours(job).update(
            leased_until=None,
            queued_at=None,
            finished_at=now,
            not_before=now + timedelta(seconds=rest),
            progress=None,
            step="",
            **outcome,
        )


@contextmanager
def _lease_renewed(job: Job) -> Iterator[None]:
    finished = threading.Event()

    def renew() -> None:
        while not finished.wait(LEASE.total_seconds() / 4):
            with suppress(DatabaseError), transaction.atomic():
                running = _still_ours(job).exclude(leased_until=None)
                running.update(leased_until=timezone.now() + LEASE)
            connection.close()

    # Inside a caller's transaction, nobody else can see the lease.
    if not connection.in_atomic_block:
        threading.Thread(target=renew, daemon=True).start()
    try:
        yield
    finally:
        finished.set()


def _in_own_process(job: Job) -> None:
    with start_worker("--job", str(job.pk), stdout=subprocess.PIPE) as process:
        assert process.stdout
        reason = process.stdout.read().decode(errors="replace").strip()
        if status := process.wait():
            raise JobProcessError(reason or f"Its process ended with status {status}.")
