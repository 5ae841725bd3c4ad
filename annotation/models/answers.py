from django.db import models
from django.db.models import ExpressionWrapper, F, Q
from django.utils import timezone

from annotation.models.items import Item, LabelSet, Load
from annotation.models.projects import Member


def label_set_field() -> "models.ForeignKey[LabelSet | None]":
    """Label sets are deleted only with their project, so nothing looks rows up by this."""
    return models.ForeignKey(
        LabelSet, models.DO_NOTHING, null=True, db_index=False, related_name="+"
    )


class Assignment(models.Model):
    """Where one member stands with one item in one round, and their current answer to it."""

    class Status(models.TextChoices):
        HELD = "held"
        # The hold ran out. A late answer is still kept.
        RELEASED = "released"
        ANSWERED = "answered"
        SKIPPED = "skipped"
        # Shown the item's answers, gold or prediction before answering: never served it.
        SEEN = "seen"

    class Kind(models.TextChoices):
        WORK = "work"
        # Counts towards gold, never towards reliability.
        TIEBREAK = "tiebreak"
        # These count towards neither.
        TRAINING = "training"
        CHECK = "check"
        REPEAT = "repeat"

    KINDS_FOR_GOLD = (Kind.WORK, Kind.TIEBREAK)

    item = models.ForeignKey(Item, models.CASCADE, related_name="assignments", db_index=False)
    member = models.ForeignKey(Member, models.CASCADE, related_name="assignments", db_index=False)
    round = models.PositiveSmallIntegerField(db_default=0)
    kind = models.CharField(max_length=10, choices=Kind, db_default=Kind.WORK)
    status = models.CharField(max_length=10, choices=Status)

    # The latest answer, which gold uses.
    label_set = label_set_field()
    # The last answer before `exposed`, which reliability uses. It is independent unless assisted.
    measured = label_set_field()
    exposed = models.BooleanField(db_default=False)
    assisted = models.BooleanField(db_default=False)
    # Exposure unknown.
    imported = models.BooleanField(db_default=False)
    load = models.ForeignKey(Load, models.DO_NOTHING, null=True, db_index=False, related_name="+")
    # The suggestion exactly as it was sent, and its labels unless it had backed off.
    suggestion = models.JSONField(null=True)
    suggested = label_set_field()

    version = models.PositiveIntegerField(db_default=1, help_text="Of the first answer.")
    seconds = models.FloatField(null=True, help_text="Taken for the first answer.")
    flagged = models.BooleanField(db_default=False)
    comment = models.TextField(db_default="")
    served_at = models.DateTimeField(null=True)
    answered_at = models.DateTimeField(null=True)
    changed_at = models.DateTimeField(null=True)

    class Meta:
        constraints = [
            models.UniqueConstraint(
                F("item"),
                F("member"),
                F("round"),
                ExpressionWrapper(Q(kind="repeat"), models.BooleanField()),
                name="one_assignment",
            )
        ]
        indexes = [
            models.Index(fields=["member", "status"], name="by_member"),
            models.Index(fields=["member", "kind"], condition=~Q(kind="work"), name="not_work"),
        ]


class Revision(models.Model):
    """One answer or skip as it was sent. Never changed."""

    assignment = models.ForeignKey(Assignment, models.CASCADE, related_name="revisions")
    member = models.ForeignKey(Member, models.CASCADE, related_name="+", db_index=False)
    # None for a skip.
    label_set = label_set_field()
    version = models.PositiveIntegerField(db_default=1)
    seconds = models.FloatField(null=True)
    # When it was given. One that arrived late has a higher id than the answer that stands.
    created_at = models.DateTimeField(default=timezone.now)
    # The sender's key and the assignment that came next, to give a retry the same reply.
    key = models.CharField(max_length=200, null=True)  # noqa: DJ001 - loaded answers have none
    next_id = models.BigIntegerField(null=True)

    class Meta:
        constraints = [models.UniqueConstraint(fields=["member", "key"], name="one_per_key")]


class Suggestion(models.Model):
    """What annotators are offered for an item. Any model can fill this table."""

    item = models.OneToOneField(Item, models.CASCADE, primary_key=True)
    # None if the suggestion backed off.
    label_set = label_set_field()
    # If it backed off: {"name": "Operations - Negative", "labels": [the label ids it leaves]}.
    partial = models.JSONField(null=True)
    confidence = models.FloatField(null=True)
    source = models.CharField(max_length=200)
    examples = models.JSONField(default=list, help_text="Ids of the gold items behind it.")
