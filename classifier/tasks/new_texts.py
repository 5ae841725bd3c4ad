"""Predictions for texts that are not in the project. Workers only."""

from functools import cache
from typing import Any

from annotation.errors import InputError
from annotation.models import Job
from classifier.learn import Example
from classifier.models import ModelOptions, Task
from classifier.tasks import tasks
from classifier.training import weights


def texts_job(job: Job) -> None:
    project = job.project
    assert project
    question, load_model = project.codebook.question(), cache(weights.load_model)
    # Without the cache: these texts are not the project's.
    embedder = weights.load_embedder(None)

    def answer(task: Task) -> dict[str, Any]:
        options = ModelOptions.of(project)
        version, trusted = options.active, options.trusted_version is not None
        if version is None or not load_model(version).fits(embedder):
            raise InputError("No model can run with this embedding model: train a new version.")
        texts = task.request["texts"]
        examples = [Example(text["text"], text["target"]) for text in texts]
        found = [
            text
            | {
                "labels": question.names(made.answer),
                "confidence": round(float(made.confidence), 4),
                "sure": trusted and made.suggest,
                "partial": made.partial.name if trusted and made.partial else None,
            }
            for text, made in zip(
                texts, load_model(version).predict(examples, embedder), strict=True
            )
        ]
        return {"model": version.name, "predictions": found}

    tasks.answer_waiting(job, answer)
