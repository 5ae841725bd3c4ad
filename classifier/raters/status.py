"""What the models of a project are doing, why they are silent, and which embeddings they use."""

import os
from pathlib import PurePath
from typing import Any

from django.db.models import F

from annotation.codebook import Question
from annotation.models import Project, Suggestion
from classifier.learn import MIN_SCORED, embeddings
from classifier.models import ModelOptions, Predictor
from classifier.production.language import embedding_of
from classifier.raters import versions

NEXT_ITEMS = 500


def describe_activity(
    project: Project, options: ModelOptions | None = None
) -> dict[str, Any] | None:
    """Return the `step` under way, its `progress` from 0 to 1, and whether it is `failing`."""
    behind = project.jobs.filter(wanted__gt=F("done")).order_by("-failures", "-started_at")
    job = behind.filter(kind="train").first() or behind.filter(kind="label").first()
    if job is None:
        return None
    if job.kind == "label" and options and options.active:
        done = min(options.active.prediction_count, project.item_count)
        step = f"Labelling: {done:,} of {project.item_count:,} items"
        progress: float | None = done / max(project.item_count, 1)
    else:
        step = (job.step or "Starting") if job.state == "running" else "Waiting for a worker"
        work = "Training" if job.kind == "train" else "Predicting"
        step, progress = f"{work}: {step[0].lower()}{step[1:]}", job.progress
    return {"step": step, "progress": progress, "failing": job.failures > 0}


def silence(project: Project, options: ModelOptions) -> str | None:
    """Return why annotators get no suggestions for a question, or None if they do."""
    source = options.source
    if source is None:
        return "There is no model to suggest yet." if options.suggest else "They are turned off."
    if not source.is_outside and source.is_scored and not source.beats_base_rates:
        return (
            f"On the held-out gold of {source.scored_count:,} texts, {source.name} did not do "
            "clearly better than going by how common each label is."
        )
    if not options.trusts(source):
        return (
            f"A model must first be scored on held-out gold. That takes {MIN_SCORED} different "
            "texts whose gold was made with no suggestion or prediction in view, and "
            f"{source.name} had {source.scored_count}."
        )
    waiting = project.items.filter(blind=False, vacancies__gt=0).order_by("rank")
    next_ids = list(waiting.values_list("id", flat=True)[:NEXT_ITEMS])
    if not next_ids:
        return "Blind items get none, and no other item is waiting for an answer."
    if Suggestion.objects.filter(item__in=next_ids, question=options.question).exists():
        return None
    if project.jobs.filter(kind__in=["train", "label", "suggest"], wanted__gt=F("done")).exists():
        return "A worker has yet to make them."
    unsure = f"{source.name} has no answer that is sure enough for the items that come next"
    if options.asked.ask_if:
        return f"{unsure}, or they are predicted not to be asked this question."
    return f"{unsure}."


def lost_networks(project: Project, question: Question | None) -> list[str]:
    """Return a sentence for each question whose thorough model came without its networks."""
    own = versions.listed(project, question).exclude(encoder="").order_by("number")
    latest = {one.question: one for one in own.only("project", "question", "name", "encoder")}
    return [versions.lost_networks(one) for one in latest.values() if one.lacks_networks]


def describe_embedding(project: Project, version: Predictor | None) -> str:
    setting = os.environ.get(embeddings.SETTING, "").strip()
    if version and version.embedding:
        return f"It reads words, characters and sentence embeddings from {version.embedding}."
    if setting.lower() == "off":
        return "It reads words and characters only: sentence embeddings are turned off."
    if version:
        return (
            "It reads words and characters only: no embedding model could be had when it trained."
        )
    name = PurePath(setting or embedding_of(project)).name
    return f"It will read words and characters, and sentence embeddings from {name} if it can."
