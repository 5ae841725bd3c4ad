"""The page that makes a project from an archive."""

from django import forms
from django.contrib import messages
from django.contrib.auth.decorators import login_required
from django.http import HttpRequest, HttpResponse
from django.shortcuts import redirect, render
from django.views.decorators.http import require_http_methods

from annotation.projects.lifecycle import check_installation_admin
from annotation.web.forms import errors_into, submitted
from transfer.archive import api
from transfer.archive.dump import SUFFIX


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
