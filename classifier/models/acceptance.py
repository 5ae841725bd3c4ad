from django.db import models
from django.utils import timezone

from annotation.models import Member, Project
from annotation.models.answers import question_field
from classifier.models.predictors import Predictor


class Acceptance(models.Model):
    """The choice to let one model's surest labels stand for one question, and what was promised.

    A question has one at most. A second would get what the first had left, which is harder than
    the sample that its promise rests on.
    """

    class Status(models.TextChoices):
        ACCEPTING = "accepting"
        ACCEPTED = "accepted"
        UNDOING = "undoing"

    project = models.ForeignKey(Project, models.CASCADE, related_name="acceptances")
    question = question_field()
    status = models.CharField(max_length=10, choices=Status)
    # Whoever last acted on it.
    author = models.ForeignKey(Member, models.SET_NULL, null=True, related_name="+")
    created_at = models.DateTimeField(default=timezone.now)

    # The labels outlive the model. These are all empty if the labels came from an export.
    predictor = models.ForeignKey(Predictor, models.SET_NULL, null=True, related_name="+")
    model = models.CharField(max_length=200, blank=True)
    # The version whose agreement took the place of a confidence.
    second_opinion = models.ForeignKey(Predictor, models.SET_NULL, null=True, related_name="+")
    # The chosen `classifier.acceptance.bounds.Cut`, by field.
    cut = models.JSONField(null=True)
    on_imported = models.BooleanField(default=False, help_text="The sample had imported answers.")

    class Meta:
        constraints = [
            models.UniqueConstraint(fields=["project", "question"], name="one_acceptance")
        ]

    @property
    def is_busy(self) -> bool:
        return self.status != self.Status.ACCEPTED
