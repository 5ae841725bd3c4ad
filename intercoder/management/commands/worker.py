import logging
import os
import sys
import threading
import time
import warnings
from argparse import SUPPRESS
from typing import Any

from django.core.management.base import CommandParser

from annotation.commands import IntercoderCommand
from annotation.db import installation
from annotation.jobs import runner
from annotation.jobs.due import new_work
from annotation.jobs.kinds import CALLING_JOBS, QUEUES, QUICK_QUEUE
from annotation.jobs.processes import beat_for_worker, follow_server
from annotation.models import Job

# Nothing wakes the sweep for a job whose rest is over, or that a command has made due.
SWEEP_SECONDS = 0.2
logger = logging.getLogger(__name__)


class Command(IntercoderCommand):
    help = "Run a Celery worker on Redis, for a scaled-out installation. `serve` runs its own."
    example = "intercoder worker --queue training"
    needs_database = False

    def add_arguments(self, parser: CommandParser) -> None:
        parser.add_argument("--queue", choices=QUEUES, default=QUICK_QUEUE)
        parser.add_argument("--concurrency", type=int, default=2, help="jobs at a time (2)")
        # How `serve` starts its worker, and how a worker starts a heavy job's process.
        parser.add_argument("--of-serve", type=int, help=SUPPRESS)
        parser.add_argument("--job", type=int, help=SUPPRESS)

    def handle(self, *, queue: str, concurrency: int, of_serve: int, job: int, **_: Any) -> None:
        if (job or of_serve) and hasattr(os, "nice"):
            # People's requests come first.
            os.nice(5)
        if job:
            beat_for_worker()
            _run_heavy_job(job)
        elif of_serve:
            follow_server(port=of_serve)
            threading.Thread(target=_sweep_for_ever, daemon=True).start()
            _work([*QUEUES], concurrency=8 + CALLING_JOBS)
        else:
            installation.prepare()
            _work([queue], concurrency=concurrency)


def _work(queues: list[str], *, concurrency: int) -> None:
    from intercoder.celery import app  # A heavy job's process does without Celery.

    # Its warning against root is about pickled messages, and ours are JSON.
    warnings.filterwarnings("ignore", message="You're running the worker with superuser")
    app.Worker(
        queues=queues,
        pool="threads",
        concurrency=concurrency,
        quiet=True,
        without_gossip=True,
        without_mingle=True,
        without_heartbeat=True,
    ).start()


def _sweep_for_ever() -> None:
    from intercoder.celery import sweep

    while True:
        try:
            sweep(one_heavy_of_a_kind=True)
        except Exception:
            logger.exception("The sweep failed")
            time.sleep(2)
        new_work.wait(SWEEP_SECONDS)
        new_work.clear()


def _run_heavy_job(job_id: int) -> None:
    """Standard output carries the beats and the reason for a failure, and nothing else."""
    reasons, sys.stdout = sys.stdout, sys.stderr
    try:
        runner.call(Job.objects.select_related("project").get(pk=job_id))
    except Exception as error:
        logger.exception("Job %s failed", job_id)
        print(runner.describe(error), file=reasons)
        sys.exit(1)
