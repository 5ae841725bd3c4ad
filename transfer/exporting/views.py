from django import forms
from django.contrib import messages
from django.contrib.auth.decorators import login_required
from django.http import HttpRequest, HttpResponse, HttpResponseBase
from django.shortcuts import redirect, render
from django.views.decorators.http import require_GET, require_http_methods
from rest_framework.exceptions import ValidationError

from annotation.errors import InputError
from annotation.models import Member, Role
from annotation.projects.lifecycle import check_installation_admin
from annotation.web.access import project_view
from annotation.web.forms import errors_into, submitted
from classifier.predictions.sources import models_with_predictions
from transfer.archive.dump import SUFFIX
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


class ArchiveForm(forms.Form):
    file = forms.FileField(label="Archive", widget=forms.FileInput({"accept": SUFFIX}))
    slug = forms.SlugField(
        label="Short name",
        max_length=50,
        help_text="For the project's address: letters, digits, - and _",
    )


@require_http_methods(["GET", "POST"])
@login_required
def load_archive(request: HttpRequest) -> HttpResponse:
    check_installation_admin(request.user)
    form = ArchiveForm(submitted(request), request.FILES or None)
    if form.is_valid():
        with errors_into(form):
            project = api.unpack_upload(request.user, **form.cleaned_data)
            messages.success(
                request, "The project is loaded. Invite its people on the Team page to let them in."
            )
            return redirect("projects:overview", project.slug)
    return render(request, "exports/load_archive.html", {"form": form})
