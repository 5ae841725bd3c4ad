"""The dashboard, its downloads, and the page that measures an uploaded file."""

import json

from django.http import HttpRequest, HttpResponse, QueryDict
from django.shortcuts import render
from django.views.decorators.cache import never_cache

from annotation.errors import ConflictError
from annotation.items.filters import ItemFilters
from annotation.models import Member, Role
from annotation.web.access import project_view
from reliability.dashboard import downloads, html
from reliability.dashboard.links import linker
from reliability.project import stored
from reliability.project.filters import ReportFilters
from reliability.report import Json
from reliability.report.tables import Section

_DOCUMENTS_OFFERED = 300


@never_cache
@project_view(Role.CURATOR)
def dashboard(request: HttpRequest, member: Member) -> HttpResponse:
    project = member.project
    filters = ReportFilters(request.GET, project)
    documents = project.documents.order_by("name").values_list("name", flat=True)
    form: Json = {
        "filters": filters,
        "documents": documents[:_DOCUMENTS_OFFERED],
        "metadata_keys": ItemFilters(QueryDict(), member).metadata_keys,
    }
    if not filters.is_valid():
        return render(request, "reliability/dashboard.html", form, status=400)
    chosen = filters.chosen()
    query = f"?{request.GET.urlencode()}" if chosen else ""
    latest = stored.latest(member, chosen)
    stamp = f"{latest.report.computed_at}"
    context: Json = {"latest": latest, "stamp": stamp, "query": query, "chosen": chosen}
    # The page asks every few seconds, and mostly learns only that its figures still stand.
    if request.headers.get("X-Report-Shown") == stamp:
        return render(request, "reliability/status.html", context)
    if latest.report.computed_at:
        report, folder = json.loads(latest.report.summary), request.path

        def download(section: Section, suffix: str) -> str:
            return f"{folder}{section.key}.{suffix}{query}"

        link, queue = (
            linker(project, view, report, chosen) for view in ("items:list", "gold:queue")
        )
        context |= html.context(report, link=link, download=download)
        for step in context["advice"]:
            if items := step["items"]:
                step["url"], step["queue_url"] = link(items), queue(items | {"state": None})
    return render(request, "reliability/dashboard.html", context | form)


@project_view(Role.CURATOR)
def download(request: HttpRequest, member: Member, name: str, suffix: str) -> HttpResponse:
    project = member.project
    report = stored.latest(member, ReportFilters(request.GET, project).chosen()).report
    if not report.computed_at:
        raise ConflictError("The report is still being computed: try again in a moment.")
    return downloads.download(report.body, name=name, suffix=suffix, prefix=project.slug)
