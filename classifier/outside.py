"""Predictions of outside models, such as an LLM. They are raters, but never annotators."""

from collections.abc import Iterable

from annotation import audit
from annotation.codebook import LabelIds
from annotation.errors import InputError
from annotation.jobs.wanting import want
from annotation.locking import locked
from annotation.models import Member, Project
from classifier import predictions
from classifier.models import ModelOptions, Predictor

MAX_NAME = 200
MAX_MODELS = 50


def check_names(project: Project, names: Iterable[str]) -> None:
    """Refuse names that `store_predictions` would. Call it before storing anything of a load."""
    names = {name.strip() for name in names}
    if not all(0 < len(name) <= MAX_NAME for name in names):
        raise InputError(f"A model needs a name of 1 to {MAX_NAME} characters.", field="name")
    known = project.predictors.filter(number=None).values_list("name", flat=True)
    if len(names.union(known)) > MAX_MODELS:
        raise InputError(f"A project can hold {MAX_MODELS} outside models.", field="name")


def store_predictions(
    project: Project,
    name: str,
    rows: Iterable[tuple[int, LabelIds, float | None]],
    *,
    by: Member | None = None,
) -> Predictor:
    """Store one model's (item id, answer, confidence from 0 to 1 or None) rows.

    The caller has checked them, and holds no lock: this writes in short transactions. A known
    name gains the rows, which replace what it said of those items, so it is safe to run twice.
    """
    check_names(project, [name])
    with locked(project):
        model, _ = Predictor.objects.get_or_create(project=project, number=None, name=name.strip())
    predictions.store(project, model, (predictions.NewPrediction(*row) for row in rows))
    predictions.recount(model)
    with locked(project):
        predictions.update(model, ready=True)
        audit.record(project, "models", f'Loaded predictions of "{model.name}".', by=by)
        if ModelOptions.of(project).source == model:
            want(project, "suggest")
    return model
