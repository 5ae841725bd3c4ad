"""What the models of a project are doing, and which embedding model they use."""

import os
from pathlib import PurePath
from typing import Any

from django.db.models import F

from annotation.models import Project
from classifier.learn import embeddings
from classifier.models import ModelOptions, Predictor


def activity(project: Project, options: ModelOptions) -> dict[str, Any] | None:
    """The `step` under way, its `progress` from 0 to 1, and whether it is `failing`."""
    behind = project.jobs.filter(wanted__gt=F("done")).order_by("-failures", "-started_at")
    job = behind.filter(kind="train").first() or behind.filter(kind="label").first()
    if job is None:
        return None
    if job.kind == "label" and options.active:
        done = min(options.active.prediction_count, project.item_count)
        step = f"Labelling: {done:,} of {project.item_count:,} items"
        progress: float | None = done / max(project.item_count, 1)
    else:
        step = (job.step or "Starting") if job.state == "running" else "Waiting for a worker"
        step, progress = f"Training: {step[0].lower()}{step[1:]}", job.progress
    return {"step": step, "progress": progress, "failing": job.failures > 0}


def embedding_in_words(version: Predictor | None) -> str:
    setting = os.environ.get(embeddings.SETTING, "").strip()
    if version and version.embedding:
        return f"It reads words, characters and sentence embeddings from {version.embedding}."
    if setting.lower() == "off":
        return "It reads words and characters only: sentence embeddings are turned off."
    if version:
        return (
            "It reads words and characters only: no embedding model could be had when it trained."
        )
    name = PurePath(setting or embeddings.DEFAULT_MODEL).name
    return f"It will read words and characters, and sentence embeddings from {name} if it can."
