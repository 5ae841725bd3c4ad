"""Which models' predictions stand for the project, as in an export."""

from annotation.models import Project
from classifier.models import ModelOptions, Predictor


def sources(project: Project) -> list[Predictor]:
    """The active version, then the previous one for items that the active has yet to reach.

    A project with no version has its outside source of suggestions, if any.
    """
    options = ModelOptions.of(project)
    own = [version for version in (options.active, options.previous) if version]
    return own or ([options.outside_source] if options.outside_source else [])


def complete_source(project: Project) -> Predictor | None:
    """The first of the sources that has labelled every item."""
    return next((model for model in sources(project) if is_complete(project, model)), None)


def is_complete(project: Project, model: Predictor) -> bool:
    return model.prediction_count >= project.item_count > 0


def shortfall(project: Project) -> str | None:
    """A notice for an export that will lack rows, or None."""
    models = sources(project)
    if not models:
        return "No model has been trained yet, so there are no predictions."
    labelled = max(model.prediction_count for model in models)
    if labelled >= project.item_count:
        return None
    return (
        f"{models[0].name} has labelled {models[0].prediction_count:,} of "
        f"{project.item_count:,} items so far; `train` labels them all."
    )
