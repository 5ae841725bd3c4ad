from django.http import HttpRequest, HttpResponse
from django.shortcuts import render

from annotation.guide.guide import describe_guide
from annotation.models import Member, Role
from annotation.web.access import project_view


@project_view(Role.ANNOTATOR)
def guide(request: HttpRequest, member: Member) -> HttpResponse:
    found = describe_guide(member)
    finished = found["counts"] and member.project.item_count - found["counts"]["open"]
    return render(request, "guide/guide.html", found | {"finished": finished})
