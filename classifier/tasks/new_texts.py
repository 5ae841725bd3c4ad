"""Predictions for texts that are not in the project. Workers only."""

from functools import lru_cache
from typing import Any

from annotation.codebook import Question
from annotation.errors import InputError
from annotation.models import Job
from classifier.learn import Example, Prediction
from classifier.models import ModelOptions, Task
from classifier.predictions.reader import names_by_level
from classifier.raters.questions import with_id
from classifier.tasks import tasks
from classifier.training import weights


def texts_job(job: Job) -> None:
    project = job.project
    assert project
    codebook, load_model = project.codebook, lru_cache(1)(weights.load_model)
    # These texts are not the project's, so their vectors are not stored.
    embedder = weights.load_embedder(None)

    def compute(task: Task) -> dict[str, Any]:
        texts = task.request["texts"]
        examples = [Example(text["text"], text["target"]) for text in texts]
        answers: list[dict[int, Any]] = [{} for _ in texts]
        found: list[dict[str, Any]] = [{} for _ in texts]
        models = {}
        for options in ModelOptions.of_each(project, with_id(codebook, task.question)):
            if not (options.active and (model := load_model(options.active)).fits(embedder)):
                continue
            question, is_trusted = options.asked, options.trusted_version is not None
            models[question.name] = options.active.name
            for n, made in enumerate(model.predict(examples, embedder)):
                if task.question or codebook.asks(question, answers[n]):
                    answers[n][question.id] = question.resolve(made.answer)
                    found[n][question.name] = _describe(question, made, is_trusted=is_trusted)
        if not models:
            raise InputError("No model can run with this embedding model: train a new version.")
        pairs = zip(texts, found, strict=True)
        if task.question is None:
            rows = [text | {"questions": made} for text, made in pairs]
            return {"models": models, "predictions": rows}
        ((name, version),) = models.items()
        return {"model": version, "predictions": [text | made[name] for text, made in pairs]}

    tasks.run_waiting(job, compute)


def _describe(question: Question, made: Prediction, *, is_trusted: bool) -> dict[str, Any]:
    levels = names_by_level(question, question.resolve(made.answer))
    return {
        "labels": question.names(made.answer),
        "confidence": round(float(made.confidence), 4),
        "sure": is_trusted and made.suggest,
        "partial": made.partial.name if is_trusted and made.partial else None,
    } | ({"levels": levels} if levels else {})
