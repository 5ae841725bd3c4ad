"""Asking for background work. Call these in the transaction that makes the change."""

import threading

from django.db import transaction
from django.db.models import F

from annotation import sql
from annotation.jobs.kinds import KINDS, Change
from annotation.models import Job, Project

# Set when this process has made a job due. On one machine, that wakes the worker's sweep.
new_work = threading.Event()


def want(project: Project | None, *kinds: str, part: int = 0) -> None:
    project_id = project.pk if project else None
    jobs = [(f"{kind}:{project_id}:{part}", kind, project_id, part) for kind in sorted(kinds)]
    if jobs:
        sql.execute(
            "INSERT INTO annotation_job (name, kind, project_id, part, wanted) "
            f"VALUES {', '.join(['(%s, %s, %s, %s, 1)'] * len(jobs))} "
            "ON CONFLICT (name) DO UPDATE SET wanted = annotation_job.wanted + 1",
            [value for job in jobs for value in job],
        )
        transaction.on_commit(new_work.set)


def behind(project: Project, kind: str) -> Job | None:
    """A job of this kind that is wanted and not yet done, to show its progress."""
    return project.jobs.filter(kind=kind, wanted__gt=F("done")).first()


def changed(project: Project, *changes: Change) -> None:
    """Make due every job that depends on one of these."""
    want(project, *(kind.name for kind in KINDS.values() if {*kind.after} & {*changes}))
