"""Giving items the predictions of the active versions. Workers only."""

from collections.abc import Callable, Sequence
from functools import cache, partial

from annotation.db import sql
from annotation.models import Job, Project
from classifier.learn.embeddings import Embedder
from classifier.learn.model import Model
from classifier.models import ModelOptions, Predictor
from classifier.predictions import prediction_rows
from classifier.predictions.suggestions import Publisher
from classifier.raters import versions
from classifier.raters.questions import progress_of
from classifier.training import jobs as training_jobs
from classifier.training import weights
from classifier.training.examples import BATCH, read_examples


def label_job(job: Job, *, block: int | None = None) -> None:
    """Label one block of the corpus or, given none, the items that are served next."""
    project = job.project
    assert project
    load_embedder, each = cache(weights.load_embedder), ModelOptions.of_each(project)
    for place, options in enumerate(each):
        if not (version := options.active):
            continue
        if ids := training_jobs.one_turn(job, version, _unlabelled_ids(project, version, block)):
            model, embedder = weights.load_model(version), load_embedder(project)
            if not model.fits(embedder):
                versions.want_training(project, options.asked)
                continue
            progress = progress_of(options.asked, place, len(each), job.show_progress)
            label_items(project, version, model, embedder, ids, partial(progress, "Labelling"))
        versions.note_labelled(project, version)


def _unlabelled_ids(project: Project, version: Predictor, block: int | None) -> list[int]:
    if block is None:
        return training_jobs.unlabelled_front(project, version)
    if not version.whole_corpus:
        return []
    start = block * training_jobs.BLOCK_SIZE
    lacking = training_jobs.unlabelled(project, version).filter(
        id__range=(start, start + training_jobs.BLOCK_SIZE - 1)
    )
    return sorted(lacking.values_list("id", flat=True))


def label_items(
    project: Project,
    version: Predictor,
    model: Model,
    embedder: Embedder | None,
    item_ids: Sequence[int],
    progress: Callable[[float], None],
) -> None:
    """Predict and suggest a batch at a time, until done or until another version is in use."""
    publisher = Publisher(project, version.asked, version)
    for number, batch in enumerate(sql.batches(item_ids, BATCH), 1):
        examples = read_examples(batch)
        made = list(model.predict(examples.values(), embedder))
        if ModelOptions.of(project, publisher.question).active != version:
            return
        prediction_rows.store(project, version, map(prediction_rows.from_model, examples, made))
        publisher.publish(batch)
        progress(min(1, number * BATCH / len(item_ids)))
