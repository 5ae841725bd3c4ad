"""Predictions of outside models, such as an LLM. They are raters, but never annotators."""

from collections.abc import Iterable, Sequence
from typing import Any

from annotation import audit
from annotation.codebook import LabelIds, Question
from annotation.db.locks import locked
from annotation.errors import InputError
from annotation.formats.abstentions import read_prediction
from annotation.jobs.due import want
from annotation.models import Member, Project
from classifier.models import ModelOptions, Predictor
from classifier.predictions import prediction_rows
from classifier.raters.questions import check_has_model
from classifier.raters.versions import full_name, want_order

MAX_NAME = 200
MAX_MODELS = 50
MAX_REASON = 10_000


def check_names(project: Project, names: Iterable[str], *, language_model: bool = False) -> None:
    """Refuse names that `store_predictions` would. Call it before storing anything of a load."""
    names = {name.strip() for name in names}
    if not all(0 < len(name) <= MAX_NAME for name in names):
        raise InputError(f"A model needs a name of 1 to {MAX_NAME} characters.", field="name")
    outside = project.predictors.filter(number=None, stored=True)
    if other := outside.filter(name__in=names).exclude(is_language_model=language_model).first():
        taken = (
            "a language model that the project calls" if not language_model else "a loaded model"
        )
        raise InputError(f'"{other.name}" is the name of {taken}; use another.', field="name")
    known = outside.values_list("name", flat=True)
    if len(names.union(known)) > MAX_MODELS:
        raise InputError(f"A project can hold {MAX_MODELS} outside models.", field="name")


def store_predictions(
    project: Project,
    question: Question,
    name: str,
    rows: Iterable[tuple[int, LabelIds, float | None] | tuple[int, LabelIds, float | None, str]],
    *,
    by: Member | None = None,
) -> Predictor:
    """Store one model's (item id, answer, confidence from 0 to 1 or None, any reason) rows.

    The caller has checked them, and holds no lock: this writes in short transactions. A known
    name gains the rows, which replace what it said of those items, so it is safe to run twice.
    """
    check_names(project, [name])
    with locked(project):
        model = model_named(project, question, name)
    prediction_rows.store(project, model, (prediction_rows.NewPrediction(*row) for row in rows))
    announce(project, model, by=by)
    return model


def model_named(
    project: Project, question: Question, name: str, *, language_model: bool = False
) -> Predictor:
    """Return the outside model of this name for the question, making it if it is new.

    The caller holds the project's lock. A new model is out of sight until it is announced.
    Loaded passages are kept for exports, and no list of models has them.
    """
    if question.kind != "passages":
        check_has_model(question)
    return project.predictors.get_or_create(
        question=question.id,
        number=None,
        stored=True,
        name=name.strip(),
        defaults={"is_language_model": language_model},
    )[0]


def announce(project: Project, model: Predictor, *, by: Member | None) -> None:
    prediction_rows.recount(model)
    with locked(project):
        prediction_rows.update(model, ready=True)
        audit.record(project, "models", f'Loaded predictions of "{full_name(model)}".', by=by)
        note_changed(project, model)


def note_changed(project: Project, model: Predictor) -> None:
    """Ask for the jobs that rest on its predictions. The caller holds the project's lock."""
    want(project, "watch_models")
    want_order(project)
    if project.model_options.filter(outside_source=model).exists():
        want(project, "suggest")


def store_named_labels(
    member: Member,
    question: Question,
    name: str,
    rows: Sequence[
        tuple[int, Sequence[str], float | None] | tuple[int, Sequence[str], float | None, str]
    ],
) -> Predictor:
    """Check (item id, label names, confidence, any reason) rows, and store them all or none."""
    check_has_model(question)
    project, checked = member.project, dict[int, Any]()
    known = set(project.items.filter(id__in=[row[0] for row in rows]).values_list("id", flat=True))
    for number, (item_id, labels, *said) in enumerate(rows, 1):
        try:
            if item_id not in known:
                raise InputError(f"This project has no item {item_id}.")
            if item_id in checked:
                raise InputError(f"Item {item_id} is given twice.")
            checked[item_id] = (item_id, read_prediction(question, labels), *said)
        except InputError as error:
            raise InputError(f"Prediction {number}: {error}", field="predictions") from error
    return store_predictions(project, question, name, checked.values(), by=member)


def delete_model(member: Member, model: Predictor) -> None:
    """Put an outside model out of sight at once, and have a worker remove its predictions."""
    project = member.project
    if not model.is_outside:
        raise InputError("Only an outside model can be deleted.")
    with locked(project):
        prediction_rows.update(model, ready=False, stored=False)
        if ModelOptions.objects.filter(outside_source=model).update(outside_source=None):
            want(project, "suggest")
        want(project, "compare", "watch_models")
        want_order(project)
        audit.record(
            project, "models", f'Deleted the outside model "{full_name(model)}".', by=member
        )
