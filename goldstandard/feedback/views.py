from django.contrib import messages
from django.http import HttpRequest, HttpResponse
from django.shortcuts import redirect, render

from annotation.models import Member, Role
from annotation.web.access import project_view
from annotation.web.forms import id_in
from annotation.web.stretches import newest_of
from goldstandard.decisions.focus import Focus, Payload
from goldstandard.decisions.outcomes import MAX_NOTE
from goldstandard.feedback import own_feedback


@project_view(Role.ANNOTATOR)
def differences(request: HttpRequest, member: Member) -> HttpResponse:
    if request.method == "POST":
        note = request.POST.get("note", "")
        question = Focus.of(member, request.POST.get("question")).question
        item_id = id_in(request.POST, "item")
        own_feedback.object_to(member, item_id=item_id, note=note, question=question)
        messages.success(request, "Your objection has gone to the curators.")
        return redirect(request.get_full_path())
    focus = Focus.of(member, request.GET.get("question"))
    page = newest_of(request, own_feedback.search_differences(member, focus.question))
    described = own_feedback.describe_differences(focus, page.rows)
    context = {
        "differences": [(one["item"], _split(focus, one)) for one in described],
        "focus": focus,
        "page": page,
        "max_note": MAX_NOTE,
    }
    return render(request, "gold/feedback.html", context)


def _split(focus: Focus, difference: Payload) -> list[Payload]:
    """Return a part for each question that differs, with its answer, gold and reason."""
    if focus.question:
        return [difference | {"question": focus.part}]
    return [
        why
        | {side: difference[side].get(name) for side in ("answer", "gold")}
        | {"question": focus.project.codebook.question(name)}
        for name, why in difference["questions"].items()
    ]
