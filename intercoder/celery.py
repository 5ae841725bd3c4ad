"""The Celery app. Web processes never talk to it, so no fault of the broker can delay a save."""

from datetime import datetime, timedelta

from celery import Celery, signals
from celery.schedules import schedule
from django.conf import settings
from django.db import close_old_connections, transaction
from django.db.models import Q
from django.utils import timezone

from annotation.jobs import runner
from annotation.jobs.due import new_work
from annotation.jobs.kinds import CALLING_JOBS, KINDS, QUICK_QUEUE
from annotation.models import Job

# A message that no worker took in this time is dropped, and the next sweep sends a new one.
MESSAGE_SECONDS = min(5, settings.JOB_LEASE_SECONDS)


class Every(schedule):
    """Celery's own schedule would pause for as long as the clock was set back."""

    def remaining_estimate(self, last_run_at: datetime) -> timedelta:
        remaining = super().remaining_estimate(last_run_at)
        return timedelta() if remaining > self.run_every else remaining


app = Celery("intercoder", broker=settings.REDIS_URL or "memory://localhost/", fixups=[])
app.conf.update(
    task_default_queue=QUICK_QUEUE,
    task_ignore_result=True,
    task_publish_retry=False,
    broker_connection_retry_on_startup=True,
    broker_connection_max_retries=None,
    broker_transport=None if settings.REDIS_URL else "intercoder.broker:Transport",
    broker_transport_options={
        "socket_timeout": 5,
        "socket_connect_timeout": 2,
        # No message needs it. A busy worker whose acknowledgements failed would never take another.
        "ack_emulation": False,
    },
    # With a limit, the in-memory broker stalls for seconds between tasks.
    worker_prefetch_multiplier=1 if settings.REDIS_URL else 0,
    worker_enable_remote_control=False,
    beat_schedule={"sweep": {"task": "sweep", "schedule": Every(1), "options": {"expires": 2}}},
)


@signals.setup_logging.connect
def keep_our_logging(**_: object) -> None:
    """Celery leaves logging alone if this signal has a receiver."""


@app.task(name="sweep")
def sweep(*, one_heavy_of_a_kind: bool = False) -> None:
    """Wake a worker for each job that is due. One machine has memory for few heavy ones at once."""
    close_old_connections()
    if not runner.any_due():
        return
    runner.follow_clock_back()
    now = timezone.now()
    sent = Q(queued_at__gte=now - timedelta(seconds=MESSAGE_SECONDS))
    under_way = Job.objects.filter(sent | Q(leased_until__gte=now))
    for job in list(runner.due().exclude(sent).order_by("not_before").only("kind")):
        kind = KINDS[job.kind]
        most = CALLING_JOBS if kind.calls_out else 1
        if kind.heavy and one_heavy_of_a_kind and under_way.filter(kind=job.kind).count() >= most:
            continue
        with transaction.atomic():
            runner.due().filter(pk=job.pk).update(queued_at=now)
        run_job.apply_async([job.pk], queue=kind.queue, expires=MESSAGE_SECONDS)


@app.task(name="run_job")
def run_job(job_id: int) -> None:
    close_old_connections()
    runner.run(job_id)
    # Other jobs may have waited for this one, or been wanted by its process.
    new_work.set()
