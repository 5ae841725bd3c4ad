"""The page of each label's share of the corpus."""

from typing import Any

from django.http import HttpRequest, HttpResponse
from django.shortcuts import render

from annotation.formats.formulas import BYTE_ORDER_MARK, csv_text
from annotation.items.filters import ItemFilters
from annotation.models import Member, Role
from annotation.web.access import project_view
from annotation.web.forms import number_in
from annotation.web.pagination import page_of
from classifier.prevalence import breakdown
from classifier.prevalence.census import METADATA
from classifier.raters import versions
from classifier.raters.versions import LAG

GROUPS_A_PAGE = 100


@project_view(Role.CURATOR)
def prevalence(request: HttpRequest, member: Member) -> HttpResponse:
    project, by = member.project, request.GET.get("by", "")
    task, updating = breakdown.latest(
        project, by=by, model_id=number_in(request.GET, "model"), lag=LAG
    )
    result = task.result if task else None
    if result and "csv" in request.GET:
        return _as_csv(breakdown.described(member, result, result["groups"]))
    of_metadata = [METADATA + key for key in ItemFilters(request.GET, member).metadata_keys()]
    offered = [*(result or {}).get("groupings", ()), *of_metadata, by]
    groupings = {name: name.removeprefix(METADATA) for name in offered if name}
    outside = versions.listed(project).filter(number=None, prediction_count__gte=project.item_count)
    context = {
        "task": task,
        "result": result,
        "updating": updating,
        "by": by,
        "groupings": groupings,
        "outside": outside,
    }
    if result:
        context |= _table(request, member, result, by)
    return render(request, "models/prevalence.html", context)


def _table(request: HttpRequest, member: Member, result: dict[str, Any], by: str) -> dict[str, Any]:
    """A row for each label of the whole corpus, or for each group and one label."""
    page = page_of(request, result["groups"], GROUPS_A_PAGE)
    groups = breakdown.described(member, result, page.rows)
    names, label = result["labels"], request.GET.get("label")
    place = names.index(label) if label in names else 0
    lines = [group["labels"][place] | group for group in groups] if by else groups[0]["labels"]
    # The bars share one scale, from nothing to the highest mark.
    top = max([0.01, *(max(one["share"]["high"] or 0, one["raw_share"] or 0) for one in lines)])
    for line in lines:
        marks = line["share"] | {"raw": line["raw_share"], "reason": None}
        line["bar"] = {
            name: f"{2 + 96 * share / top:.1f}%"
            for name, share in marks.items()
            if share is not None
        }
    return {
        "lines": lines,
        "whole": None if by else groups[0],
        "label": names[place],
        "reasons": dict.fromkeys(filter(None, (group["reason"] for group in groups))),
        "page": page,
    }


def _as_csv(groups: list[dict[str, Any]]) -> HttpResponse:
    header = "group items checked label raw_count raw_share share low high reason"
    lines = (
        [
            *(group["name"], group["items"], group["checked"]),
            *(one["name"], one["raw_count"], one["raw_share"], *one["share"].values()),
        ]
        for group in groups
        for one in group["labels"]
    )
    return HttpResponse(
        BYTE_ORDER_MARK + csv_text([header.split(), *lines]),
        content_type="text/csv; charset=utf-8",
        headers={"Content-Disposition": 'attachment; filename="prevalence.csv"'},
    )
