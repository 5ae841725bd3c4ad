"""The Export page, and its downloads."""

from django.http import HttpRequest, HttpResponse, HttpResponseBase
from django.shortcuts import render
from django.views.decorators.http import require_GET
from rest_framework.exceptions import ValidationError

from annotation.errors import InputError
from annotation.formats.export_columns import PREDICTED
from annotation.models import Member, Project, Role
from annotation.web.access import project_view
from classifier.predictions.sources import models_with_predictions
from classifier.prevalence.label_table import names_at_all_levels
from transfer.exporting import api
from transfer.exporting.exports import KINDS, shortfall


@require_GET
@project_view(Role.CURATOR)
def choose(request: HttpRequest, member: Member) -> HttpResponse:
    project = member.project
    marking = [one.id for one in project.codebook.with_passages]
    loaded = project.predictors.filter(question__in=marking, ready=True)
    models = [*models_with_predictions(project), *loaded]
    context = {
        "shortfall": {what: shortfall(project, what) for what in KINDS},
        "models": list(dict.fromkeys(model.name for model in models)),
        "outside": list(dict.fromkeys(model.name for model in models if model.is_outside)),
        "predicted": PREDICTED,
        "has_documents": project.documents.exists(),
        "has_version": project.model_options.exclude(active=None).exists(),
        "questions": () if project.codebook.is_plain else project.codebook.questions,
        "correctable": [
            (one, [(f"{one.id}:{name}", name) for name in names_at_all_levels(one)])
            for one in project.codebook.with_labels
        ],
        "rounds": project.rounds.order_by("number"),
        "releases": project.releases.exclude(frozen_at=None).order_by("-id"),
    }
    return render(request, "exports/choose.html", context)


@require_GET
@project_view(Role.CURATOR)
def download(request: HttpRequest, member: Member) -> HttpResponseBase:
    chosen: dict[str, str | bool] = {
        **_chosen_label(member.project, request.GET.get("corrected", ""))
    }
    # The page's one menu gives `version:` for the one in use, or `outside:NAME`.
    if filling := request.GET.get("filling"):
        chosen |= {"predictions": True, "model": filling.partition(":")[2]}
    try:
        return api.download(request, member, request.GET.get("what", "answers"), bom=True, **chosen)
    except ValidationError as error:
        raise InputError(f"This address has a wrong {', '.join(error.detail)}.") from error  # type: ignore[arg-type]


def _chosen_label(project: Project, choice: str) -> dict[str, str]:
    """Return the question and label that the page's one menu gives as `QUESTION ID:LABEL`."""
    id, _, label = choice.partition(":")
    named = [one.name for one in project.codebook.with_labels if str(one.id) == id]
    if not named:
        return {}
    return {"label": label, "question": "" if project.codebook.is_plain else named[0]}
