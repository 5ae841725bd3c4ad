"""Claiming and running jobs. The table is the truth; a Celery message only wakes a worker."""

import logging
import threading
import time
from collections.abc import Callable, Iterator
from contextlib import contextmanager, suppress
from datetime import timedelta
from typing import Any

from django.conf import settings
from django.db import DatabaseError, connection, transaction
from django.db.models import F, Q, QuerySet
from django.utils import timezone
from django.utils.module_loading import import_string

from annotation import clock
from annotation.db import sql
from annotation.jobs import processes
from annotation.jobs.kinds import KINDS
from annotation.models import Job

LEASE = timedelta(seconds=settings.JOB_LEASE_SECONDS)
MAX_BACK_OFF_SECONDS = 600
# A job that shows no sign of life for this long has hung, and counts as failed.
MAX_SILENT_SECONDS = 600
# A job that follows changes rests this many times as long as it ran, to leave the CPU to people.
REST_PER_SECOND_RUN = 4
_HUNG = "It hung: it showed no sign of life for ten minutes."

logger = logging.getLogger(__name__)


class JobError(Exception):
    """A job hung, or its process failed. The message is the whole reason."""


class Pulse:
    """A running job's signs of life, and what ends it once they have stopped."""

    def __init__(self) -> None:
        self.silent_seconds = 0.0
        self.kill: Callable[[], None] | None = None

    def beat(self) -> None:
        self.silent_seconds = 0

    @property
    def has_stopped(self) -> bool:
        return self.silent_seconds >= MAX_SILENT_SECONDS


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
    """Whether a sweep has anything to do. This is cheap enough to ask many times a second."""
    now = timezone.now()
    ahead = now + clock.SKEW
    return bool(
        sql.row(
            "SELECT 1 FROM annotation_job WHERE wanted > done AND ("
            "COALESCE(not_before, %s) <= %s AND COALESCE(leased_until, %s) <= %s "
            "OR finished_at > %s OR leased_until > %s) LIMIT 1",
            [*map(connection.ops.adapt_datetimefield_value, [*[now] * 4, ahead, ahead + LEASE])],
        )
    )


def follow_clock_back() -> None:
    """Once the clock has been set back, let rests and leases run from now instead of from then."""
    now = timezone.now()
    ahead = now + clock.SKEW
    rest = F("not_before") - F("finished_at")
    for later, values in (
        (Q(finished_at__gt=ahead), {"not_before": now + rest, "finished_at": now}),
        (Q(leased_until__gt=ahead + LEASE), {"leased_until": now + LEASE}),
        (Q(queued_at__gt=ahead), {"queued_at": None}),
    ):
        if Job.objects.filter(later).exists():
            with transaction.atomic():
                Job.objects.filter(later).update(**values)


def run(job_id: int) -> None:
    """Run a job if it is still due. A failure is recorded, and the job backs off."""
    if job := _claim(due(), job_id):
        with suppress(Exception):
            _run_claimed(job, _in_own_process if KINDS[job.kind].heavy else _in_this_thread)


def catch_up(jobs: QuerySet[Job] | None = None) -> None:
    """Run jobs here and now, with those that they make due, and raise their failures."""
    waiting = Job.objects.all() if jobs is None else jobs
    while job_id := (unclaimed() & waiting).order_by("id").values_list("id", flat=True).first():
        if job := _claim(unclaimed(), job_id):
            _run_claimed(job, _in_this_thread)


def call(job: Job) -> None:
    import_string(KINDS[job.kind].function)(job, **job.arguments)


def describe(error: BaseException) -> str:
    own_words = isinstance(error, JobError)
    return (str(error) if own_words else f"{type(error).__name__}: {error}")[:2000].replace(
        "\0", ""
    )


def _claim(candidates: QuerySet[Job], job_id: int) -> Job | None:
    now = timezone.now()
    with transaction.atomic():
        claimed = candidates.filter(pk=job_id).update(leased_until=now + LEASE, started_at=now)
        return Job.objects.select_related("project").get(pk=job_id) if claimed else None


def _run_claimed(job: Job, work: Callable[[Job, Pulse], None]) -> None:
    kind, started = KINDS[job.kind], time.monotonic()
    try:
        with _lease_renewed(job) as pulse:
            work(job, pulse)
    except Exception as error:
        logger.exception("Job %s failed", job.name)
        _fail(job, error)
        raise
    earned = REST_PER_SECOND_RUN * (time.monotonic() - started) if kind.after else 0
    _release(job, rest=max(kind.rest, earned), done=job.wanted, failures=0, error="")


def _fail(job: Job, error: Exception) -> None:
    back_off = min(2 ** min(job.failures, 20), MAX_BACK_OFF_SECONDS)
    _release(job, rest=back_off, failures=job.failures + 1, error=describe(error))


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
def _lease_renewed(job: Job) -> Iterator[Pulse]:
    """Keep the job ours for as long as it shows signs of life."""
    finished, pulse, pause = threading.Event(), Pulse(), LEASE.total_seconds() / 4

    def renew() -> None:
        while not pulse.has_stopped and not finished.wait(pause):
            # Counted and not timed, so that a computer that slept does not seem to have hung.
            pulse.silent_seconds += pause
            with suppress(DatabaseError), transaction.atomic():
                running = _still_ours(job).exclude(leased_until=None)
                running.update(leased_until=timezone.now() + LEASE)
            connection.close()
        if not finished.is_set():
            _give_up(job, pulse)

    # Inside a caller's transaction, nobody else can see the lease.
    if not connection.in_atomic_block:
        threading.Thread(target=renew, daemon=True).start()
    try:
        yield pulse
    finally:
        finished.set()


def _give_up(job: Job, pulse: Pulse) -> None:
    """A process is killed. A thread cannot be, so its job is only freed for another."""
    if pulse.kill:
        pulse.kill()
    else:
        logger.error("Job %s hung", job.name)
        with suppress(DatabaseError):
            _fail(job, JobError(_HUNG))
        connection.close()


def _in_this_thread(job: Job, pulse: Pulse) -> None:
    """Its signs of life are its SQL statements."""

    def beat_and_execute(execute: Callable[..., Any], *statement: Any) -> Any:
        pulse.beat()
        return execute(*statement)

    with connection.execute_wrapper(beat_and_execute):
        call(job)


def _in_own_process(job: Job, pulse: Pulse) -> None:
    """Its sign of life is that it uses the CPU."""
    with processes.start_job(job.pk) as process:
        pulse.kill = process.kill
        reason = processes.read_reason(process, on_busy=pulse.beat)
        if status := process.wait():
            cause = _HUNG if pulse.has_stopped else f"Its process ended with status {status}."
            raise JobError(reason or cause)
