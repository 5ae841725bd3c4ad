from django.db import models
from django.db.models import Q
from django.utils import timezone

from annotation.models.projects import Member, Project


class Load(models.Model):
    """One upload or run of `load`."""

    project = models.ForeignKey(Project, models.CASCADE, related_name="loads")
    author = models.ForeignKey(Member, models.SET_NULL, null=True, related_name="+")
    name = models.TextField()
    created_at = models.DateTimeField(default=timezone.now)
    finished_at = models.DateTimeField(null=True)


class Document(models.Model):
    project = models.ForeignKey(Project, models.CASCADE, related_name="documents", db_index=False)
    name = models.TextField()
    # If anyone is named here, nobody else is served its items.
    assignees = models.ManyToManyField(Member, related_name="assigned_documents")

    class Meta:
        constraints = [models.UniqueConstraint(fields=["project", "name"], name="one_document")]

    def __str__(self) -> str:
        return self.name


class Round(models.Model):
    """A pilot, or a round of coding again. The first coding is round 0 and has no row."""

    project = models.ForeignKey(Project, models.CASCADE, related_name="rounds")
    number = models.PositiveSmallIntegerField()
    name = models.CharField(max_length=200)
    created_at = models.DateTimeField(default=timezone.now)
    version = models.PositiveIntegerField(null=True, help_text="Of the codebook, at its start.")
    # While its items are being sent back: the ids of their "question" and "labels".
    sending = models.JSONField(null=True)

    is_pilot = models.BooleanField(db_default=False, default=False)
    # A pilot is for these people, or for whoever annotates while it is open.
    annotators = models.ManyToManyField(Member, related_name="pilots")
    is_for_everyone = models.BooleanField(db_default=True, default=True)
    drawn_by = models.TextField(db_default="", default="", help_text="A metadata column.")
    ended_at = models.DateTimeField(null=True)

    # Those who were at its meeting, and so have seen the others' answers.
    attendees = models.ManyToManyField(Member, related_name="meetings")
    discussed_at = models.DateTimeField(null=True)

    class Meta:
        constraints = [models.UniqueConstraint(fields=["project", "number"], name="one_round")]

    @property
    def is_sending(self) -> bool:
        return self.sending is not None

    @property
    def is_open(self) -> bool:
        """Whether it is a pilot that has not ended."""
        return self.is_pilot and self.ended_at is None


class SeenText(models.Model):
    """A text whose answers, gold or prediction a member has seen. It covers every copy."""

    member = models.ForeignKey(Member, models.CASCADE, related_name="seen_texts", db_index=False)
    fingerprint = models.BigIntegerField()
    target = models.TextField(db_default="")

    class Meta:
        constraints = [
            models.UniqueConstraint(
                fields=["member", "fingerprint", "target"], name="one_seen_text"
            )
        ]


class Item(models.Model):
    """One text to answer. Defaults are in the database, so bulk loads insert few columns."""

    class State(models.TextChoices):
        OPEN = "open"
        DISPUTED = "disputed"
        EXCLUDED = "excluded"
        # A model's label stands in for people's answers. It is not gold.
        MODEL = "model", "Model-labelled"
        # These have gold, and say how they came by it.
        AGREED = "agreed"
        SINGLE = "single"
        PRINCIPAL = "principal"
        DECIDED = "decided"
        IMPORTED = "imported"

    STATES_WITH_GOLD = (State.AGREED, State.SINGLE, State.PRINCIPAL, State.DECIDED, State.IMPORTED)

    project = models.ForeignKey(
        Project, models.CASCADE, related_name="stored_items", db_index=False
    )
    key = models.TextField(help_text="The user's own id.")
    text = models.TextField()
    target = models.TextField(db_default="")
    date = models.DateField(null=True)
    metadata = models.JSONField(null=True)
    document = models.ForeignKey(Document, models.CASCADE, null=True, db_index=False)
    position = models.PositiveIntegerField(db_default=0)

    # A seeded hash of the text: duplicates share it, and it is their blind draw.
    fingerprint = models.BigIntegerField()
    blind = models.BooleanField(db_default=False)
    chance = models.FloatField(db_default=0)
    # Items are served by rising rank.
    rank = models.BigIntegerField()
    round = models.PositiveSmallIntegerField(db_default=0)
    # A guideline example or training item, which counts as seen by everyone.
    public = models.BooleanField(db_default=False)
    training = models.BooleanField(db_default=False)
    # Raised when a curator asks for one more answer.
    min_answers = models.PositiveSmallIntegerField(db_default=0)
    flagged = models.BooleanField(db_default=False)

    # `annotation.answers.gold` derives these from the above, the answers and the gold. With several
    # questions they sum up all of them: an item is disputed, say, if any question is.
    state = models.CharField(max_length=10, choices=State, db_default=State.OPEN)
    doubted = models.BooleanField(db_default=False)
    severity = models.FloatField(db_default=0)
    answer_count = models.PositiveIntegerField(db_default=0)
    vacancies = models.PositiveIntegerField(db_default=0)
    # The ids of the questions for the next free place. None if all lack as many answers.
    ask = models.JSONField(null=True)
    labelled_at = models.DateTimeField(null=True, help_text="When it first had an answer or gold.")

    class Meta:
        constraints = [
            models.UniqueConstraint(fields=["project", "key", "target"], name="one_item")
        ]
        indexes = [
            models.Index(fields=["project", "rank"], condition=Q(vacancies__gt=0), name="to_serve"),
            models.Index(fields=["project", "state", "-severity", "id"], name="by_state"),
            models.Index(fields=["project", "fingerprint", "blind"], name="by_fingerprint"),
            models.Index(
                fields=["project", "fingerprint", "target"],
                condition=Q(public=True),
                name="public_texts",
            ),
            models.Index(
                fields=["document", "position"],
                condition=Q(document__isnull=False),
                name="in_order",
            ),
            models.Index(fields=["project", "id"], condition=Q(blind=True), name="blind"),
            models.Index(fields=["project"], condition=Q(doubted=True), name="doubted"),
            models.Index(fields=["project"], condition=Q(flagged=True), name="flagged"),
            models.Index(fields=["project"], condition=Q(training=True), name="training"),
            # SQLite reads a whole project by the last index that fits. This one has the rows in
            # their stored order, which is ten times as quick, so no other that fits may follow it.
            models.Index(fields=["project"], name="in_project"),
        ]


class PilotItem(models.Model):
    """An item that was drawn for a pilot. Its state, gold and round stay those of the study."""

    round = models.ForeignKey(Round, models.CASCADE, related_name="draws", db_index=False)
    item = models.ForeignKey(Item, models.CASCADE, related_name="draws")
    # Everyone gets them in this order, so that a pilot that ends early has pairs of answers.
    turn = models.PositiveIntegerField()

    class Meta:
        constraints = [models.UniqueConstraint(fields=["round", "turn"], name="one_turn")]
