from django.db import models
from django.db.models import Q
from django.utils import timezone

from annotation.models import Item, Member, Project, Revision
from annotation.models.answers import question_field, value_field


class Curation(models.Model):
    """How far curation has got. A project without a row has the defaults."""

    project = models.OneToOneField(Project, models.CASCADE, related_name="+")
    checked_version = models.PositiveIntegerField(
        default=1, help_text="Gold has been checked against the codebook's changes up to this."
    )

    @classmethod
    def of(cls, project: Project) -> "Curation":
        return cls.objects.filter(project=project).first() or cls(project=project)


class Batch(models.Model):
    """Gold proposed for all disputes of one question at once, and what became of it."""

    class Method(models.TextChoices):
        DAWID_SKENE = "dawid_skene", "Dawid and Skene"
        MAJORITY = "majority", "Majority"

    class Status(models.TextChoices):
        PROPOSING = "proposing"
        PROPOSED = "proposed"
        ACCEPTING = "accepting"
        ACCEPTED = "accepted"
        UNDOING = "undoing"
        UNDONE = "undone"

    project = models.ForeignKey(Project, models.CASCADE, related_name="batches")
    question = question_field()
    # Whoever last acted on it.
    author = models.ForeignKey(Member, models.SET_NULL, null=True, related_name="+")
    method = models.CharField(max_length=12, choices=Method)
    status = models.CharField(max_length=10, choices=Status, default=Status.PROPOSING)
    version = models.PositiveIntegerField(help_text="Of the codebook.")
    created_at = models.DateTimeField(default=timezone.now)
    # Proposals by whole percent of confidence, from 0 to 100. Ties are not among them.
    histogram = models.JSONField(default=list)
    ties = models.PositiveIntegerField(default=0)
    threshold = models.FloatField(null=True)
    accepted = models.PositiveIntegerField(default=0)

    @property
    def question_name(self) -> str:
        return self.project.codebook.by_id[self.question].name


class Proposal(models.Model):
    batch = models.ForeignKey(Batch, models.CASCADE, related_name="proposals", db_index=False)
    item = models.ForeignKey(Item, models.CASCADE, related_name="+")
    value = value_field()
    confidence = models.FloatField()
    answer_count = models.PositiveIntegerField()

    class Meta:
        indexes = [models.Index(fields=["batch", "confidence", "id"], name="by_confidence")]


class Decision(models.Model):
    """One thing that a curator did to an item. Its rulings say what became of each question."""

    class Outcome(models.TextChoices):
        GOLD = "gold", "Decided"
        MORE = "more", "Asked for one more answer"
        EXCLUDE = "exclude", "Excluded"
        EXAMPLE = "example", "Added to the guidelines"

    class Reason(models.TextChoices):
        SLIP = "slip", "Slip"
        GAP = "gap", "Guideline gap"
        AMBIGUOUS = "ambiguous", "Truly ambiguous"

    project = models.ForeignKey(Project, models.CASCADE, related_name="decisions")
    item = models.ForeignKey(Item, models.CASCADE, related_name="decisions")
    author = models.ForeignKey(Member, models.SET_NULL, null=True, related_name="+", db_index=False)
    outcome = models.CharField(max_length=10, choices=Outcome)
    reason = models.CharField(max_length=10, choices=Reason, blank=True, db_default="")
    note = models.TextField(blank=True, db_default="")
    version = models.PositiveIntegerField(help_text="Of the codebook.")
    # Revisions are only ever added, so the item's newest one stands for all that were seen.
    revision = models.ForeignKey(Revision, models.SET_NULL, null=True, related_name="+")
    batch = models.ForeignKey(Batch, models.CASCADE, null=True, related_name="decisions")
    confidence = models.FloatField(null=True)
    key = models.CharField(max_length=200, null=True)  # noqa: DJ001 - most have none
    created_at = models.DateTimeField(default=timezone.now)
    undone_at = models.DateTimeField(null=True)
    previous_min_answers = models.PositiveSmallIntegerField(db_default=0)

    class Meta:
        constraints = [
            models.UniqueConstraint(
                fields=["author", "key"],
                condition=Q(key__isnull=False),
                name="one_decision_per_key",
            )
        ]


class Ruling(models.Model):
    """What a decision did to one question, with what it takes to undo that."""

    decision = models.ForeignKey(Decision, models.CASCADE, related_name="rulings", db_index=False)
    question = question_field()
    # None where it set no gold: the item was excluded or let in again, or a filter changed.
    value = value_field()
    previous_state = models.CharField(max_length=10, choices=Item.State)
    previous_gold = value_field()
    previous_decided_at = models.DateTimeField(null=True)

    class Meta:
        constraints = [models.UniqueConstraint(fields=["decision", "question"], name="one_ruling")]


class Claim(models.Model):
    """An item that a curator has before them, which others are not given for a while."""

    item = models.OneToOneField(Item, models.CASCADE, related_name="+")
    member = models.ForeignKey(Member, models.CASCADE, related_name="+")
    expires_at = models.DateTimeField()
