from django.db import models
from django.utils import timezone

from annotation.codebook import Codebook
from annotation.models import Member, Project
from annotation.models.answers import question_field


class Release(models.Model):
    """The gold standard, frozen under a name."""

    project = models.ForeignKey(Project, models.CASCADE, related_name="releases", db_index=False)
    name = models.CharField(max_length=100)
    note = models.TextField(blank=True)
    author = models.ForeignKey(Member, models.SET_NULL, null=True, related_name="+")
    version = models.PositiveIntegerField(help_text="Of the codebook.")
    created_at = models.DateTimeField(default=timezone.now)
    # None while its rows are being written.
    frozen_at = models.DateTimeField(null=True)
    count = models.PositiveIntegerField(default=0)

    class Meta:
        constraints = [models.UniqueConstraint(fields=["project", "name"], name="one_release")]

    def __str__(self) -> str:
        return self.name

    @property
    def codebook(self) -> Codebook:
        """The codebook as it was frozen."""
        return self.project.codebook_at(self.version)


class ReleaseRow(models.Model):
    """An item with its gold. It refers to nothing and names nobody, so no change can reach it."""

    release = models.ForeignKey(Release, models.CASCADE, related_name="rows", db_index=False)
    number = models.PositiveIntegerField()
    key = models.TextField()
    text = models.TextField()
    target = models.TextField()
    document = models.TextField()
    date = models.DateField(null=True)
    # JSON as text, because PostgreSQL would reorder the keys.
    metadata = models.TextField()
    # JSON too. By question id: the value's key, its cell, its origin, the reason and the note.
    gold = models.TextField(db_default="")
    split = models.CharField(max_length=5)

    class Meta:
        constraints = [models.UniqueConstraint(fields=["release", "number"], name="one_row")]
        indexes = [models.Index(fields=["release", "key", "target"], name="row_by_item")]


class Comparison(models.Model):
    """What changed between two releases. They never change, so it is worked out once."""

    old = models.ForeignKey(Release, models.CASCADE, related_name="+", db_index=False)
    new = models.ForeignKey(Release, models.CASCADE, related_name="+")
    # How many items there are of each kind of change, and "same"; and the same under "questions",
    # by question id. None until that is known.
    counts = models.JSONField(null=True)

    class Meta:
        constraints = [models.UniqueConstraint(fields=["old", "new"], name="one_comparison")]


class Change(models.Model):
    """One question of one item whose gold differs between two releases."""

    class Kind(models.TextChoices):
        CHANGED = "changed"
        REMOVED = "removed"
        ADDED = "added"

    comparison = models.ForeignKey(Comparison, models.CASCADE, related_name="changes")
    question = question_field()
    kind = models.CharField(max_length=10, choices=Kind)
    key = models.TextField()
    text = models.TextField()
    target = models.TextField()
    before = models.TextField()
    after = models.TextField()
