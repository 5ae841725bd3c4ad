from django.contrib import messages
from django.http import HttpRequest, HttpResponse
from django.shortcuts import redirect, render

from annotation.models import Item, Member, Role
from annotation.web.access import project_view
from annotation.web.forms import id_in
from annotation.web.pagination import page_of
from goldstandard.decisions import outcomes
from goldstandard.decisions.descriptions import describe_log
from goldstandard.decisions.focus import Focus
from goldstandard.decisions.log import find_undoable, list_decisions, read_records
from goldstandard.models import Decision


@project_view(Role.CURATOR)
def log(request: HttpRequest, member: Member) -> HttpResponse:
    project = member.project
    if request.method == "POST":
        _undo(request, member, id_in(request.POST, "undo"))
        return redirect(request.get_full_path())
    reason = request.GET.get("reason", "")
    focus = Focus.of(member, request.GET.get("question"))
    found = list_decisions(project, focus.part).filter(batch=None)
    if reason in Decision.Reason.values:
        found = found.filter(reason=reason)
    page = page_of(request, found.order_by("-id"))
    context = {
        "tab": "log",
        "decisions": describe_log(focus, page.rows),
        "undoable": find_undoable(project, page.rows),
        "focus": focus,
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
    now = _describe_state(Focus.of(member), item)
    if done_before:
        messages.warning(request, f"That had been undone already. Item {item.key} {now}.")
    else:
        messages.success(request, f"Undone. Item {item.key} {now}.")


def _describe_state(focus: Focus, item: Item) -> str:
    """Return how an item stands, such as "is disputed in tone"."""
    record = read_records([item])[item.pk]
    disputed = [q.name for q in focus.questions if record.state_of(q.id) == Item.State.DISPUTED]
    if disputed and not focus.question:
        return f"is disputed in {', '.join(disputed)}"
    has_gold = item.state in Item.STATES_WITH_GOLD
    if in_force := record.find_in_force(focus.question_ids):
        who = " and ".join(dict.fromkeys(str(one.author or "a curator") for one in in_force))
        if has_gold or item.state == Item.State.EXCLUDED:
            return f"{'has the gold set' if has_gold else 'is excluded'} by {who}"
    return f"has gold ({item.state})" if has_gold else f"is {item.state}"
