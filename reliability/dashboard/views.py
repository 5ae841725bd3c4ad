"""The dashboard and its downloads."""

from urllib.parse import urlencode

from django.http import HttpRequest, HttpResponse, HttpResponseBase, QueryDict
from django.shortcuts import render
from django.urls import reverse
from django.views.decorators.cache import never_cache

from annotation.errors import ConflictError
from annotation.items.filters import ItemFilters
from annotation.models import Member, Role
from annotation.web.access import project_view
from reliability.dashboard import downloads, html
from reliability.dashboard.links import linker
from reliability.models import Report
from reliability.project import stored
from reliability.project.filters import ReportFilters
from reliability.report import Json
from reliability.report.sections import PAPER, Page
from reliability.report.tables import Section

_DOCUMENTS_OFFERED = 300


@never_cache
@project_view(Role.CURATOR)
def dashboard(request: HttpRequest, member: Member, page: Page | None = None) -> HttpResponse:
    """Show the summary, or one of the pages behind it."""
    project = member.project
    asked, marked = request.GET.copy(), project.codebook.with_passages
    # A lone question of passages has a name, yet there are no others to set it beside.
    if is_lone := bool(marked) and len(project.codebook.questions) == 1:
        asked["question"] = marked[0].name
    filters = ReportFilters(asked, project)
    documents = project.documents.order_by("name").values_list("name", flat=True)
    question = filters.chosen_question()
    form: Json = {
        "page": page,
        "filters": filters,
        "question": question,
        "is_lone": is_lone,
        "unfiltered": request.path
        + (f"?{urlencode({'question': question.name})}" if question else ""),
        "documents": documents[:_DOCUMENTS_OFFERED],
        "metadata_keys": ItemFilters(QueryDict(), member).metadata_keys,
    }
    if not filters.is_valid():
        return render(request, "reliability/dashboard.html", form, status=400)
    chosen = filters.chosen()
    query = f"?{asked.urlencode()}" if chosen else ""
    latest = stored.find_latest(member, chosen)
    stamp = f"{latest.report.computed_at}"
    context: Json = {"latest": latest, "stamp": stamp, "query": query}
    context["is_filtered"] = bool(chosen.keys() - {"question"})
    # The page asks every few seconds, and mostly learns only that its figures still stand.
    if request.headers.get("X-Report-Shown") == stamp:
        return render(request, "reliability/status.html", context)
    if latest.report.computed_at:
        report = stored.read_overview(latest.report)
        each = report.get("questions", {"": report}).values()
        context["has_answers"] = any(map(_has_answers, each))
        context |= {"report": report, "pages": html.list_pages(report)}
        context |= _show(request, latest.report, report, page, chosen, query)
    return render(request, "reliability/dashboard.html", context | form)


def _has_answers(report: Json) -> bool:
    kinds = ("bases", "cannot_tell", "unknown_valence")
    return any(report[kind] for kind in kinds) or len(report["versions"]) > 1


def _show(
    request: HttpRequest, row: Report, report: Json, page: Page | None, chosen: Json, query: str
) -> Json:
    """Return the context of one page. Only a page with tables reads more than the overview."""
    project = row.project
    home = reverse("reliability:dashboard", args=[project.slug])

    def download(section: Section, suffix: str) -> str:
        return f"{home}{section.key}.{suffix}{query}"

    def open_question(row: Json) -> str:
        return f"{request.path}?{urlencode(dict(request.GET.lists()) | row, doseq=True)}"

    is_several = "questions" in report
    link, queue = (linker(project, view, report, chosen) for view in ("items:list", "gold:queue"))
    found: Json = {"home": home}
    if page is PAPER or is_several:
        to_question = open_question if is_several else None
        found |= html.questions_context(report, link=to_question, download=download)
    if page is None:
        return found | html.summary_context(report, link=link, queue=queue)
    tables = report if is_several else stored.read_tables(row)
    own = next((one for one in html.list_pages(report) if one["page"] is page), {"page": page})
    return found | {"shown_page": own | html.page_context(tables, page, link, download)}


@project_view(Role.CURATOR)
def download(request: HttpRequest, member: Member, name: str, suffix: str) -> HttpResponseBase:
    project = member.project
    report = stored.find_latest(member, ReportFilters(request.GET, project).chosen()).report
    if not (packed := stored.read_packed(report)):
        raise ConflictError("The report is still being computed: try again in a moment.")
    return downloads.download(packed, name=name, suffix=suffix, prefix=project.slug)
