"""Training a new version on a project's gold. Workers and commands only."""

from contextlib import suppress

from django.db import transaction
from django.db.models import Max

from annotation import label_sets
from annotation.db import sql
from annotation.db.locks import exclusive
from annotation.jobs.due import want
from annotation.models import Project
from annotation.progress import Progress, no_progress
from classifier.evaluation import jobs as evaluation_jobs
from classifier.evaluation.forward_test import MIN_EACH_SIDE
from classifier.evaluation.independent import ceiling_answers
from classifier.learn.embeddings import Embedder
from classifier.learn.model import Model
from classifier.learn.trainer import Trained, train
from classifier.models import ModelOptions, Predictor, TrainingExample
from classifier.predictions import hints, prediction_rows
from classifier.predictions import jobs as prediction_jobs
from classifier.predictions.suggestions import Publisher
from classifier.raters import versions
from classifier.training import jobs, weights
from classifier.training.examples import BATCH, Gold, read_examples, read_gold
from classifier.training.model_erasure import DeletionWatch, ItemsDeletedError
from classifier.training.takeover import reason_to_keep

# Left to itself, a version labels a larger corpus than this only once it has enough gold.
LARGE_CORPUS, ENOUGH_GOLD = 50_000, 200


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
    versions.check_trainable(project)
    with exclusive(f"training-{project.pk}"):
        project.refresh_from_db()
        with transaction.atomic():
            # What a training that was killed has left.
            project.predictors.filter(ready=False, number__gt=0).update(stored=False)
        while True:
            with suppress(ItemsDeletedError):
                embedder = weights.load_embedder(project)
                version, active, model = _new_version(project, embedder, progress)
                break
        if asked or project.item_count <= LARGE_CORPUS or active.example_count >= ENOUGH_GOLD:
            prediction_rows.update(active, whole_corpus=True)

        ids = jobs.unlabelled_front(project, active)
        if label_here:
            rest = jobs.unlabelled(project, active).values_list("id", flat=True)
            ids += sorted(set(rest) - set(ids))
        prediction_jobs.label(
            project, active, model, embedder, ids, lambda x: progress("Labelling", 0.65 + 0.3 * x)
        )
        versions.labelled(project, active)
        jobs.want_labelling(project, active)
        progress("Scoring", 0.95)
        hints.find_precedents(project, active, model, embedder)
        evaluation_jobs.compare_all(project)
    return version


def _new_version(
    project: Project, embedder: Embedder | None, progress: Progress
) -> tuple[Predictor, Predictor, Model]:
    """The new version, then the one that is now in use and its model."""
    progress("Reading the gold", 0)
    watch = DeletionWatch(project)
    gold, codebook_version = read_gold(project), project.version
    trained = train(
        project.codebook.question(),
        gold.examples,
        gold.answers,
        assisted=gold.assisted,
        embedder=embedder,
        progress=lambda step, share: progress(step, 0.6 * share),
    )
    progress("Storing the model", 0.6)
    version = _store(watch, gold, trained, codebook_version)
    also_labelled = _label_checked(project, version, gold, trained.model, embedder)
    hints.find_suspects(project, gold, trained)

    old = ModelOptions.of(project).active
    if old and (rejection := _rejection(project, old, version, gold, trained)):
        old_model = weights.load_model(old)
        # A version that cannot run with today's embedding model is no alternative.
        if old_model.fits(embedder):
            with watch.locked():
                prediction_rows.update(version, ready=True, rejection=rejection)
            return version, old, old_model
    with watch.locked():
        prediction_rows.update(version, ready=True)
        versions.activate(project, version)
        if sum(map(bool, gold.dates)) >= 2 * MIN_EACH_SIDE:
            want(project, "forward_test")
    Publisher(project, version).publish(gold.item_ids + also_labelled)
    return version, version, trained.model


def _store(watch: DeletionWatch, gold: Gold, trained: Trained, codebook_version: int) -> Predictor:
    project = watch.project
    with watch.locked():
        number = (project.predictors.aggregate(last=Max("number"))["last"] or 0) + 1
        version = project.predictors.create(
            number=number,
            name=f"Intercoder v{number}",
            example_count=len(gold.answers),
            codebook_version=codebook_version,
            embedding=trained.model.embedding,
            trained_until=max(filter(None, gold.dates), default=None),
            curve=trained.curve,
            scored_count=trained.scored_count,
            beats_base_rates=trained.beats_base_rates,
            whole_corpus=False,
        )
    weights.save_model(version, trained.model, watch)
    learnt = zip(range(len(gold.item_ids)), gold.item_ids, gold.label_set_ids, strict=True)
    for batch in sql.batches(learnt, 5 * BATCH):
        with watch.locked():
            sql.insert_many(
                TrainingExample,
                ("predictor_id", "position", "item_id", "label_set_id"),
                [(version.pk, *example) for example in batch],
            )
    prediction_rows.store(
        project, version, map(prediction_rows.from_model, gold.item_ids, trained.held_out)
    )
    return version


def _label_checked(
    project: Project, version: Predictor, gold: Gold, model: Model, embedder: Embedder | None
) -> list[int]:
    """Every version is scored on the disputed items too, whether or not it is put to use."""
    ids = sorted(set(ceiling_answers(project)[1].item.tolist()) - set(gold.item_ids))
    examples = read_examples(ids)
    made = model.predict(examples.values(), embedder)
    prediction_rows.store(project, version, map(prediction_rows.from_model, examples, made))
    return ids


def _rejection(
    project: Project, old: Predictor, new: Predictor, gold: Gold, trained: Trained
) -> str:
    if old.codebook_version != new.codebook_version or new.beats_base_rates > old.beats_base_rates:
        # It knows other labels, or would keep annotators from their first suggestions.
        return ""
    with_gold = old.predictions.filter(item__gold__isnull=False)
    with_gold = with_gold.exclude(label_set__in=label_sets.lacking_valence(project))
    earlier, answers = dict(with_gold.values_list("item", "label_set")), label_sets.answers(project)
    fair = [n for n, id in enumerate(gold.item_ids) if id in earlier and not gold.assisted[n]]
    return reason_to_keep(
        trained.model.question,
        old.name,
        gold=[gold.answers[n] for n in fair],
        old=[trained.model.question.resolve(answers[earlier[gold.item_ids[n]]]) for n in fair],
        new=[trained.held_out[n].answer for n in fair],
        examples=[gold.examples[n] for n in fair],
    )
