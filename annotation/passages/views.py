"""Reading the passages of a label."""

from typing import Any

from django.http import HttpRequest, HttpResponse, HttpResponseBase, QueryDict
from django.shortcuts import render
from django.views.decorators.cache import never_cache
from django.views.decorators.http import require_GET

from annotation.codebook import fold
from annotation.codebook.groups import label_groups
from annotation.items.filters import ItemFilters
from annotation.models import Member, Role
from annotation.passages import download
from annotation.passages.filters import PassageFilters
from annotation.passages.quotations import Place, Quotations
from annotation.web.access import project_view
from annotation.web.forms import number_in
from annotation.web.pagination import page_of
from annotation.web.stretches import so_far

PAGE = 50
_DOCUMENTS_OFFERED = 300


@never_cache
@require_GET
@project_view(Role.CURATOR)
def by_label(request: HttpRequest, member: Member) -> HttpResponse:
    filters = PassageFilters(request.GET, member)
    documents = member.project.documents.order_by("name").values_list("name", flat=True)
    context: dict[str, Any] = {
        "filters": filters,
        "documents": documents[:_DOCUMENTS_OFFERED],
        "metadata_keys": ItemFilters(QueryDict(), member).metadata_keys,
    }
    if not filters.is_valid():
        status = 400 if member.project.codebook.with_passages else 200
        return render(request, "passages/list.html", context, status=status)
    found = Quotations(filters)
    if found.is_estimate:
        start = Place(*(number_in(request.GET, name) for name in Place._fields))
        passages, context["rest"] = found.find(start, PAGE)
        is_first, context["none_yet"] = so_far(request, passages, is_continued=any(start))
        context["is_later"] = not is_first
    else:
        context["page"] = page_of(request, found, PAGE)
        passages = context["page"].rows
    # An estimate may fall short.
    most = len(found) * (2 if found.is_estimate else 1)
    context |= {
        "question": found.question,
        "labels": _label_menu(found),
        "count": len(found),
        "hidden": found.count_hidden(),
        "is_estimate": found.is_estimate,
        "passages": found.describe(passages),
        "warns": member.annotates and most > download.MAX_ITEMS_RECORDED,
    }
    return render(request, "passages/list.html", context)


@require_GET
@project_view(Role.CURATOR)
def as_csv(request: HttpRequest, member: Member) -> HttpResponseBase:
    return download.download(Quotations(PassageFilters(request.GET, member)))


def _label_menu(found: Quotations) -> list[dict[str, Any]]:
    """Return each group and label with its count, less retired labels that nobody used."""
    question, chosen = found.question, fold(found.filters.cleaned_data["label"])
    menu, counts = [], found.count_by_label()
    for name, ids in label_groups(question).items():
        label = question.label(min(ids))
        is_label = label.name == name and len(ids) == 1
        if counts[name] or found.is_estimate or not (is_label and label.node.retired):
            menu.append(
                {
                    "name": name,
                    "count": counts[name],
                    "is_group": not is_label,
                    "is_nested": is_label and bool(label.groups),
                    "is_current": fold(name) == chosen,
                    "definition": label.node.definition if is_label else "",
                }
            )
    return menu
