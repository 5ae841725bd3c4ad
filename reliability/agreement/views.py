"""The report for a file that someone uploads. Nothing of it is stored."""

from django.contrib.auth.decorators import login_required
from django.http import HttpRequest, HttpResponseBase
from django.shortcuts import render

from annotation.codebook import SCALES
from annotation.errors import InputError
from annotation.web.forms import submitted
from reliability.agreement.forms import FileForm, problem_context, worded
from reliability.dashboard import downloads, html
from reliability.report import Json
from reliability.report.packed import read_tables


@login_required
def file_page(request: HttpRequest) -> HttpResponseBase:
    form = FileForm(submitted(request), request.FILES or None)
    context: Json = {"form": form}
    if form.is_valid():
        try:
            packed = form.report()
            if wanted := request.POST.get("download"):
                name, _, suffix = wanted.partition(".")
                return downloads.download(packed, name=name, suffix=suffix, prefix="agreement")
            context |= _shown(read_tables(packed), form.cleaned_data)
        except InputError as error:
            context |= problem_context(error)
    return render(request, "reliability/file.html", context)


def _shown(report: Json, given: Json) -> Json:
    scales = [(name, one["scale"]) for name, one in report.get("questions", {}).items()]
    return html.context(report, link=None, download=html.embedded_if_whole) | {
        "variables": scales,
        "scales": SCALES,
        "notices": [worded(notice) for notice in report["notices"]],
        "variable": given["question"] or given["label"],
    }
