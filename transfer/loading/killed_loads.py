"""Taking back what a killed load has left, without waiting for the next load."""

from typing import Any

from django.dispatch import receiver

from annotation.commands import project_opened
from annotation.db.locks import locked
from annotation.errors import ConflictError
from annotation.jobs.due import want
from annotation.models import Job, Project


@receiver(project_opened)
def tidy(*, project: Project, **signal: Any) -> bool:
    """Take back what a killed load left. Return False while a load is still running."""
    if not project.uploads.filter(load__isnull=False, last_item_id=None).exists():
        return True
    # Only now, so that no command waits for the file readers.
    from transfer.loading.loads import one_load_at_a_time

    try:
        with one_load_at_a_time(project, wait=False):
            return True
    except ConflictError:
        return False


def watch_job(job: Job) -> None:
    assert job.project
    if not tidy(project=job.project):
        with locked(job.project):
            want(job.project, job.kind)
