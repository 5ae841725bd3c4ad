"""One label for each item: its gold, or a model's prediction."""

from collections.abc import Iterator
from itertools import islice

from annotation import label_sets, sql
from annotation.errors import InputError
from annotation.formats.headers import listing
from annotation.formats.own import GOLD_COLUMNS
from annotation.models import Project
from classifier.models import Predictor
from classifier.rows import prediction_rows, sources
from goldstandard.rows import find_release, gold_rows, release_rows
from transfer.exporting.sheets import ITEM_COLUMNS, ITEM_SQL, Metadata, Row, Sheet


def gold_sheet(project: Project, *, release: str, splits: bool) -> Sheet:
    own = (*ITEM_COLUMNS, "label", *GOLD_COLUMNS, *["split"] * splits)
    if release:
        # Its columns, too, must not depend on what has been loaded since.
        frozen = find_release(project, release)
        metadata = Metadata({name for row in release_rows(frozen) for name in row.metadata}, own)
        found = release_rows(frozen, splits=splits)
    else:
        metadata, found = Metadata.of(project, own), gold_rows(project, splits=splits)
    rows = (
        (
            *(row.item, row.text, row.document, row.target, row.date and str(row.date)),
            *(row.label, row.origin, row.reason, row.note, *[row.split] * splits),
            *metadata.cells(row.metadata),
        )
        for row in found
    )
    return Sheet(metadata.columns, rows)


def models_with_predictions(project: Project) -> list[Predictor]:
    return list(project.predictors.filter(ready=True, prediction_count__gt=0).order_by("-id"))


def find_model(project: Project, name: str) -> Predictor | None:
    """With no name, None for the model in use; or, if none is, the newest one that was loaded."""
    if not name:
        return None if sources(project) else next(iter(models_with_predictions(project)), None)
    known = {model.name: model for model in models_with_predictions(project)}
    if name not in known:
        others = f"there are {listing(list(known))}" if known else "no model has"
        raise InputError(
            f'No model "{name[:60]}" has predictions here; {others}.',
            field="model",
        )
    return known[name]


def prediction_sheet(project: Project, *, model_name: str) -> Sheet:
    metadata = Metadata.of(project, (*ITEM_COLUMNS, "model", "label", "confidence"))
    labels = {id: project.codebook.format(ids) for id, ids in label_sets.answers(project).items()}

    def rows() -> Iterator[Row]:
        predictions = prediction_rows(project, find_model(project, model_name))
        while batch := list(islice(predictions, 1_000)):
            ids = [prediction.item_id for prediction in batch]
            found = sql.rows(
                f"SELECT i.id, {ITEM_SQL} FROM annotation_item i WHERE i.id IN ({sql.marks(ids)})",
                ids,
            )
            items = {id: item for id, *item in found}
            for id, label_set_id, confidence, model in batch:
                *item, stored = items[id]
                sureness = None if confidence is None else round(confidence, 4)
                yield (*item, model, labels[label_set_id], sureness, *metadata.cells(stored))

    return Sheet(metadata.columns, rows())
