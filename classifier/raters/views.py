"""The pages of versions, outside models and options."""

from typing import Any

from django.contrib import messages
from django.http import HttpRequest, HttpResponse
from django.shortcuts import get_object_or_404, redirect
from django.utils.safestring import SafeString
from django.views.decorators.http import require_POST

from annotation.charts import Point, Series
from annotation.models import Member, Project, Role
from annotation.web.access import project_view
from annotation.web.forms import errors_into, submitted
from annotation.web.pagination import page_of
from classifier.evaluation.against_people import MIN_CEILING_ITEMS
from classifier.models import ModelOptions
from classifier.predictions.item_order import ordering_model
from classifier.raters import outside, status, versions
from classifier.raters.forms import OptionsForm
from classifier.raters.versions import LAG
from classifier.raters.web import address_of, level_context, page_question, render_page
from classifier.templatetags.model_figures import shown

VERSIONS_A_PAGE, MAX_ANNOTATORS = 15, 200
CURVE_WIDTH = 400


def _curve_context(curve: list[dict[str, float]], measure: str) -> dict[str, Any]:
    points = [Point(f"{one['examples']:,.0f}", shown(one[measure]), one[measure]) for one in curve]
    if len(points) < 2:
        return {}
    chart = Series(points, is_curve=True).svg("Learning curve", CURVE_WIDTH)
    return {"curve": SafeString(chart), "points": points}


@project_view(Role.CURATOR)
def overview(request: HttpRequest, member: Member) -> HttpResponse:
    project = member.project
    question = page_question(request, project)
    if question is None:
        return _overview_by_question(request, project)
    options, models = ModelOptions.of(project, question), versions.listed(project, question)
    context = {
        "options": options,
        "page": page_of(request, models.exclude(number=None).order_by("-number"), VERSIONS_A_PAGE),
        "outside": models.filter(number=None).order_by("name"),
        "lost_networks": status.lost_networks(project, question),
        "ordering": ordering_model(options),
        "activity": status.describe_activity(project, options),
        "silence": status.silence(project, options),
        "embedding": status.describe_embedding(project, options.active),
        "updating": versions.refresh_scores(project, lag=LAG),
        **level_context(request, question),
    }
    return render_page(request, project, question, "versions", context)


def _overview_by_question(request: HttpRequest, project: Project) -> HttpResponse:
    context = {
        "rows": [(one, status.silence(project, one)) for one in ModelOptions.of_each(project)],
        "lost_networks": status.lost_networks(project, None),
        "activity": status.describe_activity(project),
        "updating": versions.refresh_scores(project, lag=LAG),
    }
    return render_page(request, project, None, "versions_by_question", context)


@project_view(Role.CURATOR)
def detail(request: HttpRequest, member: Member, model_id: int) -> HttpResponse:
    project = member.project
    model = get_object_or_404(versions.listed(project), pk=model_id)
    annotators = model.annotator_comparisons.select_related("member").order_by("member__name")
    question = model.asked
    context = {
        "model": model,
        "scores": model.comparison,
        "options": ModelOptions.of(project, question),
        "annotators": annotators[:MAX_ANNOTATORS],
        **_curve_context(model.curve, "f" if question.multiple else "accuracy"),
        "measure": "F" if question.multiple else "Accuracy",
        "least_items": MIN_CEILING_ITEMS,
        "updating": versions.refresh_scores(project, lag=LAG),
        **level_context(request, question),
    }
    return render_page(request, project, question, "model", context)


@project_view(Role.CURATOR)
@require_POST
def train(request: HttpRequest, member: Member) -> HttpResponse:
    question = page_question(request, member.project)
    versions.request_training(member, question)
    return redirect(address_of("versions", member.project, question))


@project_view(Role.CURATOR)
@require_POST
def label_all(request: HttpRequest, member: Member) -> HttpResponse:
    question = page_question(request, member.project)
    versions.request_labelling(member, question)
    messages.success(request, "A worker will label all remaining items.")
    return redirect(address_of("versions", member.project, question))


@project_view(Role.ADMIN)
@require_POST
def use(request: HttpRequest, member: Member, model_id: int) -> HttpResponse:
    version = get_object_or_404(versions.listed(member.project), pk=model_id)
    versions.go_back(member, version)
    messages.success(request, f"{version.name} is in use.")
    return redirect(address_of("versions", member.project, version.asked))


@project_view(Role.ADMIN)
@require_POST
def delete(request: HttpRequest, member: Member, model_id: int) -> HttpResponse:
    model = get_object_or_404(versions.listed(member.project), pk=model_id)
    outside.delete_model(member, model)
    messages.success(request, f"Deleted the predictions of {versions.full_name(model)}.")
    return redirect(address_of("versions", member.project, model.asked))


@project_view(Role.ADMIN)
def options(request: HttpRequest, member: Member) -> HttpResponse:
    project = member.project
    question = page_question(request, project)
    form = OptionsForm(submitted(request), project, question)
    if form.is_valid():
        with errors_into(form):
            versions.change_options(member, question, **form.changes())
            messages.success(request, "Saved.")
            return redirect(address_of("options", project, question))
    newest = versions.listed(project, question).filter(
        id__in=project.model_options.values("active")
    )
    embedding = status.describe_embedding(project, newest.order_by("id").last())
    context = {"form": form, "embedding": embedding}
    return render_page(request, project, question, "options", context)
