"""Deleting a project: it is out of reach at once, and a job then takes it apart in short steps."""

from django.db import models
from django.db.models import QuerySet

from annotation.codebook import fold
from annotation.errors import InputError
from annotation.jobs.wanting import want
from annotation.locking import locked
from annotation.models import Job, Link, Member, Project
from annotation.relations import purge

# No address or new project can have a short name that starts like this.
_DELETED = ".deleted-"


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
        want(None, "delete", project_id=project.pk)


def delete_job(job: Job, *, project_id: int) -> None:
    purge(Project.objects.filter(pk=project_id, slug__startswith=_DELETED))
