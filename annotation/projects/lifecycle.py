"""Creating, joining and deleting a project."""

import math
import re
from typing import Any

from django.core.exceptions import PermissionDenied
from django.db import IntegrityError, models, transaction
from django.db.models import QuerySet
from django.shortcuts import get_object_or_404
from django.utils.text import slugify

from annotation import audit
from annotation.codebook import Codebook, fold
from annotation.codebook.revisions import check_keys_and_codes
from annotation.codebook.spec import to_spec
from annotation.db.locks import locked
from annotation.db.purge import purge
from annotation.errors import InputError
from annotation.formats.files.languages import language_of
from annotation.jobs.due import want
from annotation.models import Job, Link, Member, Project, Role, User
from annotation.team.members import add_member, free_name

MAX_ANSWERS_PER_ITEM = 100


def create_project(
    *,
    slug: str,
    codebook: Codebook,
    name: str = "",
    per_item: int = 2,
    blind_share: float = 0.2,
    language: str = "",
    admin: User | None = None,
) -> Project:
    check_slug(slug)
    check_sampling(per_item=per_item, blind_share=blind_share)
    check_keys_and_codes(codebook)
    try:
        with transaction.atomic():
            project = Project.objects.create(
                slug=slug,
                name=name or slug,
                language=language_code(language),
                per_item=per_item,
                blind_share=blind_share,
                blind_chance=blind_share,
            )
            project.versions.create(number=1, spec=to_spec(codebook))
            member = add_member(project, user=admin, role=Role.ADMIN, by=None) if admin else None
            audit.record(project, "settings", "Created the project", by=member)
    except IntegrityError:
        raise InputError(f'There is a project "{slug}" already.', field="slug") from None
    return project


def language_code(given: str) -> str:
    """Return a code such as "pt" for "pt-BR", or "" where the texts are to tell the language."""
    try:
        return given and language_of(given, ())
    except InputError:
        raise InputError("A language is a code such as de or pt.", field="language") from None


def check_slug(slug: str) -> None:
    if not re.fullmatch(r"[A-Za-z0-9_-]{1,50}", slug):
        raise InputError(
            f'"{slug[:60]}" cannot be a short name: use up to 50 letters, digits, - and _.',
            field="slug",
        )


def check_sampling(*, per_item: int, blind_share: float) -> None:
    if not 1 <= per_item <= MAX_ANSWERS_PER_ITEM:
        raise InputError(
            f"Answers per item must be from 1 to {MAX_ANSWERS_PER_ITEM}, not {per_item}.",
            field="per_item",
        )
    if math.isnan(blind_share) or not 0 <= blind_share <= 1:
        raise InputError(
            f"The blind share must be from 0 to 1, not {blind_share:g}.", field="blind_share"
        )


def free_slug(name: str) -> str:
    """A short name made from the project's name, that no project has."""
    stem = slugify(name)[:44].strip("-") or "project"
    taken = set(Project.objects.filter(slug__startswith=stem).values_list("slug", flat=True))
    slugs = [stem, *(f"{stem}-{number}" for number in range(2, len(taken) + 2))]
    return next(slug for slug in slugs if slug not in taken)


def check_installation_admin(user: Any) -> None:
    if not user.is_superuser:
        raise PermissionDenied("Only an admin of the whole installation can do this.")


def join_as_admin(slug: str, user: Any) -> Member:
    """Make an admin of the installation an admin of the project, and log that."""
    check_installation_admin(user)
    project = get_object_or_404(Project, slug=slug)
    with locked(project):
        # Made here, since `add_member` would hand them the answers loaded under their username.
        named = {"name": free_name(project, user.username)}
        own, _ = project.members.get_or_create(user=user, defaults=named)
        member = add_member(project, user=user, role=Role.ADMIN, by=own)
        detail = "Joined by the right of an installation admin"
        audit.record(project, "members", detail, by=member, about=member)
    return member


# No address or new project can have a short name that starts like this.
_DELETED = ".deleted-"


def live_projects() -> QuerySet[Project]:
    """Return all projects but those being deleted, or being made from an archive."""
    return Project.objects.exclude(slug__startswith=".")


def delete_project(project: Project, *, typed_name: str) -> None:
    """Put the project out of reach, and have it erased. Its name or short name confirms that."""
    if fold(typed_name) != fold(project.name) and typed_name != project.slug:
        raise InputError(f'To delete the project, give its name: "{project.name}".', field="name")
    with locked(project):
        Project.objects.filter(pk=project.pk).update(slug=f"{_DELETED}{project.pk}")
        Link.objects.filter(member__project=project).delete()
        User.objects.filter(is_worker=True, memberships__project=project).delete()
        project.members.update(status=Member.Status.REMOVED, user=None)
        project.jobs.update(wanted=models.F("done"))
        want(None, "delete", project_id=project.pk)


def delete_job(job: Job, *, project_id: int) -> None:
    purge(Project.objects.filter(pk=project_id, slug__startswith=_DELETED))
