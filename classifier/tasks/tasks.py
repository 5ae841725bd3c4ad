"""Tasks that the web process hands to a worker. Each kind has a job of the same name."""

from collections.abc import Callable
from typing import Any

from django.db import transaction
from django.db.models import QuerySet
from django.utils import timezone

from annotation.codebook import Question
from annotation.errors import ConflictError, InputError
from annotation.jobs.due import want
from annotation.models import Job, Project
from classifier.models import Task
from classifier.predictions import prediction_rows

MAX_WAITING, KEPT = 50, 50


def of_kind(project: Project, kind: str) -> QuerySet[Task]:
    """Select the tasks of one kind, newest first."""
    return project.model_tasks.filter(kind=kind).defer("upload").order_by("-id")


def submit(
    project: Project, kind: str, question: Question | None, request: dict[str, Any], **more: Any
) -> Task:
    """Hand a worker a task for one question, or for all."""
    with transaction.atomic():
        tasks = of_kind(project, kind)
        if tasks.filter(finished_at=None).count() >= MAX_WAITING:
            raise ConflictError(
                f"{MAX_WAITING} requests are waiting for a worker: try again later."
            )
        old = tasks.exclude(finished_at=None).values_list("id", flat=True)[KEPT:]
        Task.objects.filter(id__in=list(old)).delete()
        want(project, str(kind))
        return project.model_tasks.create(
            kind=kind, question=question.id if question else None, request=request, **more
        )


def run_waiting(job: Job, compute: Callable[[Task], Any]) -> None:
    """Give each waiting task its result. One that fails is finished too, and holds up no other."""
    assert job.project
    while task := of_kind(job.project, job.kind).filter(finished_at=None).last():
        outcome = {"error": "It failed through a fault of ours; the worker's log has the details."}
        try:
            outcome = {"result": compute(task)}
        except InputError as error:
            outcome = {"error": str(error)}
        finally:
            prediction_rows.update(task, finished_at=timezone.now(), upload=None, **outcome)
