from django.db import models
from django.db.models import ExpressionWrapper, F, Q
from django.utils import timezone

from annotation.models.items import Item, Load
from annotation.models.projects import Member, Project


def question_field() -> "models.PositiveIntegerField[int, int]":
    """Return a column for a question's id, which comes from the codebook."""
    return models.PositiveIntegerField(db_default=1, default=1)


class Value(models.Model):
    """One distinct value of one question. `annotation.answers.values` reads and writes these."""

    project = models.ForeignKey(Project, models.CASCADE, related_name="values", db_index=False)
    question = question_field()
    key = models.TextField(help_text="As `annotation.codebook.values.to_key` writes it.")
    digest = models.BigIntegerField(db_default=0, help_text="Of the question and the key.")

    class Meta:
        constraints = [models.UniqueConstraint(fields=["project", "digest"], name="one_value")]
        indexes = [
            models.Index(fields=["project", "question"], name="values_by_question"),
            # Of passages, those with a note. Only they can equal another value.
            models.Index(
                fields=["project", "question"], condition=Q(key__contains='"'), name="with_notes"
            ),
        ]


def value_field() -> "models.ForeignKey[Value | None]":
    """Return a column for a value. Those go only with their project, so it needs no index."""
    return models.ForeignKey(Value, models.DO_NOTHING, null=True, db_index=False, related_name="+")


class Assignment(models.Model):
    """Where one member stands with one item in one round."""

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
        # Counts towards the figures of its own round, and nothing else.
        PILOT = "pilot"
        # The work and the tie-breaks of a member whose answers are set aside.
        ASIDE = "aside"
        ASIDE_TIEBREAK = "aside_tie"

    KINDS_FOR_GOLD = (Kind.WORK, Kind.TIEBREAK)

    item = models.ForeignKey(Item, models.CASCADE, related_name="assignments", db_index=False)
    member = models.ForeignKey(Member, models.CASCADE, related_name="assignments", db_index=False)
    round = models.PositiveSmallIntegerField(db_default=0)
    kind = models.CharField(max_length=10, choices=Kind, db_default=Kind.WORK)
    status = models.CharField(max_length=10, choices=Status)

    # Whether they have seen the item's gold, a prediction or another's answer.
    exposed = models.BooleanField(db_default=False)
    assisted = models.BooleanField(db_default=False)
    # Exposure unknown.
    imported = models.BooleanField(db_default=False)
    load = models.ForeignKey(Load, models.DO_NOTHING, null=True, db_index=False, related_name="+")
    # The suggestion exactly as it was sent.
    suggestion = models.JSONField(null=True)
    # The ids of the questions that they were asked, if they were ever asked only some.
    asked = models.JSONField(null=True)
    # A follow-up: the ids of the questions that they have yet to answer on an item that they did.
    # It is empty while they cannot work. `annotation.answers.gold` derives it.
    due = models.JSONField(null=True)
    follow_up_skipped_at = models.DateTimeField(null=True)

    version = models.PositiveIntegerField(db_default=1, help_text="Of the first answer.")
    seconds = models.FloatField(null=True, help_text="Taken for the first answer.")
    flagged = models.BooleanField(db_default=False)
    comment = models.TextField(db_default="")
    flag_given_at = models.DateTimeField(null=True, help_text="When it was set or taken back.")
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
            models.Index(fields=["member", "id"], condition=Q(due__isnull=False), name="due"),
        ]


class Answer(models.Model):
    """One member's answer to one question of an item. A question that was never asked has none."""

    assignment = models.ForeignKey(
        Assignment, models.CASCADE, related_name="answers", db_index=False
    )
    question = question_field()
    # The latest value, which gold uses. None if it was left empty, or is no longer asked.
    value = value_field()
    # The last one before the member was exposed, which reliability uses.
    measured = value_field()
    # What was suggested, unless the suggestion had backed off.
    suggested = value_field()
    version = models.PositiveIntegerField(null=True, help_text="Of the first answer.")
    # When the value last changed. None while the row holds only a suggestion, or is not asked.
    changed_at = models.DateTimeField(null=True)

    class Meta:
        constraints = [
            models.UniqueConstraint(fields=["assignment", "question"], name="one_answer")
        ]


class Gold(models.Model):
    """How one question of an item is settled. An open question, or one not asked, has no row."""

    project = models.ForeignKey(Project, models.CASCADE, related_name="golds", db_index=False)
    item = models.ForeignKey(Item, models.CASCADE, related_name="golds", db_index=False)
    question = question_field()
    state = models.CharField(max_length=10, choices=Item.State)
    # None if it is disputed, excluded or model-labelled.
    value = value_field()
    # Whether an answer contradicts it.
    doubted = models.BooleanField(db_default=False)
    severity = models.FloatField(db_default=0, help_text="The mean distance between two answers.")
    decided_at = models.DateTimeField(null=True, help_text="When it was set by hand.")

    class Meta:
        constraints = [models.UniqueConstraint(fields=["item", "question"], name="one_gold")]
        indexes = [
            models.Index(fields=["project", "question", "state", "item"], name="gold_by_state"),
            models.Index(
                fields=["project", "question", "-severity", "item"],
                condition=Q(state="disputed"),
                name="worst_disputes",
            ),
        ]


class Revision(models.Model):
    """One save or skip as it was sent. Never changed."""

    assignment = models.ForeignKey(Assignment, models.CASCADE, related_name="revisions")
    member = models.ForeignKey(Member, models.CASCADE, related_name="+", db_index=False)
    # The keys of its values, by question id. None for a skip.
    answers = models.JSONField(null=True)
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
    """What annotators are offered for one question of an item. Any model can fill this table."""

    item = models.ForeignKey(Item, models.CASCADE, related_name="suggestions", db_index=False)
    question = question_field()
    # None if the suggestion backed off.
    value = value_field()
    # If it backed off: {"name": "Operations - Negative", "labels": [the label ids it leaves]}.
    partial = models.JSONField(null=True)
    confidence = models.FloatField(null=True)
    source = models.CharField(max_length=200)
    examples = models.JSONField(default=list, help_text="Ids of the gold items behind it.")

    class Meta:
        constraints = [models.UniqueConstraint(fields=["item", "question"], name="one_suggestion")]


class ModelLabel(models.Model):
    """A model's label that was accepted in place of people's answers. It is never gold.

    It stands while the item's `Gold` row for the question is in the state "model".
    """

    item = models.ForeignKey(Item, models.CASCADE, related_name="model_labels", db_index=False)
    question = question_field()
    value = models.ForeignKey(Value, models.DO_NOTHING, db_index=False, related_name="+")
    # The model's name. It is empty if the label came from an export, and `load` then says which.
    model = models.CharField(max_length=200, blank=True)
    load = models.ForeignKey(Load, models.DO_NOTHING, null=True, db_index=False, related_name="+")

    class Meta:
        constraints = [models.UniqueConstraint(fields=["item", "question"], name="one_model_label")]
