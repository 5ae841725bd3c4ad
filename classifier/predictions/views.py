"""The page on which curators confirm and change predictions."""

from django.http import HttpRequest, HttpResponse
from django.shortcuts import redirect

from annotation.codebook import CANNOT_TELL_NAME, NONE_APPLIES
from annotation.codebook.groups import label_groups
from annotation.codebook.keys import for_picker
from annotation.models import Member, Role
from annotation.web.access import project_view
from annotation.web.forms import number_in
from annotation.web.pagination import page_of
from classifier.predictions import review, sources
from classifier.raters import versions
from classifier.raters.web import page_model, page_question, render_page


@project_view(Role.CURATOR)
def predictions(request: HttpRequest, member: Member) -> HttpResponse:
    """List one model's predictions. A POST shows those hidden from someone who annotates."""
    project = member.project
    question = page_question(request, project)
    model = page_model(request, project, question)
    question = model.asked if model else question
    if question is None:
        counts = review.count_by_question(project).values()
        rows = zip(project.codebook.with_labels, counts, strict=True)
        return render_page(request, project, None, "predictions_by_question", {"rows": list(rows)})
    outside = versions.listed(project, question).filter(number=None)
    choices = [*sources.models_in_use(project, question)[:1], *outside]
    model = model or next(iter(choices), None)
    if model is None:
        return render_page(request, project, question, "predictions", {})
    label, surest = request.GET.get("label", ""), request.GET.get("order") == "surest"
    found = review.select_predictions(project, model, label=label, with_gold="gold" in request.GET)
    if item_id := number_in(request.GET, "item"):
        found = found.filter(item=item_id)
    ordered = review.least_sure_first(model, found).only("item", "value", "confidence", "reason")
    page = page_of(request, ordered.reverse() if surest else ordered)
    shown = review.show_predictions(member, question, page.rows, reveal=request.method == "POST")
    if request.method == "POST":
        return redirect(request.get_full_path())
    context = {
        "model": model,
        "choices": dict.fromkeys([*choices, model]),
        "label_names": [
            *label_groups(question),
            *[NONE_APPLIES] * question.allow_none,
            *[CANNOT_TELL_NAME] * model.is_outside,
        ],
        "condition": project.codebook.condition_in_words(question),
        "rows": shown,
        "hidden": len(page.rows) - len(shown),
        "page": page,
        "script_data": {"codebook": for_picker(question), "rows": shown},
    }
    return render_page(request, project, question, "predictions", context)
