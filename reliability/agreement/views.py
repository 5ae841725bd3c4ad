"""The report for a file that someone uploads. Nothing of it is stored."""

from django.contrib.auth.decorators import login_required
from django.http import HttpRequest, HttpResponse
from django.shortcuts import render

from annotation.codebook import SCALES
from annotation.errors import InputError
from annotation.web.forms import submitted
from reliability.agreement.forms import FileForm, problem_context, worded
from reliability.dashboard import html
from reliability.project import stored
from reliability.report import Json


@login_required
def file_page(request: HttpRequest) -> HttpResponse:
    form = FileForm(submitted(request), request.FILES or None)
    context: Json = {"form": form}
    if form.is_valid():
        try:
            context |= _shown(form.report(), form.cleaned_data)
        except InputError as error:
            context |= problem_context(error)
    return render(request, "reliability/file.html", context)


def _shown(report: Json, given: Json) -> Json:
    if "questions" in report:
        scales = [(name, one["scale"]) for name, one in report["questions"].items()]
        shown = html.questions_context(report) | {"variables": scales, "scales": SCALES}
    else:
        shown = html.context(report, link=None, download=html.embedded)
        shown["paper_files"] = html.paper_files(report)
    return shown | {
        "notices": [worded(notice) for notice in report["notices"]],
        "variable": given["question"] or given["label"],
        "html_url": html.data_url(html.as_html(report), "html"),
        "json_url": html.data_url(stored.dumps(report), "json"),
    }
