from django.contrib import messages
from django.http import HttpRequest, HttpResponse
from django.shortcuts import redirect, render

from annotation.models import Member, Role
from annotation.web.access import project_view
from annotation.web.forms import id_in
from annotation.web.pagination import page_of
from goldstandard.decisions.outcomes import MAX_NOTE
from goldstandard.feedback import own_feedback


@project_view(Role.ANNOTATOR)
def differences(request: HttpRequest, member: Member) -> HttpResponse:
    if request.method == "POST":
        note = request.POST.get("note", "")
        own_feedback.object_to(member, item_id=id_in(request.POST, "item"), note=note)
        messages.success(request, "Your objection has gone to the curators.")
        return redirect(request.get_full_path())
    page = page_of(request, own_feedback.differences(member).order_by("-id"))
    context = {
        "differences": own_feedback.describe(member, page.rows),
        "page": page,
        "max_note": MAX_NOTE,
    }
    return render(request, "gold/feedback.html", context)
