from django.db import models
from django.utils import timezone

from annotation.models import Load, Member, Project
from classifier.models import Predictor


class Upload(models.Model):
    """Files or rows given to a project, from their preview to their undoing."""

    class Status(models.TextChoices):
        READING = "reading"
        # It cannot be loaded as it is; `problem` says why.
        REFUSED = "refused"
        READY = "ready"
        LOADING = "loading"
        LOADED = "loaded"
        UNDOING = "undoing"
        UNDONE = "undone"

    project = models.ForeignKey(Project, models.CASCADE, related_name="uploads")
    author = models.ForeignKey(Member, models.SET_NULL, null=True, related_name="+")
    undone_by = models.ForeignKey(Member, models.SET_NULL, null=True, related_name="+")
    name = models.TextField()
    status = models.CharField(max_length=10, choices=Status)
    created_at = models.DateTimeField(default=timezone.now)

    options = models.JSONField(default=dict)
    replace = models.BooleanField(default=False)
    # What the files were understood to be, and what loading them will do or has done.
    preview = models.JSONField(default=list)
    summary = models.JSONField(default=dict)
    problem = models.JSONField(default=dict)

    # Set from the first write until the load is undone. Its items have the ids in (after, last].
    load = models.OneToOneField(Load, models.SET_NULL, null=True, related_name="upload")
    after_item_id = models.BigIntegerField(default=0)
    last_item_id = models.BigIntegerField(null=True)
    new_member_ids = models.JSONField(default=list)
    # Once an undo has passed its check, it is finished even if it is killed and run again.
    undo_begun = models.BooleanField(default=False)

    @property
    def is_draft(self) -> bool:
        return self.status in (self.Status.READY, self.Status.REFUSED)

    @property
    def is_busy(self) -> bool:
        return self.status in (self.Status.READING, self.Status.LOADING, self.Status.UNDOING)


class FilePiece(models.Model):
    """Part of a file that waits to be loaded. The database is all that web and worker share."""

    upload = models.ForeignKey(Upload, models.CASCADE, related_name="pieces")
    file_number = models.PositiveIntegerField()
    name = models.TextField()
    data = models.BinaryField()


class DraftDocument(models.Model):
    """A document's sentences, which can be joined and split until it is loaded."""

    upload = models.ForeignKey(Upload, models.CASCADE, related_name="documents")
    name = models.TextField()
    sentences = models.JSONField()
    count = models.PositiveIntegerField()
    edited = models.BooleanField(default=False)


class Overwritten(models.Model):
    """What one batch of a load changed in items that were there before, as it was."""

    upload = models.ForeignKey(Upload, models.CASCADE, related_name="overwritten")
    items = models.JSONField()
    assignments = models.JSONField()
    metadata = models.JSONField(null=True)


class PredictionBatch(models.Model):
    """One batch of predictions that a load wrote, and those that it replaced."""

    upload = models.ForeignKey(Upload, models.CASCADE, related_name="prediction_batches")
    predictor = models.ForeignKey(Predictor, models.CASCADE, related_name="+")
    item_ids = models.JSONField()
    last_id = models.BigIntegerField()
    replaced = models.JSONField()
