"""The dashboard and its downloads."""

import json
from urllib.parse import urlencode

from django.http import HttpRequest, HttpResponse, QueryDict
from django.shortcuts import render
from django.views.decorators.cache import never_cache

from annotation.errors import ConflictError
from annotation.items.filters import ItemFilters
from annotation.models import Member, Project, Role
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
    question = filters.chosen_question()
    form: Json = {
        "filters": filters,
        "question": question,
        "unfiltered": request.path
        + (f"?{urlencode({'question': question.name})}" if question else ""),
        "documents": documents[:_DOCUMENTS_OFFERED],
        "metadata_keys": ItemFilters(QueryDict(), member).metadata_keys,
    }
    if not filters.is_valid():
        return render(request, "reliability/dashboard.html", form, status=400)
    chosen = filters.chosen()
    query = f"?{request.GET.urlencode()}" if chosen else ""
    latest = stored.find_latest(member, chosen)
    stamp = f"{latest.report.computed_at}"
    context: Json = {"latest": latest, "stamp": stamp, "query": query}
    context["is_filtered"] = bool(chosen.keys() - {"question"})
    # The page asks every few seconds, and mostly learns only that its figures still stand.
    if request.headers.get("X-Report-Shown") == stamp:
        return render(request, "reliability/status.html", context)
    if latest.report.computed_at:
        context |= _show_report(request, project, json.loads(latest.report.summary), chosen, query)
    return render(request, "reliability/dashboard.html", context | form)


def _show_report(
    request: HttpRequest, project: Project, report: Json, chosen: Json, query: str
) -> Json:
    """Return the page's context for the table of questions, or for one question's whole report."""

    def download(section: Section, suffix: str) -> str:
        return f"{request.path}{section.key}.{suffix}{query}"

    def open_question(row: Json) -> str:
        return f"{request.path}?{urlencode(dict(request.GET.lists()) | row, doseq=True)}"

    if "questions" in report:
        has_answers = any(
            one["bases"] or one["cannot_tell"] for one in report["questions"].values()
        )
        shown = html.questions_context(report, link=open_question, download=download)
        return shown | {"has_answers": has_answers}
    link, queue = (linker(project, view, report, chosen) for view in ("items:list", "gold:queue"))
    shown = html.context(report, link=link, download=download)
    for step in shown["advice"]:
        if items := step["items"]:
            step["url"], step["queue_url"] = link(items), queue(items | {"state": None})
    return shown | {"paper_files": html.paper_files(report, download)}


@project_view(Role.CURATOR)
def download(request: HttpRequest, member: Member, name: str, suffix: str) -> HttpResponse:
    project = member.project
    report = stored.find_latest(member, ReportFilters(request.GET, project).chosen()).report
    if not report.computed_at:
        raise ConflictError("The report is still being computed: try again in a moment.")
    return downloads.download(
        stored.read_body(report), name=name, suffix=suffix, prefix=project.slug
    )
