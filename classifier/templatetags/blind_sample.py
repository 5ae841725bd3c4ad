"""How far the blind sample is, for the pages whose figures rest on it."""

from typing import Any

from django import template

from annotation.items.order import waiting_in_front
from annotation.models import Member

register = template.Library()
_PAGES = ("trust:overview", "trust:model", "acceptance:accept", "models:prevalence", "llm:version")


@register.inclusion_tag("models/blind_sample.html")
def blind_sample_note(member: Member, page: str) -> dict[str, Any]:
    if page not in _PAGES:
        return {}
    project = member.project
    context: dict[str, Any] = {"member": member, "project": project}
    if project.blind_first:
        return context | {"left": waiting_in_front(project).count()}
    # Blind items are spread evenly, so the next ones to be served show whether both are left.
    upcoming = project.items.filter(vacancies__gt=0).order_by("rank")[:2_000]
    return context | {"is_among_others": len({*upcoming.values_list("blind", flat=True)}) == 2}
