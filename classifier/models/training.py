from django.db import models

from annotation.models import Item, Project, Value
from classifier.models.predictors import Predictor


class WeightsPiece(models.Model):
    """A version's bytes, in pieces small enough to write without holding up a save."""

    predictor = models.ForeignKey(Predictor, models.CASCADE, related_name="weights")
    position = models.PositiveIntegerField()
    data = models.BinaryField()


class TrainingExample(models.Model):
    """An item that a version learnt from, with the gold that it had then."""

    predictor = models.ForeignKey(Predictor, models.CASCADE, related_name="examples")
    position = models.PositiveIntegerField()
    item = models.ForeignKey(Item, models.CASCADE, related_name="+")
    value = models.ForeignKey(Value, models.DO_NOTHING, db_index=False, related_name="+")


class Intake(models.Model):
    """The last item of a load. Earlier loads have more of their blind items checked."""

    project = models.ForeignKey(Project, models.CASCADE, related_name="intakes")
    last_item = models.OneToOneField(Item, models.CASCADE, related_name="intake")


class Vector(models.Model):
    """A cached embedding. Its key names the text, then the embedding model."""

    project = models.ForeignKey(Project, models.CASCADE, related_name="+", db_index=False)
    key = models.CharField(max_length=32)
    data = models.BinaryField()

    class Meta:
        constraints = [models.UniqueConstraint(fields=["project", "key"], name="one_vector")]
