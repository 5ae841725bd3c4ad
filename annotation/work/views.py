"""The annotator's pages: the screen, and the list of their own answers."""

from django import forms
from django.contrib.auth.decorators import login_required
from django.http import HttpRequest, HttpResponse, JsonResponse
from django.shortcuts import get_object_or_404, redirect, render
from django.urls import reverse
from django.views.decorators.cache import never_cache
from django.views.decorators.csrf import ensure_csrf_cookie

from annotation.codebook.keys import for_form
from annotation.models import Member, Role
from annotation.web.access import project_view
from annotation.web.stretches import newest_of
from annotation.work import own_work
from annotation.work.outboxes import api_root, outboxes_of, server_time

# Named up front, so that a slow link fetches them side by side and not import by import.
MODULES = [
    *(f"js/{name}.js" for name in ("api", "dialog", "dom", "double-press", "item-view")),
    *(f"js/{name}.js" for name in ("keyboard", "server-clock")),
    *(f"js/questions/{name}.js" for name in ("answer-text", "fields", "form", "row")),
    *(f"js/questions/{name}.js" for name in ("picker", "picker-lookup", "picker-paint")),
    *(f"js/work/{name}.js" for name in ("actions", "dialogs", "feedback", "hand", "outbox")),
    *(f"js/work/{name}.js" for name in ("sender", "status", "trail")),
]


class AnswersFilter(forms.Form):
    search = forms.CharField(label="Text", required=False, max_length=200, widget=forms.SearchInput)
    show = forms.ChoiceField(choices=own_work.SHOWN, required=False)


@never_cache
@ensure_csrf_cookie
@project_view(Role.ANNOTATOR)
def annotate(request: HttpRequest, member: Member, assignment: int | None = None) -> HttpResponse:
    project = member.project
    if member.seen_version < project.version:
        return redirect("codebook:changes", project.slug)
    revising, is_worker = None, getattr(request.user, "is_worker", False)
    if assignment is not None:
        if is_worker and member.status == Member.Status.PAUSED:
            return redirect("crowd:own_part")
        found = get_object_or_404(own_work.find_answers(member), id=assignment)
        (revising,) = own_work.describe_answers(member, [found.pk])
    screen = {
        "api": api_root(member),
        "member": member.pk,
        "outbox": member.storage_key("outbox"),
        "annotates": member.annotates,
        "version": project.version,
        "codebook": for_form(project.codebook),
        "revising": revising,
        # Where a worker goes once there is nothing to answer.
        "ownPart": reverse("crowd:own_part") if is_worker else None,
        "progress": own_work.describe_progress(member),
    }
    context = {"screen": screen, "modules": MODULES, "max_comment": own_work.MAX_COMMENT}
    return render(request, "work/annotate.html", context)


@project_view(Role.ANNOTATOR)
def my_answers(request: HttpRequest, member: Member) -> HttpResponse:
    form = AnswersFilter(request.GET)
    chosen = form.cleaned_data if form.is_valid() else {}
    page = newest_of(request, own_work.search_answers(member, **chosen), 50)
    context = {
        "form": form,
        "answers": [
            row | {"given": row[member.project.codebook.answer_field]}
            for row in own_work.describe_answers(member, [one.pk for one in page.rows])
        ],
        "page": page,
        "filtered": chosen.get("search") or chosen.get("show") in ("skipped", "flagged"),
    }
    return render(request, "work/my_answers.html", context)


@never_cache
@login_required
def outboxes(request: HttpRequest) -> HttpResponse:
    return JsonResponse({"now": server_time(), "outboxes": outboxes_of(request.user)})
