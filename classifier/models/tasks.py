from django.db import models
from django.utils import timezone

from annotation.models import Project


class Task(models.Model):
    """A request that only a worker can meet, and its result."""

    class Kind(models.TextChoices):
        TEXTS = "texts"
        PAPER = "paper"
        PREVALENCE = "prevalence"
        CURVE = "curve"
        LLM_PARTS = "llm_parts"
        LLM_ESTIMATE = "llm_estimate"

    project = models.ForeignKey(Project, models.CASCADE, related_name="model_tasks")
    question = models.PositiveIntegerField(null=True, default=1, help_text="None for all.")
    kind = models.CharField(max_length=12, choices=Kind)
    request = models.JSONField()
    upload = models.BinaryField(null=True)
    # For figures: the project's `versions.change_count` when it was asked for.
    stamp = models.BigIntegerField(default=0)
    result = models.JSONField(null=True)
    error = models.TextField(blank=True)
    created_at = models.DateTimeField(default=timezone.now)
    finished_at = models.DateTimeField(null=True)

    @property
    def status(self) -> str:
        return "waiting" if self.finished_at is None else "failed" if self.error else "done"
