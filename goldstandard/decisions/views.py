from django.contrib import messages
from django.http import HttpRequest, HttpResponse
from django.shortcuts import redirect, render

from annotation.models import Member, Role
from annotation.web.access import project_view
from annotation.web.forms import id_in
from annotation.web.pagination import page_of
from goldstandard.decisions import descriptions, outcomes
from goldstandard.models import Decision


@project_view(Role.CURATOR)
def log(request: HttpRequest, member: Member) -> HttpResponse:
    project = member.project
    if request.method == "POST":
        _undo(request, member, id_in(request.POST, "undo"))
        return redirect(request.get_full_path())
    reason = request.GET.get("reason", "")
    found = outcomes.log(project).filter(batch=None)
    if reason in Decision.Reason.values:
        found = found.filter(reason=reason)
    page = page_of(request, found.order_by("-id"))
    context = {
        "tab": "log",
        "decisions": descriptions.describe_log(member, page.rows),
        "undoable": outcomes.undoable(page.rows),
        "page": page,
        "reason": reason,
        "reasons": Decision.Reason.choices,
    }
    return render(request, "gold/log.html", context)


def _undo(request: HttpRequest, member: Member, decision_id: int) -> None:
    """Undo a decision, and say how its item stands now."""
    done_before = member.project.decisions.filter(pk=decision_id).exclude(undone_at=None).exists()
    item = outcomes.undo(member, decision_id=decision_id).item
    item.refresh_from_db()
    now = f"has gold ({item.state})" if item.gold_id else f"is {item.state}"
    if decision := outcomes.in_force([item]).get(item.pk):
        what = "has the gold set" if item.gold_id else "is excluded"
        now = f"{what} by {decision.author or 'a curator'}"
    if done_before:
        messages.warning(request, f"That had been undone already. Item {item.key} {now}.")
    else:
        messages.success(request, f"Undone. Item {item.key} {now}.")
