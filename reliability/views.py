"""The dashboard, its downloads, and the page that measures an uploaded file."""

import json
from urllib.parse import urlencode

from django.contrib.auth.decorators import login_required
from django.http import HttpRequest, HttpResponse, QueryDict
from django.shortcuts import render
from django.urls import reverse
from django.views.decorators.cache import never_cache

from annotation.errors import ChoiceError, ConflictError, InputError
from annotation.items.filters import ItemFilters
from annotation.models import Member, Project, Role
from annotation.web.access import project_view
from annotation.web.forms import submitted
from reliability import downloads, showing, stored
from reliability.filters import ReportFilters
from reliability.report import Json
from reliability.report.tables import Linker, Section
from reliability.uploads import FileForm, worded

_DOCUMENTS_OFFERED = 300
_AGREEING_TYPE = 3


@never_cache
@project_view(Role.CURATOR)
def dashboard(request: HttpRequest, member: Member) -> HttpResponse:
    project = member.project
    filters = ReportFilters(request.GET, project)
    chosen = filters.chosen() if filters.is_valid() else {}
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
            _linker(project, view, report, chosen) for view in ("items:list", "gold:queue")
        )

        def behind(items: Json) -> str:
            """What counts disagreements opens them for deciding; the rest may count agreement."""
            if "pair" in items or items.get("type", _AGREEING_TYPE) != _AGREEING_TYPE:
                return queue(items | {"else": "list"})
            return link(items)

        context |= showing.context(report, link=behind, download=download)
        for step in context["advice"]:
            if items := step["items"]:
                step["url"] = link(items)
                step["queue_url"] = queue(items | {"state": None, "basis": None})
    documents = project.documents.order_by("name").values_list("name", flat=True)
    context |= {
        "filters": filters,
        "documents": documents[:_DOCUMENTS_OFFERED],
        "metadata_keys": ItemFilters(QueryDict(), member).metadata_keys(),
    }
    return render(request, "reliability/dashboard.html", context)


@project_view(Role.CURATOR)
def download(request: HttpRequest, member: Member, name: str, suffix: str) -> HttpResponse:
    project = member.project
    report = stored.latest(member, ReportFilters(request.GET, project).chosen()).report
    if not report.computed_at:
        raise ConflictError("The report is still being computed: try again in a moment.")
    return downloads.download(report.body, name=name, suffix=suffix, prefix=project.slug)


@login_required
def file(request: HttpRequest) -> HttpResponse:
    form = FileForm(submitted(request), request.FILES or None)
    context: Json = {"form": form}
    if form.is_valid():
        try:
            report = form.report()
        except InputError as error:
            context["problem"] = worded(str(error))
            context["question"] = error if isinstance(error, ChoiceError) else None
        else:
            context |= showing.context(report, link=None, download=showing.embedded)
            context["notices"] = [worded(notice) for notice in report["notices"]]
            context["variable"] = form.cleaned_data["label"]
            context["html_url"] = showing.data_url(showing.as_html(report), "html")
            context["json_url"] = showing.data_url(stored.dumps(report), "json")
    return render(request, "reliability/file.html", context)


def _linker(project: Project, view: str, report: Json, chosen: Json) -> Linker:
    """Links carry the report's own basis, round and filters, so they list what was measured."""
    address = reverse(view, args=[project.slug])
    only_basis = len(report["bases"]) < 2 and report["basis"] != "blind"
    shared = {"basis": None if only_basis else report["basis"], **chosen}
    if report["rounds"]:
        shared.setdefault("round", 0)
    if len(shared.get("annotator", ())) > 2:
        del shared["annotator"]

    def link(items: Json) -> str:
        wanted = {name: value for name, value in (shared | items).items() if value is not None}
        return f"{address}?{urlencode(wanted, doseq=True)}"

    return link
