"""The pages that say whether a model can replace an annotator."""

from dataclasses import replace

from django import forms
from django.http import HttpRequest, HttpResponse
from django.shortcuts import get_object_or_404, render
from django.urls import reverse

from annotation.models import Member, Role
from annotation.web.access import project_view
from annotation.web.forms import checked
from classifier.raters import versions
from classifier.raters.web import frame_context, page_question
from reliability.dashboard import html
from reliability.report import Json
from reliability.report.tables import Row
from reliability.stats.alt_test import DEFAULT_EPSILON
from reliability.trust import project_models
from reliability.trust import sections as tables
from reliability.trust.verdict import check_epsilon

_MARGINS = {0.2: "Experts", 0.15: "Trained", 0.1: "A crowd"}


class _MarginForm(forms.Form):
    epsilon = forms.FloatField(required=False)


@project_view(Role.CURATOR)
def overview(request: HttpRequest, member: Member) -> HttpResponse:
    project, context = member.project, _shared_context(request, member)
    question, shown = page_question(request, project), []

    def link(row: Json) -> str:
        return f"{reverse('trust:model', args=[project.slug, row['id']])}?epsilon={row['epsilon']}"

    for one in [question] if question else project.codebook.with_labels:
        models = project_models.live_models(project, one)
        report = {"models": project_models.assess_all(models, context["epsilon"])}
        (table,) = tables.overview(report)
        rows = [
            Row(row.cells, {"id": model["id"], "epsilon": context["epsilon"]})
            for row, model in zip(table.rows, tables.ranked(report), strict=True)
        ]
        title = table.title if question else one.name
        table = replace(table, key=f"models-{one.id}", title=title, rows=rows)
        shown += [html.shown(table, link, html.embedded)] * bool(rows)
    context |= frame_context(project, question) | {"tables": shown}
    return render(request, "trust/overview.html", context)


@project_view(Role.CURATOR)
def detail(request: HttpRequest, member: Member, model_id: int) -> HttpResponse:
    project = member.project
    model = get_object_or_404(versions.listed(project), pk=model_id)
    context = _shared_context(request, member) | frame_context(project, model.asked)
    if found := project_models.assess_model(model, context["epsilon"]):
        report = {"models": {model.name: found}}
        parts = (*tables.by_label(report), *tables.by_annotator(report))
        context["tables"] = [html.shown(one, None, html.embedded) for one in parts if one.rows]
    # The page is of one question, so it offers no other.
    context |= {"model": model, "found": found, "of_several": context.pop("questions")}
    return render(request, "trust/model.html", context)


def _shared_context(request: HttpRequest, member: Member) -> Json:
    given = checked(_MarginForm(request.GET))["epsilon"]
    epsilon = DEFAULT_EPSILON if given is None else given
    check_epsilon(epsilon)
    return {
        "epsilon": epsilon,
        "margins": (_MARGINS | {epsilon: _MARGINS.get(epsilon, "Other")}).items(),
        "updating": project_models.refresh(member.project, lag=versions.LAG),
    }
