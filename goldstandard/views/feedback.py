from django.contrib import messages
from django.http import HttpRequest, HttpResponse
from django.shortcuts import redirect, render

from annotation.models import Member, Role
from annotation.web.access import project_view
from annotation.web.paging import NewestFirst
from goldstandard import feedback
from goldstandard.decisions import MAX_NOTE
from goldstandard.views.paging import id_in, page_of


@project_view(Role.ANNOTATOR)
def differences(request: HttpRequest, member: Member) -> HttpResponse:
    if request.method == "POST":
        note = request.POST.get("note", "")
        feedback.object_to(member, item_id=id_in(request.POST, "item"), note=note)
        messages.success(request, "Your objection has gone to the curators.")
        return redirect(request.get_full_path())
    rows, pages = page_of(request, feedback.differences(member), NewestFirst())
    context = {"differences": feedback.describe(member, rows), "pages": pages, "max_note": MAX_NOTE}
    return render(request, "gold/feedback.html", context)
