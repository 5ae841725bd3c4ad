"""Predictions for texts that are not in the project. Workers only."""

from typing import Any

from annotation.errors import InputError
from annotation.models import Job
from classifier.models import ModelOptions, Predictor, Task
from classifier.production.text_labels import LoadedModels, label_texts
from classifier.raters.questions import with_id
from classifier.tasks import tasks


def texts_job(job: Job) -> None:
    project, loaded = job.project, LoadedModels()
    assert project

    def can_run(version: Predictor) -> bool:
        model, embedder = loaded.get(version)
        return model.fits(embedder)

    def compute(task: Task) -> dict[str, Any]:
        each = ModelOptions.of_each(project, with_id(project.codebook, task.question))
        versions = [
            options.active for options in each if options.active and can_run(options.active)
        ]
        if not versions:
            raise InputError("No model can run with this embedding model: train a new version.")
        is_alone = task.question is not None
        return label_texts(project, versions, task.request["texts"], loaded, is_alone=is_alone)

    tasks.run_waiting(job, compute)
