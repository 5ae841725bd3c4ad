"""What the models' pages and calls share: the question that `?question=` names."""

from typing import Any

from django.http import HttpRequest, HttpResponse
from django.shortcuts import render
from django.urls import reverse
from django.utils.http import urlencode
from drf_spectacular.utils import OpenApiParameter

from annotation.codebook import Question
from annotation.codebook.levels import levels, title_of_level
from annotation.models import Project, Role
from annotation.web.api import ProjectAPIView
from annotation.web.forms import number_in
from classifier.evaluation.against_people import FINEST
from classifier.models import Predictor
from classifier.raters import versions
from classifier.raters.questions import choose_question, require_question

QUESTION = OpenApiParameter("question", str, description="This question alone, by name.")
# What stays as it was chosen when a page turns to another question.
_KEPT_CHOICES = ("model", "by", "against", "percent", "of", "epsilon")


class QuestionAPIView(ProjectAPIView):
    role = Role.CURATOR

    def chosen_question(self) -> Question | None:
        """Return the question that the address names, or None for all of several."""
        return choose_question(self.project.codebook, self.request.query_params.get("question"))

    def required_question(self) -> Question:
        return require_question(self.project.codebook, self.request.query_params.get("question"))


def page_question(request: HttpRequest, project: Project) -> Question | None:
    """Return the question that the address names, or the only one with labels. None is for all."""
    with_labels = project.codebook.with_labels
    only = with_labels[0] if len(with_labels) == 1 else None
    return choose_question(project.codebook, request.GET.get("question")) or only


def page_model(
    request: HttpRequest, project: Project, question: Question | None
) -> Predictor | None:
    """Return the model that the address names. An outside one follows to another question."""
    if not (id := number_in(request.GET, "model")):
        return None
    model = versions.find(project, id)
    if question is None:
        return None if "question" in request.GET else model
    if model.question == question.id:
        return model
    outside = versions.listed(project, question).filter(number=None)
    return outside.filter(name=model.name).first()


def render_page(
    request: HttpRequest,
    project: Project,
    question: Question | None,
    template: str,
    context: dict[str, Any],
) -> HttpResponse:
    """Render a page in the models' frame, whose links and buttons keep to its question."""
    has_labels = project.codebook.with_labels
    name = f"models/{template}.html" if has_labels else "models/no_labels.html"
    return render(request, name, frame_context(project, question) | context)


def frame_context(project: Project, question: Question | None) -> dict[str, Any]:
    """Return what templates/models/frame.html needs."""
    with_labels = project.codebook.with_labels
    return {
        "question": question,
        "questions": with_labels if len(with_labels) > 1 else (),
        "for_question": _query(project, question),
        "kept_choices": _KEPT_CHOICES,
    }


def address_of(page: str, project: Project, question: Question | None, **query: Any) -> str:
    return reverse(f"models:{page}", args=[project.slug]) + _query(project, question, **query)


def level_context(request: HttpRequest, question: Question) -> dict[str, Any]:
    """Return the `levels` of the question's tree by name, finest first, and the chosen `level`."""
    finest_first = ("category", "factor_valence", "factor", "valence")
    titles = {FINEST: "Label"}
    titles |= {
        name: title_of_level(question, name) for name in finest_first if name in levels(question)
    }
    chosen = request.GET.get("level")
    return {"levels": titles, "level": chosen if chosen in titles else FINEST}


def _query(project: Project, question: Question | None, **query: Any) -> str:
    if question and not project.codebook.is_plain:
        query["question"] = question.name
    return f"?{urlencode(query)}" if query else ""
