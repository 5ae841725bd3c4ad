from typing import Any

from django.http import Http404, HttpRequest, HttpResponse
from django.shortcuts import get_object_or_404, redirect, render
from django.urls import reverse

from annotation.answers import exposure
from annotation.codebook.keys import for_form
from annotation.items.filters import ItemFilters
from annotation.models import Member, Role
from annotation.web.access import project_view
from goldstandard.decisions import outcomes
from goldstandard.decisions.focus import Focus, reveal_unasked
from goldstandard.models import Decision
from goldstandard.queues import claims, suspects
from goldstandard.templatetags.gold import TITLES


@project_view(Role.CURATOR)
def queue(request: HttpRequest, member: Member) -> HttpResponse:
    kind = request.GET.get("queue") or claims.Kind.DISPUTES.value
    ground = request.GET.get("ground", "")
    if kind not in claims.Kind.values or ground not in ("", *dict(claims.GROUNDS)):
        raise Http404
    if request.method == "POST":
        suspects.dismiss_suspects(Focus.of(member, request.GET.get("question")), reason=ground)
        return redirect(f"{request.path}?queue={kind}")
    filters = ItemFilters(request.GET, member)
    keep = {"queue": kind} | ({"ground": ground} if ground else {})
    context = {
        "tab": kind,
        "filters": filters,
        "filtered_by": _in_words(filters),
        "keep": keep,
        "grounds": claims.GROUNDS if kind == claims.Kind.CONSISTENCY else (),
        "ground": ground,
        "dismissible": ground in suspects.DISMISSIBLE,
    }
    question = filters.chosen_question if "question" in filters.given else None
    return _desk(request, member, context, question=question and question.name, **keep)


@project_view(Role.CURATOR)
def item(request: HttpRequest, member: Member, item_id: int) -> HttpResponse:
    found = get_object_or_404(member.project.items, pk=item_id)
    if request.method == "POST":
        exposure.reveal(member, [item_id])
        return redirect(request.path)
    if not reveal_unasked(member, [item_id]):
        return render(request, "gold/hidden.html", {"item": found})
    return _desk(request, member, {"item": found}, item=item_id)


def _in_words(filters: ItemFilters) -> str:
    """Return the filters that are set, for the closed panel. The dashboard links here with some."""
    given = filters.given
    words = [given.get("question"), given.get("label"), " / ".join(given.get("pair", ()))]
    words += [f"type {given['type']}" if "type" in given else ""]
    words += [f"{given['basis']} answers" if "basis" in given else ""]
    said = ("question", "label", "pair", "type", "basis", "level")
    words += [str(filters[name].label) for name in given if name not in said]
    return ", ".join(filter(None, words))


def _desk(
    request: HttpRequest, member: Member, context: dict[str, Any], **source: object
) -> HttpResponse:
    project = member.project
    setup = source | {
        "api": reverse("api:gold:queue", args=[project.slug]).removesuffix("queue/"),
        "pages": reverse("gold:queue", args=[project.slug]),
        "member": member.pk,
        "outbox": member.storage_key("decisions"),
        "codebook": for_form(project.codebook),
        "version": project.version,
        "titles": TITLES,
    }
    context |= {"setup": setup, "reasons": Decision.Reason.choices, "max_note": outcomes.MAX_NOTE}
    return render(request, "gold/desk.html", context)
