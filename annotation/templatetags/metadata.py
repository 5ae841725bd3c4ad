"""Which of the items' other columns annotators are not shown."""

from django import template

from annotation.models import Project
from annotation.projects.project_settings import list_metadata

register = template.Library()


@register.filter
def unshown_metadata(project: Project) -> list[str]:
    return [name for name in list_metadata(project) if name not in (project.shown_metadata or ())]
