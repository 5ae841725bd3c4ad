"""Training a new version on a project's gold. Workers and commands only."""

from django.db import transaction
from django.db.models import Max

from annotation import label_sets, sql
from annotation.errors import InputError
from annotation.locking import locked
from annotation.models import Job, Project
from classifier import labelling, predictions, schedule, versions, weights
from classifier.examples import BATCH, Gold, read_gold
from classifier.learn import Progress, no_progress
from classifier.learn.training import Trained, train
from classifier.models import ModelOptions, Predictor, TrainingExample
from classifier.replacing import reason_to_keep
from classifier.suggestions import Publisher

# Left to itself, a version labels a larger corpus than this only once it has enough gold.
LARGE_CORPUS, ENOUGH_GOLD = 50_000, 200


def train_job(job: Job) -> None:
    assert job.project
    if job.project.item_count:
        train_project(
            job.project,
            asked=job.part == schedule.ON_REQUEST,
            label_here=job.project.item_count <= schedule.PART_SIZE,
            progress=lambda step, share: job.show_progress(share, step),
        )


def train_project(
    project: Project,
    *,
    asked: bool = True,
    label_here: bool = True,
    progress: Progress = no_progress,
) -> Predictor:
    """Train a version, and put it to use unless it is clearly worse than the one in use.

    Without `label_here`, it labels the items that are served next and leaves the rest to workers.
    """
    if not project.item_count:
        raise InputError(f'The project "{project.slug}" has no items: load some first.')
    progress("Reading the gold", 0)
    gold, embedder = read_gold(project), weights.load_embedder(project)
    codebook_version = project.version
    trained = train(
        project.codebook,
        gold.examples,
        gold.answers,
        assisted=gold.assisted,
        embedder=embedder,
        progress=lambda step, share: progress(step, 0.6 * share),
    )
    progress("Storing the model", 0.6)
    version = _store(project, gold, trained, codebook_version)
    old = ModelOptions.of(project).active
    rejection, model = "", trained.model
    if old and old.codebook_version == codebook_version:
        rejection = _rejection(project, old, gold, trained)
    if old and rejection:
        model = weights.load_model(old)
        # A version that cannot run with today's embedding model is no alternative.
        if not model.fits(embedder):
            rejection, model = "", trained.model
    whole = asked or project.item_count <= LARGE_CORPUS or len(gold.answers) >= ENOUGH_GOLD
    predictions.update(version, ready=True, rejection=rejection, whole_corpus=whole)
    active = old if old and rejection else version
    if active == version:
        versions.activate(project, version)
        Publisher(project, version).publish(gold.item_ids)
    elif whole:
        predictions.update(active, whole_corpus=True)

    ids = schedule.unlabelled_front(project, active)
    if label_here:
        rest = schedule.unlabelled(project, active).values_list("id", flat=True)
        ids += sorted(set(rest) - set(ids))
    labelling.label(
        project, active, model, embedder, ids, lambda x: progress("Labelling", 0.65 + 0.35 * x)
    )
    schedule.want_labelling(project, active)
    versions.labelled(project, active)
    return version


def _store(project: Project, gold: Gold, trained: Trained, codebook_version: int) -> Predictor:
    with locked(project):
        number = (project.predictors.aggregate(last=Max("number"))["last"] or 0) + 1
        version = Predictor.objects.create(
            project=project,
            number=number,
            name=f"Intercoder v{number}",
            example_count=len(gold.answers),
            codebook_version=codebook_version,
            embedding=trained.model.embedding,
            trained_until=max(filter(None, gold.dates), default=None),
            curve=trained.curve,
        )
    weights.save_model(version, trained.model)
    learnt = zip(range(len(gold.item_ids)), gold.item_ids, gold.label_set_ids, strict=True)
    for batch in sql.batches(learnt, 5 * BATCH):
        with transaction.atomic():
            sql.insert_many(
                TrainingExample,
                ("predictor_id", "position", "item_id", "label_set_id"),
                [(version.pk, *example) for example in batch],
            )
    predictions.store(
        project, version, map(predictions.from_model, gold.item_ids, trained.held_out)
    )
    return version


def _rejection(project: Project, old: Predictor, gold: Gold, trained: Trained) -> str:
    if old.examples.count() < old.example_count:
        # It learnt from items that have since been deleted.
        return ""
    answers = label_sets.answers(project)
    earlier = dict(
        old.predictions.filter(item__gold__isnull=False).values_list("item", "label_set")
    )
    fair = [n for n, id in enumerate(gold.item_ids) if id in earlier and not gold.assisted[n]]
    return reason_to_keep(
        project.codebook,
        old.name,
        gold=[gold.answers[n] for n in fair],
        old=[answers[earlier[gold.item_ids[n]]] for n in fair],
        new=[trained.held_out[n].answer for n in fair],
        documents=[gold.examples[n].document for n in fair],
    )
