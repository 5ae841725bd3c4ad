"""The thorough model's page."""

from django.contrib import messages
from django.http import HttpRequest, HttpResponse
from django.shortcuts import redirect
from django.views.decorators.http import require_POST

from annotation.models import Member, Role
from annotation.web.access import project_view
from annotation.words import duration
from classifier.learn import thorough
from classifier.models import ModelOptions
from classifier.raters.questions import or_all
from classifier.raters.web import address_of, page_question, render_page
from classifier.thorough import status, tunings


@project_view(Role.CURATOR)
def overview(request: HttpRequest, member: Member) -> HttpResponse:
    project = member.project
    question = page_question(request, project)
    tunings.resume_stalled(project)
    each = ModelOptions.of_each(project, [question] if question else None)
    rows = [status.describe(project, options) for options in each]
    for row, options in zip(rows, each, strict=True):
        row["options"] = options
        row["left"] = row["seconds_left"] and duration(row["seconds_left"])
    context = {
        "rows": rows,
        "is_installed": thorough.is_installed(),
        "is_busy": any(row["step"] for row in rows),
    }
    return render_page(request, project, question, "thorough", context)


@project_view(Role.CURATOR)
@require_POST
def train(request: HttpRequest, member: Member) -> HttpResponse:
    question = page_question(request, member.project)
    tunings.request(member, or_all(member.project.codebook, question))
    return redirect(address_of("thorough", member.project, question))


@project_view(Role.CURATOR)
@require_POST
def cancel(request: HttpRequest, member: Member) -> HttpResponse:
    question = page_question(request, member.project)
    if not tunings.cancel(member, or_all(member.project.codebook, question)):
        messages.info(request, "No training was under way any more.")
    return redirect(address_of("thorough", member.project, question))
