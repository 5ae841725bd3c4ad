"""The pages that hand a task to a worker and wait for its result."""

from itertools import groupby
from operator import itemgetter
from typing import Any

from django.http import HttpRequest, HttpResponse
from django.shortcuts import redirect

from annotation.models import Member, Project, Role
from annotation.web.access import project_view
from annotation.web.forms import errors_into, number_in, submitted
from classifier.models import Task
from classifier.raters.web import address_of, page_question, render_page
from classifier.tasks import requests, tasks
from classifier.tasks.forms import PaperForm, TextsForm


@project_view(Role.CURATOR)
def texts(request: HttpRequest, member: Member) -> HttpResponse:
    project, question = member.project, page_question(request, member.project)
    asked = tasks.of_kind(project, Task.Kind.TEXTS)
    task, initial = asked.filter(pk=number_in(request.GET, "task")).first(), {}
    if task:
        given = task.request["texts"]
        requests.reveal_texts(member, given)
        initial = {"texts": "\n".join(one["text"] for one in given), "target": given[0]["target"]}
    form = TextsForm(submitted(request), initial=initial)
    if form.is_valid():
        with errors_into(form):
            task = requests.submit_texts(member, question, form.lines())
            return redirect(address_of("texts", project, question, task=task.pk))
    context: dict[str, Any] = {"form": form, "task": task}
    if task and task.result:
        context["rows"] = [
            (one["text"], _by_question(project, one)) for one in task.result["predictions"]
        ]
    return render_page(request, project, question, "texts", context)


def _by_question(project: Project, predicted: dict[str, Any]) -> list[tuple[str, dict[str, Any]]]:
    """Return a text's predictions in the codebook's order, which PostgreSQL does not keep."""
    if "questions" not in predicted:
        return [("", predicted)]
    made = predicted["questions"]
    return [(one.name, made[one.name]) for one in project.codebook.questions if one.name in made]


@project_view(Role.CURATOR)
def paper(request: HttpRequest, member: Member) -> HttpResponse:
    project = member.project
    # The tables are of one question, so with none named they are of the first.
    question = page_question(request, project) or next(iter(project.codebook.with_labels), None)
    if question is None:
        return render_page(request, project, None, "paper", {})
    form = PaperForm(submitted(request), request.FILES or None)
    if form.is_valid():
        with errors_into(form):
            asked = requests.submit_paper_tables(member, question, **form.cleaned_data)
            return redirect(address_of("paper", project, question, task=asked.pk))
    runs = tasks.of_kind(project, Task.Kind.PAPER).filter(question=question.id)
    task = runs.filter(pk=number_in(request.GET, "task")).first() or runs.first()
    tables = _layout(task.result) if task and task.result else {}
    job = project.jobs.filter(kind=Task.Kind.PAPER).first()
    context = {"form": form, "task": task, "job": job, "needs_question": True, **tables}
    return render_page(request, project, question, "paper", context)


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
