from django.db import models
from django.utils import timezone

from annotation.models import Project
from annotation.models.answers import question_field
from classifier.models.predictors import Predictor


class FineTuning(models.Model):
    """One training of a question's thorough model, from the request on."""

    class State(models.TextChoices):
        OPEN = "open"
        DONE = "done"
        FAILED = "failed"
        CANCELLED = "cancelled"
        # Texts that it had read were deleted, and another has taken its place.
        DROPPED = "dropped"

    project = models.ForeignKey(Project, models.CASCADE, related_name="fine_tunings")
    question = question_field()
    created_at = models.DateTimeField(default=timezone.now)
    state = models.CharField(max_length=10, choices=State, default=State.OPEN)
    version = models.OneToOneField(Predictor, models.SET_NULL, null=True, related_name="tuning")

    # The gold and the labels as it found them, so that it can go on while people annotate.
    gold = models.JSONField(null=True)
    labels = models.JSONField(null=True)
    example_count = models.PositiveIntegerField(default=0)

    step = models.CharField(max_length=200, blank=True)
    progress = models.FloatField(default=0)
    seconds_left = models.FloatField(null=True)
    seen_at = models.DateTimeField(null=True)
    # How often it has started since it last stored anything.
    attempts = models.PositiveIntegerField(default=0)
    error = models.TextField(blank=True)
    # Tokens a second, if it ran long enough to tell. Later estimates go by it.
    pace = models.FloatField(null=True)

    class Meta:
        constraints = [
            models.UniqueConstraint(
                fields=["project", "question"],
                condition=models.Q(state="open"),
                name="one_open_fine_tuning",
            )
        ]


class NetworkPiece(models.Model):
    """A piece of one of a thorough model's files. A file is whole once it has its first piece."""

    tuning = models.ForeignKey(FineTuning, models.CASCADE, related_name="pieces", db_index=False)
    name = models.CharField(max_length=60)
    position = models.PositiveIntegerField()
    data = models.BinaryField()

    class Meta:
        constraints = [
            models.UniqueConstraint(fields=["tuning", "name", "position"], name="one_network_piece")
        ]
