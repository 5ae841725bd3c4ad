"""The admin's pages about crowds."""

from collections.abc import Callable
from statistics import median
from typing import Any

from django.contrib import messages
from django.forms import Form
from django.http import HttpRequest, HttpResponse
from django.shortcuts import get_object_or_404, redirect, render
from django.views.decorators.cache import never_cache

from annotation.crowd import crowds, pay_lists, roster
from annotation.crowd.forms import CrowdForm, PayForm, WorkersForm
from annotation.crowd.places import State, free_abandoned
from annotation.jobs.due import behind
from annotation.models import Crowd, Member, Role
from annotation.onboarding.training_round import training_items
from annotation.web.access import project_view
from annotation.web.forms import errors_into, submitted
from annotation.web.pagination import page_of
from annotation.words import counted

_DONE = {
    roster.Action.BLOCK.value: "Blocked {}. Their items and places are free. Their answers stay.",
    roster.Action.RELEASE.value: "Freed the items and places of {}.",
    roster.Action.LET_IN.value: "Let {} back in.",
    roster.Action.SET_ASIDE.value: "Set aside the answers of {}. Their items are open again.",
    roster.Action.PUT_BACK.value: "The answers of {} count again.",
}


def _share_right(row: dict[str, Any]) -> float:
    right, answered = row["checks"]["right"], row["checks"]["answered"]
    return right / answered if answered else 2


# Each order has first those whom an admin should look at.
_ORDERS: dict[str, Callable[[dict[str, Any]], Any]] = {
    "speed": lambda row: (row["median_seconds"] is None, row["median_seconds"]),
    "checks": _share_right,
    "state": lambda row: State.values.index(row["state"]),
}


@project_view(Role.ADMIN)
def crowd_list(request: HttpRequest, member: Member) -> HttpResponse:
    project, form = member.project, CrowdForm(submitted(request))
    if form.is_valid():
        with errors_into(form):
            made = crowds.create_crowd(member, **form.cleaned_data)
            return redirect("crowd:detail", project.slug, made.pk)
    free_abandoned(project)
    listed = [crowds.describe_crowd(request, one) for one in project.crowds.order_by("-id")]
    return render(request, "crowd/list.html", {"form": form, "crowds": listed})


@never_cache
@project_view(Role.ADMIN)
def detail(request: HttpRequest, member: Member, crowd_id: int) -> HttpResponse:
    project, crowd = member.project, get_object_or_404(member.project.crowds, pk=crowd_id)
    workers_form = WorkersForm(request.POST if "action" in request.POST else None)
    pay_form = PayForm(request.POST if "kind" in request.POST else None)
    if "link" in request.POST:
        return _done(request, _change_link(member, crowd, request.POST["link"]))
    for form, apply in ((workers_form, _act), (pay_form, _make_list)):
        if form.is_valid():
            with errors_into(form):
                return _done(request, apply(member, crowd, form))
        for errors in form.errors.values():
            messages.error(request, str(errors[0]))
    free_abandoned(project)
    rows = roster.describe_workers(crowd, list(roster.workers_of(crowd)))
    order = request.GET.get("order", "")
    rows.sort(key=_ORDERS.get(order, lambda row: row["id"]))
    speeds = [row["median_seconds"] for row in rows if row["median_seconds"] is not None]
    shown = crowds.describe_crowd(request, crowd)
    context = {
        "crowd": crowd,
        "shown": shown,
        "states": [
            (State(state).label, count) for state, count in shown["states"].items() if count
        ],
        "page": page_of(request, [row | {"label": State(row["state"]).label} for row in rows], 100),
        "order": order,
        "usual_seconds": median(speeds) if speeds else None,
        "ticked": request.POST.getlist("workers"),
        "pay_form": PayForm(initial=request.POST.dict()),
        "lists": map(pay_lists.describe_pay_list, pay_lists.pay_lists_of(crowd).order_by("-id")),
        "job": behind(project, "set_aside"),
        "training_items": training_items(project).count(),
    }
    return render(request, "crowd/detail.html", context)


@never_cache
@project_view(Role.ADMIN)
def terms(request: HttpRequest, member: Member, crowd_id: int) -> HttpResponse:
    crowd = get_object_or_404(member.project.crowds, pk=crowd_id)
    form = CrowdForm(submitted(request), initial=crowds.describe_crowd(request, crowd))
    if form.is_valid():
        with errors_into(form):
            crowds.change_crowd(member, crowd, **form.cleaned_data)
            messages.success(request, "Saved.")
            return redirect("crowd:detail", member.project.slug, crowd.pk)
    return render(request, "crowd/terms.html", {"form": form, "crowd": crowd})


def _change_link(admin: Member, crowd: Crowd, change: str) -> str:
    if change == "replace":
        crowds.replace_address(admin, crowd)
        return "This is the new address. An earlier one no longer works."
    crowds.change_crowd(admin, crowd, is_open=change == "open")
    if crowd.is_open:
        return "The link is open."
    return "The link is closed. Those who are at work can finish."


def _act(admin: Member, crowd: Crowd, form: Form) -> str:
    changed = roster.act_on(admin, crowd, **form.cleaned_data)
    if not changed:
        return "That applies to none of them, so nothing was changed."
    return _DONE[form.cleaned_data["action"]].format(counted(changed, "worker"))


def _make_list(admin: Member, crowd: Crowd, form: Form) -> str:
    made = pay_lists.make_pay_list(admin, crowd, **form.cleaned_data)
    workers = counted(made.lines.count(), "worker")
    return f"Made {made.kind} list {made.pk}, of {workers}. Download it under “Pay”."


def _done(request: HttpRequest, message: str) -> HttpResponse:
    messages.success(request, message)
    return redirect(request.get_full_path())
