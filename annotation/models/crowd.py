from django.db import models
from django.utils import timezone

from annotation.models.projects import Member, Project


class Crowd(models.Model):
    """A class or a Prolific study, whose people all come in by one link."""

    class Source(models.TextChoices):
        CLASS = "class", "A class"
        PROLIFIC = "prolific", "Prolific"
        SIGNED = "prolific_signed", "Prolific, with signed links"

    project = models.ForeignKey(Project, models.CASCADE, related_name="crowds")
    name = models.CharField(max_length=200)
    source = models.CharField(max_length=20, choices=Source)
    # For signed links: the Prolific workspace that the study must belong to.
    workspace = models.CharField(max_length=24, blank=True)
    consent = models.TextField()
    quota = models.PositiveIntegerField(null=True, help_text="Answers from each person.")
    places = models.PositiveIntegerField()
    idle_minutes = models.PositiveIntegerField(help_text="Until someone loses their place.")
    is_open = models.BooleanField(default=True)
    created_at = models.DateTimeField(default=timezone.now)

    @property
    def is_prolific(self) -> bool:
        return self.source != self.Source.CLASS


class CrowdLink(models.Model):
    """The way into a crowd and out of it. Archives leave it behind."""

    crowd = models.OneToOneField(Crowd, models.CASCADE, related_name="link")
    # With the installation's secret key it gives the link's secret, of which this is the hash.
    salt = models.CharField(max_length=40)
    digest = models.CharField(max_length=64, unique=True)
    finished_code = models.CharField(max_length=40)
    failed_code = models.CharField(max_length=40)
    no_work_code = models.CharField(max_length=40)
    # Where people are sent at the end. "{code}" in it stands for their code.
    exit_address = models.TextField(blank=True)


class Worker(models.Model):
    """A member who came in by a crowd's link."""

    class Outcome(models.TextChoices):
        FINISHED = "finished"
        NO_WORK = "no_work"
        # They stopped, or were away for too long. They may come back if there is a place.
        LEFT = "left"
        # An admin has said that Prolific lists their submission as returned or timed out.
        RETURNED = "returned"

    crowd = models.ForeignKey(Crowd, models.CASCADE, related_name="workers")
    member = models.OneToOneField(Member, models.CASCADE, related_name="worker")
    # The name that they gave, or Prolific's ids. Pseudonymising empties all three.
    participant = models.CharField(max_length=200)
    submission = models.CharField(max_length=24, blank=True)
    study = models.CharField(max_length=24, blank=True)
    consent = models.TextField(help_text="The text that they agreed to.")
    consented_at = models.DateTimeField(default=timezone.now)
    tries = models.PositiveSmallIntegerField(default=1, help_text="At the training round.")
    # When they last took their place. Later signs of life are in their assignments.
    admitted_at = models.DateTimeField(default=timezone.now)
    # Why their member is paused. It means nothing while that is active.
    outcome = models.CharField(max_length=10, choices=Outcome, blank=True)
    ended_at = models.DateTimeField(null=True)


class PayList(models.Model):
    """A list that was made for Prolific's bulk approval or bulk bonus."""

    class Kind(models.TextChoices):
        APPROVAL = "approval"
        BONUS = "bonus"

    crowd = models.ForeignKey(Crowd, models.CASCADE, related_name="pay_lists")
    kind = models.CharField(max_length=10, choices=Kind)
    author = models.ForeignKey(Member, models.SET_NULL, null=True, related_name="+")
    created_at = models.DateTimeField(default=timezone.now)


class PayLine(models.Model):
    pay_list = models.ForeignKey(PayList, models.CASCADE, related_name="lines")
    worker = models.ForeignKey(Worker, models.CASCADE, related_name="pay_lines")
    cents = models.PositiveBigIntegerField(default=0, help_text="0 in an approval list.")
