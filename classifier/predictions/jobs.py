"""Giving items the predictions of the active versions. Workers only."""

from collections.abc import Callable, Iterator, Sequence
from functools import partial
from itertools import chain
from random import Random

from django.db import transaction
from django.db.models import F

from annotation.db import sql
from annotation.jobs.due import want
from annotation.models import Job, Project
from classifier.learn.embeddings import Embedder
from classifier.learn.model import Model
from classifier.models import ModelOptions, Predictor
from classifier.predictions import prediction_rows
from classifier.predictions.suggestions import Publisher
from classifier.production import pins
from classifier.raters import versions
from classifier.raters.questions import progress_of
from classifier.training import jobs as training_jobs
from classifier.training import weights
from classifier.training.examples import BATCH, read_examples

# Loading a version costs about as much as labelling as many items as it has examples. So a job
# goes on to other blocks until it has labelled this many times that number.
ITEMS_FOR_AN_EXAMPLE = 10


def label_job(job: Job, *, block: int | None = None, pinned: bool = False) -> None:
    """Label a block of the corpus, the gold for `pinned` versions, or else the next items."""
    project = job.project
    assert project
    if pinned:
        _label_gold(project)
        return
    each = ModelOptions.of_each(project)
    for place, options in enumerate(each):
        if not (version := options.active):
            continue
        if ids := training_jobs.one_turn(job, version, _unlabelled_ids(project, version, block)):
            model, embedder = weights.load_model(version), weights.load_embedder(project, version)
            if not model.fits(embedder):
                versions.want_training(project, options.asked)
                continue
            progress = partial(
                progress_of(options.asked, place, len(each), job.show_progress), "Labelling"
            )
            for some in chain([ids], () if block is None else _further_ids(job, version)):
                label_items(project, version, model, embedder, some, progress)
        versions.note_labelled(project, version)


def _further_ids(job: Job, version: Predictor) -> Iterator[list[int]]:
    """Yield the items served next and then a waiting block, in turn, while that saves loading."""
    project = version.project
    others = project.jobs.filter(kind=job.kind, wanted__gt=F("done")).exclude(pk=job.pk)
    # A thorough version is slow to label with, and takes turns instead.
    more = (
        0
        if version.is_thorough
        else ITEMS_FOR_AN_EXAMPLE * version.example_count // training_jobs.BLOCK_SIZE
    )
    waiting = [one for one in others if "block" in one.arguments] if more else []
    # Each job takes them in an order of its own, so that workers seldom meet.
    Random(job.pk).shuffle(waiting)
    for other in waiting:
        if not more or ModelOptions.of(project, version.asked).active != version:
            return
        other.refresh_from_db()
        if other.state != "running" and _unlabelled_ids(project, version, other.arguments["block"]):
            more -= 1
            yield _unlabelled_ids(project, version, None)
            yield _unlabelled_ids(project, version, other.arguments["block"])


def _label_gold(project: Project) -> None:
    """Predict, with each pinned version that is not in use, the gold that it has yet to meet."""
    for version in pins.pinned_aside(project):
        if ids := list(pins.unscored_gold(project, version).values_list("item", flat=True)):
            model, embedder = weights.load_model(version), weights.load_embedder(project, version)
            if model.fits(embedder):
                examples = read_examples(ids)
                made = model.predict(examples.values(), embedder)
                rows = map(prediction_rows.from_model, examples, made)
                prediction_rows.store(project, version, rows)
                with transaction.atomic():
                    want(project, "compare")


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
