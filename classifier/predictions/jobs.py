"""Giving items the active version's prediction. Workers only."""

from collections.abc import Callable, Sequence

from django.db import transaction

from annotation.db import sql
from annotation.jobs.due import want
from annotation.models import Job, Project
from classifier.learn.embeddings import Embedder
from classifier.learn.model import Model
from classifier.models import ModelOptions, Predictor
from classifier.predictions import prediction_rows
from classifier.predictions.suggestions import Publisher
from classifier.raters import versions
from classifier.training import jobs as training_jobs
from classifier.training import weights
from classifier.training.examples import BATCH, read_examples


def label_job(job: Job, *, block: int | None = None) -> None:
    """Label one block of the corpus or, given none, the items that are served next."""
    project = job.project
    assert project
    version = ModelOptions.of(project).active
    if version is None:
        return
    if block is None:
        ids = training_jobs.unlabelled_front(project, version)
    elif version.whole_corpus:
        start = block * training_jobs.BLOCK_SIZE
        lacking = training_jobs.unlabelled(project, version).filter(
            id__range=(start, start + training_jobs.BLOCK_SIZE - 1)
        )
        ids = sorted(lacking.values_list("id", flat=True))
    else:
        ids = []
    if ids:
        model, embedder = weights.load_model(version), weights.load_embedder(project)
        if not model.fits(embedder):
            with transaction.atomic():
                want(project, "train", asked=True)
            return
        label(project, version, model, embedder, ids, lambda x: job.show_progress("Labelling", x))
    versions.labelled(project, version)


def label(
    project: Project,
    version: Predictor,
    model: Model,
    embedder: Embedder | None,
    item_ids: Sequence[int],
    progress: Callable[[float], None],
) -> None:
    """Predict and suggest a batch at a time, until done or until another version is in use."""
    publisher = Publisher(project, version)
    for number, batch in enumerate(sql.batches(item_ids, BATCH), 1):
        examples = read_examples(batch)
        made = list(model.predict(examples.values(), embedder))
        if ModelOptions.of(project).active != version:
            return
        prediction_rows.store(project, version, map(prediction_rows.from_model, examples, made))
        publisher.publish(batch)
        progress(min(1, number * BATCH / len(item_ids)))
