"""The tabs at the top of a project's pages, in groups that follow the order of a study."""

from collections.abc import Callable
from dataclasses import dataclass
from typing import Any

from django.http import HttpRequest
from django.urls import ResolverMatch, reverse

from annotation.crowd.confinement import admits
from annotation.manual.pages import help_url
from annotation.models import Member, Role
from annotation.projects.namesakes import find_namesakes


@dataclass(frozen=True)
class Tab:
    """A link to an area. The area's other pages are in its own row of `subtab.html`."""

    title: str
    view: str
    role: str
    # What the area is for, as its menu says it.
    purpose: str = ""
    # The URL names and namespaces of its other pages. A name wins over a namespace.
    covers: tuple[str, ...] = ()
    is_offered: Callable[[Member], bool] = lambda member: True


# A group of which someone may open one tab shows them that tab, and no menu.
GROUPS: dict[str, tuple[Tab, ...]] = {
    "Guide": (Tab("Guide", "projects:overview", Role.ANNOTATOR),),
    "Annotate": (Tab("Annotate", "work:annotate", Role.ANNOTATOR, covers=("work",)),),
    "Prepare": (
        Tab("Codebook", "codebook:read", Role.ANNOTATOR, "Labels and guidelines", ("codebook",)),
        Tab("Load", "loads:upload", Role.ADMIN, "Texts and answers from files", ("loads",)),
        Tab("Team", "team:members", Role.ADMIN, "Members, training and crowds", ("team", "crowd")),
        Tab(
            "Pilots",
            "round_reports:list",
            Role.CURATOR,
            "Try the codebook on a few items",
            ("rounds", "round_reports"),
        ),
    ),
    "Review": (
        Tab("Gold", "gold:queue", Role.CURATOR, "Disputes, flags and decisions", ("gold",)),
        Tab("Items", "items:list", Role.CURATOR, "Search the texts and answers", ("items",)),
        Tab("Feedback", "gold:feedback", Role.ANNOTATOR, "Your answers beside gold"),
    ),
    "Results": (
        Tab(
            "Reliability",
            "reliability:dashboard",
            Role.CURATOR,
            "How far people agree",
            ("reliability",),
        ),
        Tab(
            "Passages",
            "passages:list",
            Role.CURATOR,
            "Read what was marked, by label",
            ("passages",),
            lambda member: bool(member.project.codebook.with_passages),
        ),
        Tab(
            "Models",
            "models:versions",
            Role.CURATOR,
            "Predictions and prevalence",
            ("models", "llm", "acceptance", "trust"),
        ),
        Tab("Export", "exports:choose", Role.CURATOR, "Tables and the archive", ("exports",)),
    ),
    "Settings": (
        Tab(
            "Settings",
            "projects:settings",
            Role.ADMIN,
            covers=("projects:audit", "projects:delete", "jobs"),
        ),
    ),
}


def current_tab(match: ResolverMatch) -> Tab | None:
    tabs = [tab for group in GROUPS.values() for tab in group]
    places = (match.view_name, match.namespace)
    return next((tab for place in places for tab in tabs if place in (tab.view, *tab.covers)), None)


def context(request: HttpRequest) -> dict[str, Any]:
    member, match = getattr(request, "member", None), request.resolver_match
    if match is None:
        return {}
    has_help = match.namespace != "manual" and admits(request.user, "manual:page")
    shared = {"help_url": help_url(match) if has_help else None}
    if member is None:
        return shared
    current, groups = current_tab(match), list[dict[str, Any]]()
    for title, tabs in GROUPS.items():
        links = [
            {
                "title": tab.title,
                "purpose": tab.purpose,
                "url": reverse(tab.view, args=[member.project.slug]),
                "current": tab is current,
            }
            for tab in tabs
            if member.can(tab.role) and tab.is_offered(member) and admits(request.user, tab.view)
        ]
        if links:
            groups.append({"title": title, "tabs": links, "current": current in tabs})
    return shared | {
        "member": member,
        "project": member.project,
        "namesakes": find_namesakes(member.project, request.user),
        "tab_groups": groups,
        "tabs": [link for group in groups for link in group["tabs"]],
    }
