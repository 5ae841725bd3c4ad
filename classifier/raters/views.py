"""The pages of versions, outside models and options."""

from typing import Any

from django.contrib import messages
from django.http import HttpRequest, HttpResponse
from django.shortcuts import get_object_or_404, redirect, render
from django.utils.safestring import SafeString
from django.views.decorators.http import require_POST

from annotation.charts import Point, Series
from annotation.codebook.levels import LEVEL_TITLES, levels
from annotation.models import Member, Role
from annotation.web.access import project_view
from annotation.web.forms import errors_into, submitted
from annotation.web.pagination import page_of
from classifier.evaluation.against_people import FINEST, MIN_CEILING_ITEMS
from classifier.models import ModelOptions
from classifier.raters import outside, status, versions
from classifier.raters.forms import OptionsForm
from classifier.raters.versions import LAG
from classifier.templatetags.model_figures import shown

VERSIONS_A_PAGE, MAX_ANNOTATORS = 15, 200
CURVE_WIDTH = 400


def _level_context(request: HttpRequest, member: Member) -> dict[str, Any]:
    question = member.project.codebook.question()
    finest_first = ("category", "factor_valence", "factor", "valence")
    titles = {FINEST: "Label"}
    titles |= {name: LEVEL_TITLES[name] for name in finest_first if name in levels(question)}
    chosen = request.GET.get("level")
    return {"levels": titles, "level": chosen if chosen in titles else FINEST}


def _curve_context(curve: list[dict[str, float]], measure: str) -> dict[str, Any]:
    points = [Point(f"{one['examples']:,.0f}", shown(one[measure]), one[measure]) for one in curve]
    if len(points) < 2:
        return {}
    chart = Series(points, is_curve=True).svg("Learning curve", CURVE_WIDTH)
    return {"curve": SafeString(chart), "points": points}


@project_view(Role.CURATOR)
def overview(request: HttpRequest, member: Member) -> HttpResponse:
    project = member.project
    options, models = ModelOptions.of(project), versions.listed(project)
    context = {
        "options": options,
        "page": page_of(request, models.exclude(number=None).order_by("-number"), VERSIONS_A_PAGE),
        "outside": models.filter(number=None).order_by("name"),
        "activity": status.activity(project, options),
        "silence": status.silence(project, options),
        "embedding": status.embedding_in_words(options.active),
        "updating": versions.refresh_scores(project, lag=LAG),
        **_level_context(request, member),
    }
    return render(request, "models/versions.html", context)


@project_view(Role.CURATOR)
def detail(request: HttpRequest, member: Member, model_id: int) -> HttpResponse:
    project = member.project
    model = get_object_or_404(versions.listed(project), pk=model_id)
    annotators = model.annotator_comparisons.select_related("member").order_by("member__name")
    multiple = project.codebook.question().multiple
    context = {
        "model": model,
        "scores": model.comparison,
        "options": ModelOptions.of(project),
        "annotators": annotators[:MAX_ANNOTATORS],
        **_curve_context(model.curve, "f" if multiple else "accuracy"),
        "measure": "F" if multiple else "Accuracy",
        "least_items": MIN_CEILING_ITEMS,
        "updating": versions.refresh_scores(project, lag=LAG),
        **_level_context(request, member),
    }
    return render(request, "models/model.html", context)


@project_view(Role.CURATOR)
@require_POST
def train(request: HttpRequest, member: Member) -> HttpResponse:
    versions.request_training(member)
    return redirect("models:versions", member.project.slug)


@project_view(Role.CURATOR)
@require_POST
def label_all(request: HttpRequest, member: Member) -> HttpResponse:
    versions.request_labelling(member)
    messages.success(request, "A worker will label all remaining items.")
    return redirect("models:versions", member.project.slug)


@project_view(Role.ADMIN)
@require_POST
def use(request: HttpRequest, member: Member, model_id: int) -> HttpResponse:
    version = get_object_or_404(versions.listed(member.project), pk=model_id)
    versions.go_back(member, version)
    messages.success(request, f"{version.name} is in use.")
    return redirect("models:versions", member.project.slug)


@project_view(Role.ADMIN)
@require_POST
def delete(request: HttpRequest, member: Member, model_id: int) -> HttpResponse:
    model = get_object_or_404(versions.listed(member.project), pk=model_id)
    outside.delete_model(member, model)
    messages.success(request, f"Deleted the predictions of {model.name}.")
    return redirect("models:versions", member.project.slug)


@project_view(Role.ADMIN)
def options(request: HttpRequest, member: Member) -> HttpResponse:
    form = OptionsForm(submitted(request), member.project)
    if form.is_valid():
        with errors_into(form):
            versions.change_options(member, **form.changes())
            messages.success(request, "Saved.")
            return redirect("models:options", member.project.slug)
    embedding = status.embedding_in_words(ModelOptions.of(member.project).active)
    return render(request, "models/options.html", {"form": form, "embedding": embedding})
