"""Which version is in use, and what is kept of the others."""

from annotation.locking import locked
from annotation.models import Project
from classifier import predictions
from classifier.models import ModelOptions, Predictor


def activate(project: Project, version: Predictor) -> None:
    with locked(project):
        options = ModelOptions.of(project)
        if options.active != version:
            options.active, options.previous = version, options.active
            options.save()


def labelled(project: Project, version: Predictor) -> None:
    """Call this when a version has labelled some items."""
    if version.predictions.count() >= project.item_count:
        predictions.recount(version)
