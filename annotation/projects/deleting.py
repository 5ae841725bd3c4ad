"""Deleting a project: it is out of reach at once, and a job then takes it apart in short steps."""

import time
from contextlib import nullcontext
from typing import Any

from django.db import connection, models, transaction
from django.db.models import QuerySet

from annotation import sql
from annotation.codebook import fold
from annotation.errors import InputError
from annotation.jobs.wanting import want
from annotation.locking import locked
from annotation.models import Item, Job, LabelSet, Link, Load, Member, Project
from annotation.relations import pointing_at

# No address or new project can have a short name that starts like this.
_DELETED = ".deleted-"
_BATCH = 1_000
# Other rows refer to the last three without a cascade. Models not named here go at 0.
_ORDER: dict[type[models.Model], int] = {Job: -2, Item: -1, Member: 1, Load: 2, LabelSet: 3}


def live_projects() -> QuerySet[Project]:
    """Not those being deleted, or being made from an archive."""
    return Project.objects.exclude(slug__startswith=".")


def delete_project(project: Project, *, typed_name: str) -> None:
    if fold(typed_name) != fold(project.name):
        raise InputError(f'To delete the project, give its name: "{project.name}".', field="name")
    with locked(project):
        Project.objects.filter(pk=project.pk).update(slug=f"{_DELETED}{project.pk}")
        Link.objects.filter(member__project=project).delete()
        project.members.update(status=Member.Status.REMOVED, user=None)
        project.jobs.update(wanted=models.F("done"))
        want(None, "delete", part=project.pk)


def delete_job(job: Job) -> None:
    purge(Project.objects.filter(pk=job.part, slug__startswith=_DELETED))


def purge(rows: QuerySet[Any]) -> None:
    """What `rows.delete()` does, but with one batch of ids in memory, and one in a transaction."""
    meta = rows.model._meta
    references = sorted(pointing_at(rows.model), key=lambda field: _ORDER.get(field.model, 0))
    while ids := list(rows.order_by().values_list("pk", flat=True)[:_BATCH]):
        batch = sql.listed(ids)
        for field in references:
            referring = field.model._base_manager.filter(**{f"{field.name}__in": batch})
            if field.remote_field.on_delete is models.CASCADE:
                purge(referring)
            elif field.remote_field.on_delete is models.SET_NULL and referring.exists():
                with transaction.atomic():
                    referring.update(**{field.name: None})
        # Nothing refers to these by now. To make sure, SQLite would read every answer of
        # every project for each one, and hold up all saves meanwhile.
        unchecked = rows.model in (LabelSet, Load) and connection.vendor == "sqlite"
        with connection.constraint_checks_disabled() if unchecked else nullcontext():
            table, key = map(connection.ops.quote_name, (meta.db_table, meta.pk.column))
            with transaction.atomic():
                sql.execute(f"DELETE FROM {table} WHERE {key} IN ({sql.marks(ids)})", ids)
        if not connection.in_atomic_block:
            time.sleep(0.005)
