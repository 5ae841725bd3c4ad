"""Which models' predictions stand for the project, as in an export."""

from annotation.codebook import Question
from annotation.errors import InputError
from annotation.formats.headers import listing
from annotation.models import Project
from classifier.models import ModelOptions, Predictor
from classifier.predictions.reader import not_ruled_out
from classifier.raters import versions
from classifier.training.examples import every_item


def models_in_use(project: Project, question: Question) -> list[Predictor]:
    """Return the question's versions in use or, if it has none, its outside source."""
    return _in_use(ModelOptions.of(project, question))


def all_models_in_use(project: Project) -> dict[int, list[Predictor]]:
    """Return `models_in_use` by question id, for the questions that have any."""
    found = {options.question: _in_use(options) for options in ModelOptions.of_each(project)}
    return {id: models for id, models in found.items() if models}


def models_with_predictions(project: Project) -> list[Predictor]:
    """Return them newest first. An outside model is there once for each of its questions."""
    return list(versions.listed(project).filter(prediction_count__gt=0).order_by("-id"))


def find_models(project: Project, name: str = "") -> dict[int, list[Predictor]]:
    """Return, by question id, the models of this name.

    With no name they are the models in use or, if none is, the newest one that was loaded.
    """
    if not name and (in_use := all_models_in_use(project)):
        return in_use
    known = models_with_predictions(project)
    names = list(dict.fromkeys(model.name for model in known))
    if name and name not in names:
        others = f"there are {listing(names)}" if names else "no model has"
        raise InputError(f'No model "{name[:60]}" has predictions here; {others}.', field="model")
    return {model.question: [model] for model in known if model.name == (name or names[0])}


def companions(project: Project, model: Predictor) -> dict[int, list[Predictor]]:
    """Return, by question id, the models that say where this one's question is asked.

    Those are an outside model's own parts, and for a version, the models in use.
    """
    if not model.asked.ask_if:
        return {}
    if not model.is_outside:
        return all_models_in_use(project)
    parts = versions.listed(project).filter(number=None, name=model.name)
    return {part.question: [part] for part in parts}


def complete_model(project: Project, question: Question) -> Predictor | None:
    """Return the first of the question's models in use that has labelled every item."""
    in_use = models_in_use(project, question)
    return next((model for model in in_use if is_complete(project, model)), None)


def is_complete(project: Project, model: Predictor) -> bool:
    """Tell whether it has labelled every item, or for an outside model, each that it is asked."""
    if model.prediction_count >= project.item_count:
        return project.item_count > 0
    if not (model.is_outside and model.asked.ask_if):
        return False
    asked = not_ruled_out(project, model.asked, companions(project, model), item="pk")
    return not every_item(project).filter(asked).exclude(predictions__predictor=model).exists()


def shortfall(project: Project, question: Question | None = None) -> str | None:
    """Return a notice if an export of this question, or of all, will lack predictions."""
    in_use = all_models_in_use(project)
    if not in_use:
        return "No model has been trained yet, so there are no predictions."
    for one in [question] if question else project.codebook.with_labels:
        if one.id not in in_use:
            return f'No model has been trained for "{one.name}" yet, so it has no predictions.'
        if not any(is_complete(project, model) for model in in_use[one.id]):
            first = in_use[one.id][0]
            return (
                f"{versions.full_name(first)} has labelled {first.prediction_count:,} of "
                f"{project.item_count:,} items so far; `train` labels them all."
            )
    return None


def _in_use(options: ModelOptions) -> list[Predictor]:
    return options.versions_in_use or ([options.outside_source] if options.outside_source else [])
