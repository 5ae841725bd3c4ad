"""What points a curator somewhere. A model fills these through `goldstandard.queues.hints`."""

from django.db import models
from django.utils import timezone

from annotation.models import Item, Member, Project
from annotation.models.answers import question_field, value_field


class Precedent(models.Model):
    """An item with gold that is like one that awaits a curator."""

    project = models.ForeignKey(Project, models.CASCADE, related_name="precedents")
    item = models.ForeignKey(Item, models.CASCADE, related_name="precedents")
    question = question_field()
    other = models.ForeignKey(Item, models.CASCADE, related_name="+")
    score = models.FloatField(help_text="Similarity, from 0 to 1.")


class Suspect(models.Model):
    """One ground for thinking that a question's gold is wrong. It lapses when that is decided."""

    class Reason(models.TextChoices):
        OBJECTION = "objection", "An annotator objects"
        RETIRED = "retired", "Its label was retired"
        TWIN = "twin", "A like text has other gold"
        MODEL = "model", "The model contradicts it"
        UNMERGED = "unmerged", "A merge was undone"
        REDEFINED = "redefined", "A definition changed"

    project = models.ForeignKey(Project, models.CASCADE, related_name="suspects", db_index=False)
    item = models.ForeignKey(Item, models.CASCADE, related_name="suspects")
    question = question_field()
    reason = models.CharField(max_length=10, choices=Reason)
    score = models.FloatField(help_text="From 0 to 1. The queue takes the highest first.")
    # The gold that is in doubt.
    gold = value_field()
    # The like text, or what the model would answer.
    other = models.ForeignKey(Item, models.CASCADE, null=True, related_name="+")
    value = value_field()
    # Who objects, and why; or what changed in the codebook.
    member = models.ForeignKey(Member, models.CASCADE, null=True, related_name="+")
    note = models.TextField(db_default="")
    created_at = models.DateTimeField(default=timezone.now)

    class Meta:
        indexes = [models.Index(fields=["project", "-score", "id"], name="most_suspect")]
