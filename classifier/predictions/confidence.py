"""How sure a prediction is, whether or not its model says so."""

from typing import Any

from django.db.models import F, FloatField, OuterRef, Subquery
from django.db.models.functions import Coalesce

from classifier.models import ModelOptions, Prediction, Predictor


def second_opinion(model: Predictor) -> Predictor | None:
    """Return the version of the project's own model that an outside model is compared with."""
    return ModelOptions.of(model.project, model.asked).active if model.is_outside else None


def confidence_of(other: Predictor | None, *, prediction: str = "") -> Any:
    """Return a prediction's own confidence or, if it has none, how far the `other` model agrees.

    That is the other's confidence where it gave the same label, and otherwise 0. `prediction`
    names the column that leads to a prediction, unless the rows are predictions themselves.
    """
    path = f"{prediction}__" if prediction else ""
    same = Prediction.objects.filter(
        predictor=other.pk if other else 0,
        item=OuterRef(f"{path}item"),
        value=OuterRef(f"{path}value"),
    )
    agreement = Subquery(same.values("confidence"))
    return Coalesce(F(f"{path}confidence"), agreement, 0.0, output_field=FloatField())
