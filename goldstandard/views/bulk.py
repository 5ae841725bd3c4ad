from typing import Any

from django import forms
from django.contrib import messages
from django.http import HttpRequest, HttpResponse
from django.shortcuts import get_object_or_404, redirect, render

from annotation.errors import InputError
from annotation.models import Item, Member, Role
from annotation.web.access import project_view
from annotation.web.paging import page_of
from goldstandard import bulk
from goldstandard.models import Batch

# A majority's confidence is its share of the votes, so two of three is 66%.
DEFAULT_PERCENT = {Batch.Method.DAWID_SKENE.value: 90, Batch.Method.MAJORITY.value: 60}
STEPS = (99, 95, 90, 80, 70, 60, 50)


class ThresholdForm(forms.Form):
    percent = forms.IntegerField(min_value=0, max_value=100)


@project_view(Role.CURATOR)
def batches(request: HttpRequest, member: Member) -> HttpResponse:
    project = member.project
    if request.method == "POST":
        made = bulk.propose(member, method=request.POST.get("method", ""))
        return redirect("gold:batch", project.slug, made.pk)
    page = page_of(request, project.batches.select_related("author").order_by("-id"))
    disputes = project.items.filter(state=Item.State.DISPUTED).count()
    context = {"tab": "bulk", "batches": page.rows, "page": page, "disputes": disputes}
    return render(request, "gold/batches.html", context)


@project_view(Role.CURATOR)
def batch(request: HttpRequest, member: Member, batch_id: int) -> HttpResponse:
    found = get_object_or_404(member.project.batches, pk=batch_id)
    sent = request.POST if request.method == "POST" else request.GET
    percent = DEFAULT_PERCENT[found.method]
    if found.threshold is not None:
        percent = round(found.threshold * 100)
    elif "percent" in sent:
        form = ThresholdForm(sent)
        if not form.is_valid():
            raise InputError("The confidence must be a whole number from 0 to 100.")
        percent = form.cleaned_data["percent"]
    if request.method == "POST":
        if "undo" in sent:
            bulk.undo(member, found)
        else:
            bulk.accept(member, found, threshold=percent / 100)
            if found.status == Batch.Status.ACCEPTED:
                messages.success(request, "The proposals are now gold.")
        return redirect(request.path)
    context = {"tab": "bulk", "batch": found, "working": found.status.endswith("ing")}
    if not context["working"]:
        context |= _preview(request, member, found, percent)
    return render(request, "gold/batch.html", context)


def _preview(request: HttpRequest, member: Member, found: Batch, percent: int) -> dict[str, Any]:
    page = page_of(request, bulk.with_items(bulk.above(found, percent / 100)))
    return {
        "percent": percent,
        "proposals": [
            one | {"percent": round(one["confidence"] * 100)}
            for one in bulk.describe(member, page.rows)
        ],
        "page": page,
        "above": sum(found.histogram[percent:]),
        "below": sum(found.histogram[:percent]),
        "steps": [(step, sum(found.histogram[step:])) for step in STEPS],
    }
