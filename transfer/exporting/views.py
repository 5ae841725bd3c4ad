"""The Export page, and its downloads."""

from django.http import HttpRequest, HttpResponse, HttpResponseBase
from django.shortcuts import render
from django.views.decorators.http import require_GET
from rest_framework.exceptions import ValidationError

from annotation.errors import InputError
from annotation.models import Member, Role
from annotation.web.access import project_view
from classifier.predictions.sources import models_with_predictions
from transfer.exporting import api
from transfer.exporting.exports import KINDS, shortfall


@require_GET
@project_view(Role.CURATOR)
def choose(request: HttpRequest, member: Member) -> HttpResponse:
    project = member.project
    context = {
        "shortfall": {what: shortfall(project, what) for what in KINDS},
        "models": list(dict.fromkeys(model.name for model in models_with_predictions(project))),
        "questions": () if project.codebook.is_plain else project.codebook.questions,
        "rounds": project.rounds.order_by("number"),
        "releases": project.releases.exclude(frozen_at=None).order_by("-id"),
    }
    return render(request, "exports/choose.html", context)


@require_GET
@project_view(Role.CURATOR)
def download(request: HttpRequest, member: Member) -> HttpResponseBase:
    try:
        return api.download(request, member, request.GET.get("what", "answers"), bom=True)
    except ValidationError as error:
        raise InputError(f"This address has a wrong {', '.join(error.detail)}.") from error  # type: ignore[arg-type]
