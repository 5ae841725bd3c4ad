from django.db import models

from annotation.models import Item, Member, Value
from annotation.models.answers import question_field
from classifier.models.predictors import Predictor


class Prediction(models.Model):
    """A version's are out of sample: it saw neither the item nor a duplicate in making one.

    One whose value is "cannot tell" is an abstention, whether or not people may answer so.
    """

    predictor = models.ForeignKey(
        Predictor, models.CASCADE, related_name="predictions", db_index=False
    )
    item = models.ForeignKey(Item, models.CASCADE, related_name="predictions")
    value = models.ForeignKey(Value, models.DO_NOTHING, db_index=False, related_name="+")
    # None if the model gave none.
    confidence = models.FloatField(null=True)
    reason = models.TextField(db_default="")
    # Whether it is sure enough to suggest, and if not, what it backs off to.
    sure = models.BooleanField(db_default=True)
    partial = models.JSONField(null=True)
    neighbours = models.TextField(
        db_default="", help_text="Positions of training examples, joined by commas."
    )
    priority = models.FloatField(db_default=0)

    class Meta:
        constraints = [models.UniqueConstraint(fields=["predictor", "item"], name="one_prediction")]
        indexes = [
            models.Index(
                fields=["predictor", "confidence", "item", "value"], name="least_sure_first"
            )
        ]


class Correction(models.Model):
    """Marks gold that a curator set with a prediction in view, so no model is scored on it."""

    item = models.ForeignKey(Item, models.CASCADE, related_name="corrections")
    question = question_field()

    class Meta:
        constraints = [models.UniqueConstraint(fields=["item", "question"], name="one_correction")]


class AnnotatorComparison(models.Model):
    predictor = models.ForeignKey(Predictor, models.CASCADE, related_name="annotator_comparisons")
    member = models.ForeignKey(Member, models.CASCADE, related_name="+")
    figures = models.JSONField()
