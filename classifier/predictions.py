"""Storing predictions, and keeping count of them."""

import json
from collections.abc import Iterable
from typing import Any, NamedTuple

from django.db import transaction
from django.db.models import Count, F, Model, QuerySet

from annotation import label_sets, sql
from annotation.codebook import LabelIds
from annotation.locking import locked
from annotation.models import Project
from classifier import learn
from classifier.examples import BATCH
from classifier.models import Prediction, Predictor

_COLUMNS = (
    *("predictor_id", "item_id", "label_set_id"),
    *("confidence", "sure", "partial", "neighbours", "priority"),
)


class NewPrediction(NamedTuple):
    item_id: int
    answer: LabelIds
    confidence: float | None = None
    sure: bool = True
    partial: str | None = None
    neighbours: str = ""
    priority: float = 0


def from_model(item_id: int, made: learn.Prediction) -> NewPrediction:
    partial = None if made.suggest else made.partial
    return NewPrediction(
        item_id,
        tuple(sorted(made.answer)),
        round(float(made.confidence), 4),
        bool(made.suggest),
        partial
        and json.dumps(
            {"name": partial.name, "labels": partial.labels, "confidence": partial.confidence}
        ),
        ",".join(str(neighbour.index) for neighbour in made.neighbours),
        float(made.priority),
    )


def store(project: Project, predictor: Predictor, predictions: Iterable[NewPrediction]) -> None:
    """Write them in short transactions. One that an item already has is replaced."""
    set_ids: dict[LabelIds, int] = {}
    for batch in sql.batches(predictions, BATCH):
        by_item = {new.item_id: new for new in batch}
        ids = list(by_item)
        with locked(project):
            for answer in {new.answer for new in batch} - set_ids.keys():
                set_ids[answer] = label_sets.store(project, answer)
            replaced = sql.execute(
                "DELETE FROM classifier_prediction "
                f"WHERE predictor_id = %s AND item_id IN ({sql.marks(ids)})",
                [predictor.pk, *ids],
            )
            # An item may have been deleted while the model worked.
            alive = sql.rows(f"SELECT id FROM annotation_item WHERE id IN ({sql.marks(ids)})", ids)
            values = [
                (predictor.pk, id, set_ids[by_item[id].answer], *by_item[id][2:]) for (id,) in alive
            ]
            sql.insert_many(Prediction, _COLUMNS, values)
            Predictor.objects.filter(pk=predictor.pk).update(
                prediction_count=F("prediction_count") + len(values) - replaced
            )


def recount(predictor: Predictor) -> None:
    """Note how often it gives each answer, so that prevalence need not read every prediction."""
    keys = dict(predictor.project.label_sets.values_list("id", "key"))
    counted = predictor.predictions.values_list("label_set").annotate(Count("item")).order_by()
    predictor.counts = {keys[id]: count for id, count in counted if id in keys}
    predictor.prediction_count = sum(predictor.counts.values())
    update(predictor, counts=predictor.counts, prediction_count=predictor.prediction_count)


def update(row: Model, **values: Any) -> None:
    """Change some columns of a row, which may have been deleted meanwhile."""
    with transaction.atomic():
        type(row)._default_manager.filter(pk=row.pk).update(**values)
    for name, value in values.items():
        setattr(row, name, value)


def delete_gradually(rows: QuerySet[Any], size: int = 5 * BATCH) -> None:
    """Delete rows that nothing refers to, without holding up a save."""
    for batch in sql.batches(list(rows.values_list("pk", flat=True)), size):
        with transaction.atomic():
            rows.model._default_manager.filter(pk__in=batch).delete()
