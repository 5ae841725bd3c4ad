"""The page on which curators accept a model's surest labels."""

from typing import Any

from django import forms
from django.contrib import messages
from django.http import HttpRequest, HttpResponse
from django.shortcuts import redirect
from django.utils.safestring import SafeString

from annotation.codebook import Question
from annotation.errors import InputError
from annotation.models import Member, Role
from annotation.web.access import project_view
from annotation.web.forms import checked, number_in
from annotation.words import counted
from classifier.acceptance import curves, steps
from classifier.acceptance.bounds import Cut
from classifier.acceptance.chart import draw_chart
from classifier.acceptance.curves import OF_ACCEPTED, OF_CORPUS, Curve, percent_up
from classifier.acceptance.descriptions import describe_curve, describe_standing, now_labelled
from classifier.evaluation.independent import has_imported_answers
from classifier.raters import versions
from classifier.raters.web import page_model, page_question, render_page

DEFAULT_PERCENT = 5


class ChoiceForm(forms.Form):
    percent = forms.FloatField(label="The error", min_value=0, max_value=100, required=False)
    of = forms.ChoiceField(choices=[(one, one) for one in (OF_ACCEPTED, OF_CORPUS)], required=False)
    threshold = forms.FloatField(min_value=0, max_value=1, required=False)
    imported = forms.BooleanField(required=False)


@project_view(Role.CURATOR)
def accept(request: HttpRequest, member: Member) -> HttpResponse:
    project = member.project
    question = page_question(request, project)
    model = page_model(request, project, question)
    question = model.asked if model else question or next(iter(project.codebook.with_labels), None)
    if question is None:
        return render_page(request, project, None, "accept", {})
    if request.method == "POST":
        try:
            _act(request, member, question)
        except InputError as error:
            messages.error(request, str(error))
        return redirect(request.get_full_path())
    choices = curves.models_on_offer(project, question)
    context = {"needs_question": True, **describe_standing(project, question)}
    acceptance = context["acceptance"]
    context["is_busy"] = acceptance and acceptance["status"] != steps.Status.ACCEPTED
    if acceptance and acceptance["cut"]:
        context["promised"] = percent_up(acceptance["cut"]["bound"])
    if (model := model or next(iter(choices), None)) and not context["is_busy"]:
        wanted = checked(ChoiceForm(request.GET))
        curve, context["updating"] = curves.latest_curve(model, imported=wanted["imported"])
        context |= _preview(request, curve, wanted)
        context |= {
            "model": model,
            "choices": dict.fromkeys([*choices, model]),
            "has_imported": has_imported_answers(project, question),
        }
    return render_page(request, project, question, "accept", context)


def _act(request: HttpRequest, member: Member, question: Question) -> None:
    project, replaces = member.project, number_in(request.POST, "replaces")
    if "undo" in request.POST:
        count = steps.undo(project, question, by=member, replaces=replaces)
        if not steps.acceptance_of(project, question):
            messages.success(request, f"{counted(count, 'item')} went back to people.")
        return
    sent = checked(ChoiceForm(request.POST))
    if sent["percent"] is None:
        raise InputError("Say how much error you accept.")
    model = versions.find(project, number_in(request.POST, "model"), question)
    curve = curves.curve_to_choose_from(model, imported=sent["imported"])
    # Answers may have come since the page was drawn. The error that it promised still holds.
    cut = curve.choose(max_error=sent["percent"] / 100, of=sent["of"], threshold=sent["threshold"])
    if not steps.accept(curve, cut, by=member, replaces=replaces).is_busy:
        messages.success(request, now_labelled(project, question))


def _preview(request: HttpRequest, curve: Curve | None, wanted: dict[str, Any]) -> dict[str, Any]:
    of, threshold = wanted["of"] or OF_ACCEPTED, wanted["threshold"]
    percent = DEFAULT_PERCENT if wanted["percent"] is None else wanted["percent"]
    context = {"imported": wanted["imported"], "of": of, "percent": percent}
    if curve is None:
        return context
    context["curve"] = describe_curve(curve)

    def address(cut: Cut) -> str:
        query = request.GET.copy()
        query["threshold"], query["percent"] = repr(cut.threshold), str(bound_of(cut))
        return f"?{query.urlencode()}"

    def bound_of(cut: Cut) -> float:
        return percent_up(curve.bound(cut, of))

    if curve.reason:
        return context
    chosen = None
    try:
        chosen = curve.choose(max_error=percent / 100, of=of, threshold=threshold)
    except InputError as error:
        context["refusal"] = str(error)
    rows = [
        curve.describe(cut)
        | {
            "bound": percent_up(cut.bound),
            "corpus_bound": percent_up(curve.bound(cut, OF_CORPUS)),
            "address": address(cut),
            "is_chosen": cut == chosen,
        }
        for cut in curve.cuts
    ]
    return context | {
        "rows": rows,
        "chosen": next((row for row in rows if row["is_chosen"]), None),
        "chart": SafeString(draw_chart(curve, of, chosen, address)),
    }
