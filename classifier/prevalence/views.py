"""The page of each label's share of the corpus."""

from typing import Any

from django.http import HttpRequest, HttpResponse

from annotation.formats.files.formulas import BYTE_ORDER_MARK
from annotation.items.filters import ItemFilters
from annotation.models import Member, Role
from annotation.web.access import project_view
from annotation.web.pagination import page_of
from classifier.prevalence import breakdown
from classifier.prevalence.census import METADATA
from classifier.raters import versions
from classifier.raters.versions import LAG
from classifier.raters.web import level_context, page_model, page_question, render_page

GROUPS_A_PAGE = 100


@project_view(Role.CURATOR)
def prevalence(request: HttpRequest, member: Member) -> HttpResponse:
    project, by = member.project, request.GET.get("by", "")
    question = page_question(request, project)
    if question is None:
        return _by_question(request, member)
    levels, model = level_context(request, question), page_model(request, project, question)
    task, updating = breakdown.find_latest(
        project,
        question,
        by=by,
        level=levels["level"],
        model_id=model.pk if model else 0,
        lag=LAG,
    )
    result = task.result if task else None
    if result and "csv" in request.GET:
        return _as_csv(member, [result], request.GET.get("against") if by else None)
    of_metadata = [METADATA + key for key in ItemFilters(request.GET, member).metadata_keys()]
    offered = [*(result or {}).get("groupings", ()), *of_metadata, by]
    groupings = {name: name.removeprefix(METADATA) for name in offered if name}
    outside = versions.listed(project, question).filter(number=None, prediction_count__gt=0)
    context = {
        "task": task,
        "result": result,
        "updating": updating,
        "by": by,
        "model": model,
        "groupings": groupings,
        "outside": outside.only("name").order_by("name"),
        **levels,
    }
    if result:
        context |= _table(request, member, result, by)
    return render_page(request, project, question, "prevalence", context)


def _by_question(request: HttpRequest, member: Member) -> HttpResponse:
    task, updating = breakdown.find_latest(member.project, None, lag=LAG)
    results = task.result["questions"] if task and task.result else []
    if results and "csv" in request.GET:
        return _as_csv(member, results, None)
    tables = [
        {"result": one, **_lines(breakdown.describe_groups(member, one, one["groups"]), None)}
        for one in results
    ]
    context = {"task": task, "updating": updating, "tables": tables}
    return render_page(request, member.project, None, "prevalence_by_question", context)


def _table(request: HttpRequest, member: Member, result: dict[str, Any], by: str) -> dict[str, Any]:
    """Return a row for each label of the whole corpus, or for each group and one label."""
    page = page_of(request, result["groups"], GROUPS_A_PAGE)
    estimated = {group["name"]: group for group in result["groups"] if by and group["shares"]}
    largest = max(estimated.values(), key=lambda group: group["items"], default=None)
    against = estimated.get(request.GET.get("against"), largest) if len(estimated) > 1 else None
    groups = breakdown.describe_groups(member, result, page.rows, against)
    names, label = result["labels"], request.GET.get("label")
    place = names.index(label) if label in names else 0
    return _lines(groups, place if by else None) | {
        "label": names[place],
        "reasons": dict.fromkeys(filter(None, (group["reason"] for group in groups))),
        "page": page,
        "against": against,
        "comparable": list(estimated),
    }


def _lines(groups: list[dict[str, Any]], place: int | None) -> dict[str, Any]:
    """Return the `lines` of the label at this place in each group, or of the `whole` corpus."""
    whole = groups[0] if place is None else None
    lines = whole["labels"] if whole else [group["labels"][place] | group for group in groups]
    # The bars share one scale, from nothing to the highest mark.
    top = max([0.01, *(max(one["share"]["high"] or 0, one["raw_share"] or 0) for one in lines)])
    for line in lines:
        marks = line["share"] | {"raw": line["raw_share"], "reason": None}
        line["bar"] = {
            name: f"{2 + 96 * share / top:.1f}%"
            for name, share in marks.items()
            if share is not None
        }
    return {"lines": lines, "whole": whole}


def _as_csv(member: Member, results: list[dict[str, Any]], against: str | None) -> HttpResponse:
    return HttpResponse(
        BYTE_ORDER_MARK + breakdown.as_csv(member, member.project, results, against),
        content_type="text/csv; charset=utf-8",
        headers={"Content-Disposition": 'attachment; filename="prevalence.csv"'},
    )
