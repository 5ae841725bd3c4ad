"""Storing predictions, and keeping count of them."""

import json
from collections.abc import Iterable
from typing import Any, NamedTuple

from django.db import transaction
from django.db.models import F, Model
from django.utils import timezone

from annotation.answers.values import store_value
from annotation.codebook import Value
from annotation.db import sql
from annotation.db.locks import locked
from annotation.models import Project
from classifier import learn
from classifier.models import Prediction, Predictor
from classifier.training.examples import BATCH

_COLUMNS = (
    *("predictor_id", "item_id", "value_id"),
    *("confidence", "reason", "sure", "partial", "neighbours", "priority"),
)


class NewPrediction(NamedTuple):
    item_id: int
    # `CANNOT_TELL` for an abstention.
    answer: Value
    confidence: float | None = None
    reason: str = ""
    sure: bool = True
    partial: str | None = None
    neighbours: str = ""
    priority: float = 0


def from_model(item_id: int, made: learn.Prediction) -> NewPrediction:
    partial = None if made.suggest else made.partial
    coarser = partial and {key: getattr(partial, key) for key in ("name", "labels", "confidence")}
    return NewPrediction(
        item_id,
        tuple(sorted(made.answer)),
        round(float(made.confidence), 4),
        "",
        bool(made.suggest),
        json.dumps(coarser) if coarser else None,
        ",".join(str(neighbour.index) for neighbour in made.neighbours),
        float(made.priority),
    )


def store(project: Project, predictor: Predictor, predictions: Iterable[NewPrediction]) -> None:
    """Write predictions in short transactions. One that an item already has is replaced."""
    value_ids: dict[Value, int] = {}
    for batch in sql.batches(predictions, BATCH):
        with locked(project):
            store_batch(project, predictor, batch, value_ids)


def store_batch(
    project: Project,
    predictor: Predictor,
    batch: list[NewPrediction],
    value_ids: dict[Value, int],
) -> None:
    """Write one batch. The caller holds the project's lock, and keeps `value_ids` for the next."""
    if not Predictor.objects.filter(pk=predictor.pk, stored=True).exists():
        # It was dropped while it worked.
        return
    by_item = {new.item_id: new for new in batch}
    ids = list(by_item)
    for answer in {new.answer for new in batch} - value_ids.keys():
        value_ids[answer] = store_value(project, predictor.asked, answer)
    replaced = sql.execute(
        "DELETE FROM classifier_prediction "
        f"WHERE predictor_id = %s AND item_id IN ({sql.marks(ids)})",
        [predictor.pk, *ids],
    )
    # An item may have been deleted while the model worked.
    alive = sql.rows(f"SELECT id FROM annotation_item WHERE id IN ({sql.marks(ids)})", ids)
    values = [
        (predictor.pk, id, value_ids[by_item[id].answer], *by_item[id][2:]) for (id,) in alive
    ]
    sql.insert_many(Prediction, _COLUMNS, values)
    Predictor.objects.filter(pk=predictor.pk).update(
        prediction_count=F("prediction_count") + len(values) - replaced
    )


def recount(predictor: Predictor) -> None:
    update(predictor, prediction_count=predictor.predictions.count(), counted_at=timezone.now())


def update(row: Model, **values: Any) -> None:
    """Change some columns of a row, which may have been deleted meanwhile."""
    with transaction.atomic():
        type(row)._default_manager.filter(pk=row.pk).update(**values)
    for name, value in values.items():
        setattr(row, name, value)
