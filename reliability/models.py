from django.db import models

from annotation.models import Project


class Report(models.Model):
    """A project's report as last computed: of all its answers, or of those that filters select."""

    project = models.ForeignKey(Project, models.CASCADE, related_name="reports", db_index=False)
    # A digest of the filters, and empty without any.
    key = models.CharField(max_length=64)
    # The id of one of several questions, whose report is kept apart. 0 is the whole.
    question = models.PositiveIntegerField(db_default=0, default=0)
    filters = models.JSONField(default=dict)
    # How many changes the project had seen when its answers were read.
    changes = models.BigIntegerField(default=-1)
    computed_at = models.DateTimeField(null=True)
    # Two parts of `report.packed.Packed`. The other two are its `pieces`.
    summary = models.TextField(default="")
    tables = models.TextField(default="")

    class Meta:
        constraints = [
            models.UniqueConstraint(fields=["project", "key", "question"], name="one_report")
        ]


class ReportPiece(models.Model):
    """A piece of a large part of a report, so that no download holds that part in memory."""

    report = models.ForeignKey(Report, models.CASCADE, related_name="pieces")
    # "body" or "pairs". A part's pieces are in the order of their ids.
    part = models.CharField(max_length=8)
    data = models.BinaryField()
