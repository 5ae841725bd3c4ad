from django.contrib import messages
from django.contrib.auth.decorators import login_required
from django.http import HttpRequest, HttpResponse
from django.shortcuts import redirect, render

from annotation.codebook import SCALES
from annotation.errors import InputError
from annotation.projects.lifecycle import check_installation_admin
from annotation.web.forms import submitted
from reliability.agreement.forms import problem_context, worded
from transfer.sheet_projects.forms import NO_TEXTS, SheetForm


@login_required
def from_sheet(request: HttpRequest) -> HttpResponse:
    check_installation_admin(request.user)
    form = SheetForm(submitted(request), request.FILES or None)
    context: dict[str, object] = {"form": form}
    if form.is_valid():
        try:
            found = form.sheet_codebook()
            if form.cleaned_data["create"]:
                project, upload = form.create_project(found, request.user)  # type: ignore[arg-type]
                if upload:
                    return redirect("loads:detail", project.slug, upload.pk)
                messages.info(request, NO_TEXTS)
                return redirect("loads:upload", project.slug)
            context |= {
                "questions": list(zip(found.describe(), found.codebook.questions, strict=True)),
                "is_plain": found.codebook.is_plain,
                "scales": SCALES,
                "notices": [*map(worded, found.notices), *[NO_TEXTS] * (not found.has_texts)],
                "name": form.cleaned_data["name"] or form.default_name(),
            }
        except InputError as error:
            context |= problem_context(error)
    return render(request, "loads/from_sheet.html", context)
