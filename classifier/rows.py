"""Predictions for export. Call `exposure.reveal_all(member, predictions=True)` first."""

from collections.abc import Iterator
from typing import NamedTuple

from annotation.models import Project
from classifier.examples import BATCH
from classifier.models import ModelOptions, Predictor


class PredictionRow(NamedTuple):
    item_id: int
    # `annotation.label_sets.answers` says what it stands for.
    label_set_id: int
    confidence: float | None
    model: str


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


def prediction_rows(project: Project, model: Predictor | None = None) -> Iterator[PredictionRow]:
    """One out-of-sample prediction for each item that has one, by rising item id."""
    models, last = [model] if model else sources(project), 0
    ids = project.items.order_by("id").values_list("id", flat=True)
    while models and (batch := list(ids.filter(id__gt=last)[: 5 * BATCH])):
        found: dict[int, PredictionRow] = {}
        for source in models:
            if len(found) < len(batch):
                part = source.predictions.filter(item__gt=last, item__lte=batch[-1])
                for row in part.values_list("item", "label_set", "confidence"):
                    found.setdefault(row[0], PredictionRow(*row, source.name))
        yield from (found[id] for id in batch if id in found)
        last = batch[-1]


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
