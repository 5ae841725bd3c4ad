from django.db import models, transaction
from django.utils import timezone

from annotation.jobs.kinds import KINDS
from annotation.models.projects import Project


class Job(models.Model):
    """Background work. It is due while `wanted` is ahead of `done`."""

    name = models.CharField(max_length=100, unique=True)
    kind = models.CharField(max_length=40)
    project = models.ForeignKey(Project, models.CASCADE, null=True, related_name="jobs")
    # Passed to the job's function by name. They tell apart jobs of one kind in one project.
    arguments = models.JSONField(db_default={})
    wanted = models.BigIntegerField(db_default=0)
    done = models.BigIntegerField(db_default=0)

    not_before = models.DateTimeField(null=True)
    queued_at = models.DateTimeField(null=True)
    # Its worker keeps renewing this; if the worker dies, it runs out and another takes over.
    leased_until = models.DateTimeField(null=True)
    started_at = models.DateTimeField(null=True)
    finished_at = models.DateTimeField(null=True)
    failures = models.PositiveIntegerField(db_default=0)
    error = models.TextField(db_default="")
    progress = models.FloatField(null=True)
    step = models.CharField(max_length=200, db_default="")

    @property
    def is_behind(self) -> bool:
        return self.wanted > self.done

    @property
    def title(self) -> str:
        return KINDS[self.kind].title

    @property
    def state(self) -> str:
        if not self.is_behind:
            return "done"
        if self.leased_until and self.leased_until > timezone.now():
            return "running"
        return "failing" if self.failures else "waiting"

    def show_progress(self, step: str, share: float) -> None:
        with transaction.atomic():
            Job.objects.filter(pk=self.pk).update(progress=share, step=step)
