"""The pages that put a question to a worker and wait for its answer."""

from itertools import groupby
from operator import itemgetter
from typing import Any

from django.http import HttpRequest, HttpResponse
from django.shortcuts import redirect, render

from annotation.models import Member, Role
from annotation.web.access import project_view
from annotation.web.forms import errors_into, number_in, submitted
from classifier.models import Task
from classifier.tasks import requests, tasks
from classifier.tasks.forms import PaperForm, TextsForm


@project_view(Role.CURATOR)
def texts(request: HttpRequest, member: Member) -> HttpResponse:
    asked = tasks.of_kind(member.project, Task.Kind.TEXTS)
    task, initial = asked.filter(pk=number_in(request.GET, "task")).first(), {}
    if task:
        requests.reveal_texts(member, task)
        given = task.request["texts"]
        initial = {"texts": "\n".join(one["text"] for one in given), "target": given[0]["target"]}
    form = TextsForm(submitted(request), initial=initial)
    if form.is_valid():
        with errors_into(form):
            return redirect(
                f"{request.path}?task={requests.ask_about_texts(member, form.lines()).pk}"
            )
    return render(request, "models/texts.html", {"form": form, "task": task})


@project_view(Role.CURATOR)
def paper(request: HttpRequest, member: Member) -> HttpResponse:
    form = PaperForm(submitted(request), request.FILES or None)
    if form.is_valid():
        with errors_into(form):
            asked = requests.ask_for_paper_tables(member, **form.cleaned_data)
            return redirect(f"{request.path}?task={asked.pk}")
    runs = tasks.of_kind(member.project, Task.Kind.PAPER)
    task = runs.filter(pk=number_in(request.GET, "task")).first() or runs.first()
    tables = _layout(task.result) if task and task.result else {}
    job = member.project.jobs.filter(kind=Task.Kind.PAPER).first()
    context = {"form": form, "task": task, "job": job, **tables}
    return render(request, "models/paper.html", context)


def _layout(result: dict[str, Any]) -> dict[str, Any]:
    by_k = [(k, list(cells)) for k, cells in groupby(result["table2"], itemgetter("k"))]
    return {
        "table2": by_k,
        "columns": by_k[0][1],
        "best": max(cell["f"] for cell in result["table2"] if cell["selection"] == "threshold"),
        "table4": [
            (name, [rater["counts"][name] for rater in result["table4"]])
            for name in result["labels"]
        ],
    }
