"""One label for each item: its gold, or a model's prediction."""

from annotation import label_sets
from annotation.errors import InputError
from annotation.formats.headers import listing
from annotation.formats.own import GOLD_COLUMNS
from annotation.models import Project
from classifier.models import Predictor
from classifier.predictions.sources import sources
from goldstandard.releases.gold_rows import find_release, gold_rows, release_rows
from transfer.exporting.sheets import ITEM_COLUMNS, ITEM_SQL, Metadata, Sheet
from transfer.snapshot import stream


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
    labels = {
        id: project.codebook.question().format(ids)
        for id, ids in label_sets.answers(project).items()
    }

    chosen = find_model(project, model_name)
    names = {model.pk: model.name for model in ([chosen] if chosen else sources(project))}
    first, last = [*names, 0][0], [0, *names][-1]
    # The second model speaks only for items that the first has yet to reach.
    found = stream(
        f"SELECT {ITEM_SQL}, p.predictor_id, p.label_set_id, p.confidence "
        "FROM annotation_item i CROSS JOIN classifier_prediction p "
        "WHERE i.project_id = %s AND i.id <= %s AND p.item_id = i.id "
        "AND (p.predictor_id + 0 = %s OR p.predictor_id + 0 = %s AND NOT EXISTS (SELECT 1 FROM "
        "classifier_prediction WHERE predictor_id = %s AND item_id = i.id)) ORDER BY i.id",
        [project.pk, project.last_item_id, first, last, first],
    )
    rows = (
        (*item, names[model], labels[answer], sure and round(sure, 4), *metadata.cells(stored))
        for *item, stored, model, answer, sure in found
    )
    return Sheet(metadata.columns, rows)
