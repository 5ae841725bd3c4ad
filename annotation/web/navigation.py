"""The tabs at the top of a project's pages."""

from typing import Any

from django.http import HttpRequest
from django.urls import reverse

from annotation.models import Role

# Title, URL name, the least role, and the URL names or namespaces under which the tab is lit.
TABS = (
    ("Annotate", "work:annotate", Role.ANNOTATOR, ("work",)),
    ("Feedback", "gold:feedback", Role.ANNOTATOR, ("gold:feedback",)),
    ("Codebook", "codebook:read", Role.ANNOTATOR, ("codebook",)),
    ("Items", "items:list", Role.CURATOR, ("items",)),
    ("Gold", "gold:queue", Role.CURATOR, ("gold",)),
    ("Reliability", "reliability:dashboard", Role.CURATOR, ("reliability",)),
    ("Models", "models:versions", Role.CURATOR, ("models",)),
    ("Load", "loads:upload", Role.ADMIN, ("loads",)),
    ("Export", "exports:choose", Role.CURATOR, ("exports",)),
    ("Team", "team:members", Role.ADMIN, ("team",)),
    (
        "Settings",
        "projects:settings",
        Role.ADMIN,
        ("projects:settings", "projects:audit", "projects:delete", "jobs"),
    ),
)


def context(request: HttpRequest) -> dict[str, Any]:
    member, match = getattr(request, "member", None), request.resolver_match
    if member is None or match is None:
        return {}
    current = next(
        (
            tab
            for place in (match.view_name, match.namespace)
            for tab, *_, lit in TABS
            if place in lit
        ),
        None,
    )
    slug = member.project.slug
    tabs = [
        {"title": title, "url": reverse(name, args=[slug]), "current": title == current}
        for title, name, role, _ in TABS
        if member.can(role)
    ]
    return {"member": member, "project": member.project, "tabs": tabs}
