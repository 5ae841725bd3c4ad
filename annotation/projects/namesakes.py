"""Projects that share a name. Pages tell them apart by their short names, which are unique."""

from typing import Any

from annotation.codebook import fold
from annotation.models import Project
from annotation.projects.lifecycle import live_projects
from annotation.web.access import memberships


def find_namesakes(project: Project, user: Any) -> list[Project]:
    """Return the other projects of this name among those that the user can see."""
    others = live_projects().exclude(pk=project.pk).only("name", "slug", "item_count", "created_at")
    if not user.is_superuser:
        others = others.filter(pk__in=memberships(user).values("project"))
    return [one for one in others.order_by("id") if fold(one.name) == fold(project.name)]


def distinct_name(project: Project, user: Any) -> str:
    """Return the project's name for this user, with its short name if they need that."""
    return f"{project.name} ({project.slug})" if find_namesakes(project, user) else project.name
