from typing import Any

from django import forms
from django.contrib import messages
from django.http import HttpRequest, HttpResponse
from django.shortcuts import get_object_or_404, redirect, render

from annotation.errors import InputError
from annotation.models import Member, Role
from annotation.web.access import project_view
from annotation.web.pagination import page_of
from annotation.words import counted
from goldstandard.bulk import steps
from goldstandard.models import Batch
from goldstandard.queues.claims import count_disputes_by_question

# A majority's confidence is its share of the votes, so two of three is 66%.
DEFAULT_PERCENT = {Batch.Method.DAWID_SKENE.value: 90, Batch.Method.MAJORITY.value: 60}
STEPS = (99, 95, 90, 80, 70, 60, 50)


class ThresholdForm(forms.Form):
    percent = forms.IntegerField(min_value=0, max_value=100)


@project_view(Role.CURATOR)
def batches(request: HttpRequest, member: Member) -> HttpResponse:
    project = member.project
    if request.method == "POST":
        sent = request.POST
        made = steps.propose(member, method=sent.get("method", ""), question=sent.get("question"))
        return redirect("gold:batch", project.slug, made.pk)
    page = page_of(request, project.batches.select_related("author").order_by("-id"))
    by_question = count_disputes_by_question(project)
    context = {
        "tab": "bulk",
        "batches": page.rows,
        "page": page,
        "disputes": sum(by_question.values()),
        "by_question": [(question, count) for question, count in by_question.items() if count],
    }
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
        try:
            _act(request, member, found, percent)
        except InputError as error:
            messages.error(request, str(error))
        return redirect(f"{request.path}?percent={percent}")
    context = {"tab": "bulk", "batch": found, "working": found.status.endswith("ing")}
    if not context["working"]:
        context |= _preview(request, member, found, percent)
    return render(request, "gold/batch.html", context)


def _act(request: HttpRequest, member: Member, found: Batch, percent: int) -> None:
    sent = request.POST
    if "undo" in sent:
        steps.undo(member, found)
    elif "show" in sent:
        return
    elif found.threshold is None and sent.get("shown", str(percent)) != str(percent):
        # The button counted the proposals at another threshold than the one typed.
        messages.warning(
            request, f"Nothing is accepted yet. Here are the proposals at {percent}% or more."
        )
    else:
        steps.accept(member, found, threshold=percent / 100)
        if found.status == Batch.Status.ACCEPTED:
            messages.success(request, f"{counted(found.accepted, 'proposal')} became gold.")


def _preview(request: HttpRequest, member: Member, found: Batch, percent: int) -> dict[str, Any]:
    proposed = found.status == Batch.Status.PROPOSED
    counts = steps.count_acceptable(found) if proposed else found.histogram
    page = page_of(request, steps.with_items(steps.list_proposals(found, percent / 100)))
    return {
        "percent": percent,
        "proposals": [
            one | {"percent": round(one["confidence"] * 100)}
            for one in steps.describe_proposals(steps.focus_on_batch(member, found), page.rows)
        ],
        "page": page,
        "above": sum(counts[percent:]),
        "below": sum(counts[:percent]),
        "changed": sum(found.histogram) - sum(counts),
        "steps": [(step, sum(counts[step:])) for step in STEPS],
        "can_undo": steps.can_be_undone(found),
    }
