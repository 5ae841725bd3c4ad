"""Figures from a pass over all items. A request reads a small corpus, and a worker a large one.

Each kind has a job of the same name, whose `request_limit` says what is large.
"""

from collections.abc import Callable
from datetime import datetime, timedelta
from typing import Any, NamedTuple

from django.db import transaction
from django.utils import timezone

from annotation import clock
from annotation.codebook import Question
from annotation.errors import InputError
from annotation.jobs.due import is_large
from annotation.models import Job, Project
from classifier.models import Task
from classifier.raters import versions
from classifier.tasks import tasks

Json = dict[str, Any]


class Latest(NamedTuple):
    # The last one computed, if any, and whether a newer one is on its way.
    task: Task | None
    updating: bool


class Figures(NamedTuple):
    # None until a worker has first computed them.
    result: Json | None
    updating: bool


def find_latest(
    project: Project,
    kind: str,
    question: Question | None,
    request: Json,
    *,
    lag: timedelta,
    not_before: datetime | None = None,
) -> Latest:
    """Return the last task that met this request, and ask for a new one if it is stale.

    One computed within `lag` will do, even if the project has changed since. But one that was
    asked for before `not_before` is stale.
    """
    stamp = versions.change_count(project)
    alike = tasks.of_kind(project, kind).filter(
        question=question.id if question else None,
        **{f"request__{name}": value for name, value in request.items()},
    )
    done = alike.exclude(finished_at=None).first()
    if (
        done
        and done.finished_at
        and not (not_before and done.created_at < not_before <= timezone.now())
        and (done.stamp == stamp or (lag and clock.is_recent(done.finished_at, lag)))
    ):
        return Latest(done, False)
    if not alike.filter(finished_at=None).exists():
        with transaction.atomic():
            alike.exclude(pk=done.pk if done else 0).delete()
            tasks.submit(project, kind, question, request, stamp=stamp)
    return Latest(done, True)


def read_figures(
    project: Project,
    kind: str,
    compute: Callable[[Project, Json], Json],
    request: Json,
    *,
    lag: timedelta = versions.LAG,
    not_before: datetime | None = None,
) -> Figures:
    """Compute the figures of a small project now. For a large one, return a worker's latest."""
    if not is_large(kind, project.item_count):
        return Figures(compute(project, request), False)
    task, updating = find_latest(project, kind, None, request, lag=lag, not_before=not_before)
    if task and task.error and not updating:
        raise InputError(task.error)
    return Figures(task.result if task else None, updating)


def compute_waiting(job: Job, compute: Callable[[Project, Json], Json]) -> None:
    """Do the worker's part of `read_figures`."""
    tasks.run_waiting(
        job, lambda task: compute(Project.objects.get(pk=task.project_id), task.request)
    )
