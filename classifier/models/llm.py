from django.db import models
from django.utils import timezone

from annotation.codebook import Codebook
from annotation.models import Item, Member, Project
from classifier.models.predictors import Predictor


class Endpoint(models.Model):
    """An OpenAI-compatible address of the installation. It never changes: add another instead."""

    url = models.CharField(max_length=500, unique=True)
    # Encrypted with the installation's secret key. Backups leave this table out.
    locked_key = models.TextField(blank=True)
    created_at = models.DateTimeField(default=timezone.now)


class Consent(models.Model):
    """An admin's agreement that the project's texts may go to one address."""

    project = models.ForeignKey(Project, models.CASCADE, related_name="llm_consents")
    url = models.CharField(max_length=500)
    author = models.ForeignKey(Member, models.SET_NULL, null=True, related_name="+")
    created_at = models.DateTimeField(default=timezone.now)

    class Meta:
        constraints = [models.UniqueConstraint(fields=["project", "url"], name="one_consent")]


class SplitText(models.Model):
    """The part, tuning or sealed, to which a text and all its copies belong for good."""

    project = models.ForeignKey(Project, models.CASCADE, related_name="split_texts", db_index=False)
    fingerprint = models.BigIntegerField()
    sealed = models.BooleanField()

    class Meta:
        constraints = [
            models.UniqueConstraint(fields=["project", "fingerprint"], name="one_split_text")
        ]
        indexes = [
            models.Index(
                fields=["project", "fingerprint"],
                condition=models.Q(sealed=False),
                name="tuning_texts",
            )
        ]


class Prompt(models.Model):
    """One version of what a named language model is told, and how it is asked. It never changes."""

    project = models.ForeignKey(Project, models.CASCADE, related_name="prompts")
    name = models.CharField(max_length=200)
    number = models.PositiveIntegerField()
    author = models.ForeignKey(Member, models.SET_NULL, null=True, related_name="+")
    created_at = models.DateTimeField(default=timezone.now)

    model = models.CharField(max_length=200, help_text="As its provider calls it.")
    instructions = models.TextField(blank=True)
    nearest = models.PositiveSmallIntegerField(help_text="Gold examples to show with each item.")
    temperature = models.FloatField()
    max_tokens = models.PositiveIntegerField(help_text="Of one reply.")

    codebook_version = models.PositiveIntegerField()
    text = models.TextField(help_text="The system message.")
    # Text, since PostgreSQL does not keep the order of keys, and the reason must come first.
    schema = models.TextField()
    # One for each question with labels. They hold this version's predictions and no other's.
    predictors = models.ManyToManyField(Predictor, related_name="prompts")

    class Meta:
        constraints = [
            models.UniqueConstraint(fields=["project", "name", "number"], name="one_prompt")
        ]

    def __str__(self) -> str:
        return f"{self.name} v{self.number}"

    @property
    def codebook(self) -> Codebook:
        return self.project.codebook_at(self.codebook_version)


class PromptExample(models.Model):
    """An item of the tuning part that a version may show, with the gold that it had then."""

    prompt = models.ForeignKey(Prompt, models.CASCADE, related_name="examples")
    item = models.ForeignKey(Item, models.CASCADE, related_name="+")
    answers = models.JSONField(help_text="The keys of its values, by question id.")


class Run(models.Model):
    """A request that one version code some items. It asks only about those with no reply."""

    class Part(models.TextChoices):
        TUNING = "tuning", "the tuning part"
        VALIDATION = "validation", "the sealed part"
        ALL = "all", "all items"

    class State(models.TextChoices):
        RUNNING = "running"
        PAUSED = "paused"
        DONE = "done"

    prompt = models.ForeignKey(Prompt, models.CASCADE, related_name="runs")
    url = models.CharField(max_length=500)
    author = models.ForeignKey(Member, models.SET_NULL, null=True, related_name="+")
    created_at = models.DateTimeField(default=timezone.now)

    part = models.CharField(max_length=10, choices=Part)
    limit = models.PositiveIntegerField(null=True, help_text="A random sample of so many items.")
    repeats = models.PositiveSmallIntegerField(default=1, help_text="Replies for each item.")
    cap = models.BigIntegerField(null=True, help_text="The most tokens that it may use.")
    at_once = models.PositiveSmallIntegerField(help_text="The most calls at a time.")
    timeout = models.FloatField(help_text="Seconds to wait for one reply.")

    state = models.CharField(max_length=10, choices=State, default=State.RUNNING)
    # Why it paused, or what it is waiting for.
    note = models.TextField(blank=True)
    # The last sign of life of the command that works on it. None if it is left to a worker.
    command_seen_at = models.DateTimeField(null=True)
    finished_at = models.DateTimeField(null=True)
    total = models.PositiveIntegerField(default=0, help_text="The calls that it has to make.")
    answered = models.PositiveIntegerField(default=0)
    failed = models.PositiveIntegerField(default=0)
    tokens = models.BigIntegerField(default=0)
    # How the requests had to be changed before the server took them, in sentences.
    adjustments = models.JSONField(default=list)

    @property
    def calls_made(self) -> int:
        return self.answered + self.failed


class Reply(models.Model):
    """What came of asking one version about one item: its answers, or a failure."""

    class Failure(models.TextChoices):
        REFUSAL = "refusal", "The model refused"
        FILTERED = "filtered", "The provider's content filter stopped it"
        LENGTH = "length", "The reply ran out of tokens"
        BROKEN = "broken", "The reply did not fit the schema"
        MISQUOTED = "misquoted", "A quotation is not in the text"
        # These say nothing of the model, so a later run asks again.
        CUT_PROMPT = "cut_prompt", "The server cut the prompt short"
        REJECTED = "rejected", "The server rejected the request"
        NO_REPLY = "no_reply", "No reply came"

    ASKED_AGAIN = (Failure.CUT_PROMPT, Failure.REJECTED, Failure.NO_REPLY)

    prompt = models.ForeignKey(Prompt, models.CASCADE, related_name="replies", db_index=False)
    item = models.ForeignKey(Item, models.CASCADE, related_name="+")
    repeat = models.PositiveSmallIntegerField(help_text="0 for the one that gives the prediction.")
    run = models.ForeignKey(Run, models.CASCADE, related_name="replies")
    created_at = models.DateTimeField(default=timezone.now)

    # The keys of its values, by question id. None for a failure.
    answers = models.JSONField(null=True)
    reason = models.TextField(blank=True)
    failure = models.CharField(max_length=10, choices=Failure, blank=True)
    detail = models.TextField(blank=True, help_text="Of the failure.")

    raw = models.TextField(blank=True)
    # As the server reported them.
    model = models.CharField(max_length=200, blank=True)
    system_fingerprint = models.CharField(max_length=200, blank=True)
    prompt_tokens = models.PositiveIntegerField(null=True)
    reply_tokens = models.PositiveIntegerField(null=True)

    class Meta:
        constraints = [
            models.UniqueConstraint(fields=["prompt", "repeat", "item"], name="one_reply")
        ]
        indexes = [
            models.Index(
                fields=["prompt", "failure"], condition=~models.Q(failure=""), name="failed_replies"
            )
        ]
