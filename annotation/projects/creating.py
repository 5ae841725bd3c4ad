import math
import re

from django.db import IntegrityError, transaction

from annotation import audit
from annotation.codebook import Codebook
from annotation.codebook.spec import to_spec
from annotation.errors import InputError
from annotation.models import Project, Role, User
from annotation.team.members import add_member

MAX_ANSWERS_PER_ITEM = 100


def create_project(
    *,
    slug: str,
    codebook: Codebook,
    name: str = "",
    per_item: int = 2,
    blind_share: float = 0.2,
    admin: User | None = None,
) -> Project:
    check_slug(slug)
    check_sampling(per_item=per_item, blind_share=blind_share)
    try:
        with transaction.atomic():
            project = Project.objects.create(
                slug=slug,
                name=name or slug,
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
