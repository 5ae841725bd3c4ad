"""The button that pins a version."""

from django.contrib import messages
from django.http import HttpRequest, HttpResponse
from django.shortcuts import get_object_or_404, redirect
from django.views.decorators.http import require_POST

from annotation.models import Member, Role
from annotation.web.access import project_view
from classifier.production.pins import set_pinned
from classifier.raters import versions


@project_view(Role.ADMIN)
@require_POST
def pin(request: HttpRequest, member: Member, model_id: int) -> HttpResponse:
    version = get_object_or_404(versions.listed(member.project), pk=model_id)
    set_pinned(member, version, "unpin" not in request.POST)
    messages.success(request, f"{version.name} is {'' if version.pinned else 'not '}pinned.")
    return redirect("models:model", member.project.slug, version.pk)
