"""Loading an outside model's predictions so that they can be taken back.

Whatever replaces a prediction gives it a new, higher id. So a load's own are those up to the last
id that it wrote, and the ones that it replaced come back under their old ids.
"""

from collections.abc import Iterable

from django.db.models import F, Max, QuerySet

from annotation.codebook import Question, Value
from annotation.db import sql
from annotation.db.locks import locked
from classifier.models import Prediction, Predictor
from classifier.predictions import prediction_rows
from classifier.predictions.prediction_rows import NewPrediction
from classifier.raters import outside
from classifier.training.examples import BATCH
from transfer.loading.models import PredictionBatch, Upload

_COLUMNS = ("id", "predictor_id", "item_id", "value_id", "confidence", "reason")


def store(upload: Upload, question: Question, name: str, rows: Iterable[NewPrediction]) -> None:
    project = upload.project
    value_ids: dict[Value, int] = {}
    for batch in sql.batches(rows, BATCH):
        with locked(project):
            model = outside.model_named(project, question, name)
            record = PredictionBatch(upload=upload, predictor=model)
            record.item_ids = [row.item_id for row in batch]
            record.replaced = list(_standing(record).values_list(*_COLUMNS))
            prediction_rows.store_batch(project, model, batch, value_ids)
            record.last_id = _standing(record).aggregate(last=Max("id", default=0))["last"]
            record.save()
    outside.announce(project, model, by=upload.author)


def were_replaced(upload: Upload) -> bool:
    records = upload.prediction_batches.defer("replaced").iterator(1)
    return any(_standing(record).filter(id__gt=record.last_id).exists() for record in records)


def were_added_to(upload: Upload) -> bool:
    """Whether a later load has predicted any of the items that this one brought."""
    later = PredictionBatch.objects.filter(
        upload__project=upload.project, upload__load__gt=upload.load_id, predictor__stored=True
    )
    own = range(upload.after_item_id + 1, (upload.last_item_id or 0) + 1)
    batches = later.values_list("item_ids", flat=True).iterator(1)
    return bool(own) and any(id in own for ids in batches for id in ids)


def take_back(upload: Upload) -> None:
    """Take back a load's predictions, and delete any model that is left without some."""
    project = upload.project
    for id in list(upload.prediction_batches.values_list("id", flat=True)):
        with locked(project):
            # Its model may have been deleted meanwhile.
            if record := upload.prediction_batches.filter(id=id).first():
                _restore(record)
                if not upload.prediction_batches.filter(predictor=record.predictor_id).exists():
                    _changed(record.predictor)


def of_items(model_id: int, item_ids: list[int]) -> QuerySet[Prediction]:
    # "+ 0" keeps the planner from reading all of the model's predictions for each batch.
    on_items = Prediction.objects.filter(item__in=sql.listed(item_ids))
    return on_items.alias(model=F("predictor") + 0).filter(model=model_id)


def _standing(record: PredictionBatch) -> QuerySet[Prediction]:
    return of_items(record.predictor_id, record.item_ids)


def _restore(record: PredictionBatch) -> None:
    own = dict(_standing(record).filter(id__lte=record.last_id).values_list("item", "id"))
    Prediction.objects.filter(id__in=own.values()).delete()
    earlier = [row for row in record.replaced if row[_COLUMNS.index("item_id")] in own]
    # Records from before predictions had reasons are a column short.
    sql.insert_many(Prediction, _COLUMNS, [[*row, ""][: len(_COLUMNS)] for row in earlier])
    Predictor.objects.filter(pk=record.predictor_id).update(
        prediction_count=F("prediction_count") + len(earlier) - len(own)
    )
    record.delete()


def _changed(model: Predictor) -> None:
    project = model.project
    outside.note_changed(project, model)
    if model.predictions.exists():
        prediction_rows.recount(model)
    else:
        model.delete()
