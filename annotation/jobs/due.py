"""Asking for background work. Call these in the transaction that makes the change."""

import json
import threading

from django.db import transaction
from django.db.models import F, Model, QuerySet

from annotation.db import sql
from annotation.jobs.kinds import KINDS, Change
from annotation.models import Job, Project

# Set when this process has made a job due. On one machine, that wakes the worker's sweep.
new_work = threading.Event()


def want(project: Project | None, *kinds: str, **arguments: int) -> None:
    """Make these jobs due. Each one's function is called with `arguments`."""
    project_id, stored = project.pk if project else None, json.dumps(arguments)
    if kinds:
        sql.insert_rows(
            "annotation_job (name, kind, project_id, arguments, wanted)",
            [(_name(project, one, arguments), one, project_id, stored, 1) for one in sorted(kinds)],
            "ON CONFLICT (name) DO UPDATE SET wanted = annotation_job.wanted + 1",
            prepare=True,
        )
        transaction.on_commit(new_work.set)


def want_if_large(
    project: Project, kind: str, size: int | QuerySet[Model], **arguments: int
) -> bool:
    """Leave work that is too large for a request to a job, and tell whether it was left.

    If not, the caller does the work at once, so that a small project sees the result.
    """
    large = is_large(kind, size)
    if large:
        want(project, kind, **arguments)
    return large


def is_large(kind: str, size: int | QuerySet[Model]) -> bool:
    """Whether work on this many items, or on these rows, is past the kind's request limit."""
    limit = KINDS[kind].request_limit
    return (size if isinstance(size, int) else size[: limit + 1].count()) > limit


def find_job(project: Project, kind: str, **arguments: int) -> Job | None:
    """The job that `want` makes of the same values, if it was ever wanted."""
    return Job.objects.filter(name=_name(project, kind, arguments)).first()


def behind(project: Project, kind: str) -> Job | None:
    """A job of this kind that is wanted and not yet done, to show its progress."""
    return project.jobs.filter(kind=kind, wanted__gt=F("done")).first()


def changed(project: Project, *changes: Change) -> None:
    """Make due every job that depends on one of these."""
    want(project, *(kind.name for kind in KINDS.values() if {*kind.after} & {*changes}))


def _name(project: Project | None, kind: str, arguments: dict[str, int]) -> str:
    named = ",".join(f"{name}={value}" for name, value in sorted(arguments.items()))
    return f"{kind}:{project.pk if project else None}:{named}"
