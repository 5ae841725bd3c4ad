"""The page on which curators confirm and change predictions."""

from django.http import HttpRequest, HttpResponse
from django.shortcuts import redirect, render

from annotation.codebook import NONE_APPLIES
from annotation.codebook.groups import label_groups
from annotation.codebook.keys import for_picker
from annotation.models import Member, Role
from annotation.web.access import project_view
from annotation.web.forms import number_in
from annotation.web.pagination import page_of
from classifier.predictions import review, sources
from classifier.raters import versions


@project_view(Role.CURATOR)
def predictions(request: HttpRequest, member: Member) -> HttpResponse:
    """A POST shows the rows that were left out for someone who annotates."""
    project = member.project
    choices = [*sources.sources(project)[:1], *versions.listed(project).filter(number=None)]
    model_id = number_in(request.GET, "model")
    model = versions.find(project, model_id) if model_id else next(iter(choices), None)
    if model is None:
        return render(request, "models/predictions.html")
    label, surest = request.GET.get("label", ""), request.GET.get("order") == "surest"
    found = review.selected(project, model, label=label, with_gold="gold" in request.GET)
    ordered = found.order_by("confidence", "item").only("item", "label_set", "confidence")
    page = page_of(request, ordered.reverse() if surest else ordered)
    shown = review.shown(member, page.rows, reveal=request.method == "POST")
    if request.method == "POST":
        return redirect(request.get_full_path())
    question = project.codebook.question()
    context = {
        "model": model,
        "choices": dict.fromkeys([*choices, model]),
        "label_names": [*label_groups(question), *[NONE_APPLIES] * question.allow_none],
        "rows": shown,
        "hidden": len(page.rows) - len(shown),
        "page": page,
        "script_data": {"codebook": for_picker(question), "rows": shown},
    }
    return render(request, "models/predictions.html", context)
