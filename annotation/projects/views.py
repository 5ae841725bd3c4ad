from django.contrib.auth.decorators import login_required
from django.http import HttpRequest, HttpResponse
from django.shortcuts import render

from annotation.models import Member, Role
from annotation.web.access import memberships, project_view


@login_required
def project_list(request: HttpRequest) -> HttpResponse:
    return render(request, "projects/list.html", {"memberships": memberships(request.user)})


@project_view(Role.ANNOTATOR)
def overview(request: HttpRequest, member: Member) -> HttpResponse:
    return render(request, "projects/overview.html")
