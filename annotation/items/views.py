"""The item browser."""

from django.http import HttpRequest, HttpResponse
from django.shortcuts import get_object_or_404, redirect, render

from annotation.answers.exposure import names_shown
from annotation.items import browser
from annotation.items.filters import ItemFilters
from annotation.models import Member, Role
from annotation.web.access import project_view
from annotation.web.forms import number_in
from annotation.web.stretches import so_far

PAGE = 50
_NEIGHBOURS = 2
_HIDDEN = "hidden"


@project_view(Role.CURATOR)
def browse(request: HttpRequest, member: Member) -> HttpResponse:
    filters, after = ItemFilters(request.GET, member), number_in(request.GET, "after")
    found = browser.find_items(
        filters, after=after, limit=PAGE, count=bool(filters.given) and not after
    )
    items = browser.describe_items(
        member, found.ids, asked_about=filters.given.get("annotator", ())
    )
    browser.add_questions(member.project, items, only=filters.chosen_question)
    context = {"filters": filters, "found": found, "items": items, "after": after}
    # Each page counts only the hidden items of its own stretch, so the links remember any.
    hid_some = bool(found.left_out.items or (after and request.GET.get("none_yet") == _HIDDEN))
    search = so_far(request, items, is_continued=bool(after), mark=_HIDDEN if hid_some else "1")
    context |= {"search": search, "hid_some": hid_some}
    context["hidden"] = sum(item["hidden"] for item in items)
    return render(request, "items/list.html", context)


@project_view(Role.CURATOR)
def detail(request: HttpRequest, member: Member, item_id: int) -> HttpResponse:
    project = member.project
    item = get_object_or_404(project.items, pk=item_id)
    shown = browser.describe_with_history(member, item, insist=request.method == "POST")
    if request.method == "POST":
        return redirect(request.path)
    browser.add_questions(project, [shown], in_order=True)
    near = (item.position - _NEIGHBOURS, item.position + _NEIGHBOURS)
    around = project.items.filter(document=item.document_id or 0, position__range=near)
    context = {
        "item": shown,
        "sentences": around.order_by("position"),
        "public": item.public,
        "named": names_shown(project, item),
        "metadata": (item.metadata or {}).items(),
    }
    return render(request, "items/detail.html", context)
