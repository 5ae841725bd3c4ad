"""The verdicts on a project's models, from the evidence that is stored with their scores."""

from datetime import timedelta

from django.db import transaction
from django.db.models import Q, QuerySet

from annotation.codebook import Question
from annotation.jobs.due import want
from annotation.models import Project
from classifier.llm.provenance import Provenance, provenance_of
from classifier.models import Predictor
from classifier.raters import versions
from reliability.report import Json
from reliability.trust.verdict import Candidate, assess


def live_models(project: Project, question: Question | None = None) -> QuerySet[Predictor]:
    """Select the models whose scores are kept up to date: outside ones and versions in use."""
    live = Q(number=None) | Q(pk__in=project.model_options.values("active"))
    return versions.listed(project, question).filter(live).order_by("name")


def refresh(project: Project, *, lag: timedelta = timedelta()) -> bool:
    """Ask for newer evidence if it is stale, and tell whether any is on its way."""
    if versions.refresh_scores(project, lag=lag):
        return True
    # Scores that an earlier release stored have none.
    if not live_models(project).exclude(comparison__has_key="trust").exists():
        return False
    with transaction.atomic():
        want(project, "compare")
    return True


def assess_model(model: Predictor, epsilon: float) -> Json | None:
    """Return the model's entry, or None if a worker has yet to score it."""
    if not model.comparison or "trust" not in model.comparison:
        return None
    figures = model.annotator_comparisons.filter(figures__has_key="duels")
    duels = dict(figures.values_list("member__name", "figures__duels"))
    provenance = provenance_of(model)
    candidate = Candidate(
        model.name,
        model.kind,
        model.comparison["basis"],
        model.comparison["trust"],
        duels,
        _describe_language_model(provenance) if provenance else None,
    )
    return {"id": model.pk} | assess(candidate, epsilon)


def assess_all(models: QuerySet[Predictor], epsilon: float) -> dict[str, Json]:
    """Return, by name, the entries of those of one question's models that have been scored."""
    return {model.name: found for model in models if (found := assess_model(model, epsilon))}


def _describe_language_model(provenance: Provenance) -> Json:
    prompt = provenance.prompt
    asked = filter(None, (provenance.first_asked, provenance.last_asked))
    return {
        "model": prompt.model,
        "reported_models": provenance.reported_models,
        "version": prompt.number,
        "dates": list(dict.fromkeys(when.date().isoformat() for when in asked)),
        "temperature": prompt.temperature,
        "max_tokens": prompt.max_tokens,
        "nearest_examples": prompt.nearest,
        "adjustments": provenance.adjustments,
        "asked": provenance.asked,
        "failed": sum(provenance.failures.values()),
        "versions_scored": provenance.versions_on_sealed,
        "prompt": prompt.text,
        "schema": prompt.schema,
    }
