from django import forms
from django.contrib import messages
from django.http import HttpRequest, HttpResponse
from django.shortcuts import redirect, render

from annotation.errors import ConflictError
from annotation.models import Member, Role
from annotation.web.access import project_view
from annotation.web.forms import checked, id_in
from annotation.web.pagination import page_of
from goldstandard.decisions.focus import Focus
from goldstandard.flags import flags


class ClearForm(forms.Form):
    given_at = forms.DateTimeField(required=False)


@project_view(Role.CURATOR)
def flag_list(request: HttpRequest, member: Member) -> HttpResponse:
    if request.method == "POST":
        _clear(request, member)
        return redirect(request.get_full_path())
    project, decided = member.project, "decided" in request.GET
    page = page_of(request, flags.with_details(flags.find_flags(project, waiting=not decided)))
    context = {
        "tab": "flags",
        "page": page,
        "flags": flags.describe_flags(Focus.of(member), page.rows),
        "decided": decided,
        "decided_count": flags.find_flags(project, waiting=False).count(),
    }
    return render(request, "gold/flags.html", context)


def _clear(request: HttpRequest, member: Member) -> None:
    flag_id, sent = id_in(request.POST, "flag"), checked(ClearForm(request.POST))
    try:
        was_up = flags.clear_flag(member, flag_id=flag_id, **sent)
    except ConflictError as error:
        messages.warning(request, str(error))
    else:
        messages.success(request, "Cleared the flag." if was_up else "That flag was down already.")
