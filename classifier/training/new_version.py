"""Training a new version on a project's gold. Workers and commands only."""

from collections.abc import Callable, Sequence
from contextlib import AbstractContextManager, suppress

from django.db import transaction
from django.db.models import Max

from annotation.answers.values import stored_labels, uncertain_value_ids
from annotation.codebook import Question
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
from classifier.raters.questions import or_all, progress_of, with_id
from classifier.thorough.tunings import knows_labels
from classifier.training import jobs, weights
from classifier.training.examples import BATCH, TrainingGold, read_examples, read_gold
from classifier.training.model_erasure import DeletionWatch, ItemsDeletedError
from classifier.training.takeover import reason_to_keep

# Left to itself, a version labels a larger corpus than this only once it has enough gold.
LARGE_CORPUS, ENOUGH_GOLD = 50_000, 200


def train_project(
    project: Project,
    questions: Sequence[Question] | None = None,
    *,
    asked: bool = True,
    label_here: bool = True,
    progress: Progress = no_progress,
) -> list[Predictor]:
    """Train a version for each of these questions, or for all that have labels.

    Each is put to use unless it is clearly worse than the one in use. Without `label_here`, it
    labels the items that are served next and leaves the rest to workers.
    """
    versions.check_trainable(project)
    ids = [question.id for question in questions or or_all(project.codebook, None)]
    made, embedder = [], None
    with training_lock(project):
        drop_half_stored(project)
        for place, id in enumerate(ids):
            project.refresh_from_db()
            for question in with_id(project.codebook, id):
                own_progress = progress_of(question, place, len(ids), progress)
                while True:
                    with suppress(ItemsDeletedError):
                        embedder = embedder or weights.load_embedder(project)
                        version, active, model = _new_version(
                            project, question, embedder, own_progress
                        )
                        break
                    # Its cache has stopped storing vectors.
                    embedder = None
                put_to_work(
                    project,
                    active,
                    model,
                    embedder,
                    own_progress,
                    asked=asked,
                    label_here=label_here,
                )
                made.append(version)
        progress("Scoring", 0.98)
        evaluation_jobs.compare_all(project)
    return made


def training_lock(project: Project) -> AbstractContextManager[None]:
    """Only one process at a time stores versions for a project."""
    return exclusive(f"training-{project.pk}")


def drop_half_stored(project: Project) -> None:
    """Drop what a training that was killed has left. The caller holds the `training_lock`."""
    with transaction.atomic():
        project.predictors.filter(ready=False, number__gt=0).update(stored=False)


def put_to_work(
    project: Project,
    active: Predictor,
    model: Model,
    embedder: Embedder | None,
    progress: Progress,
    *,
    asked: bool = True,
    label_here: bool,
) -> None:
    """Have the version in use label the items that it lacks, and find precedents."""
    if asked or active.example_count >= ENOUGH_GOLD or project.item_count <= LARGE_CORPUS:
        prediction_rows.update(active, whole_corpus=True)
    _label(project, active, model, embedder, progress, every=label_here)
    hints.find_precedents(project, active, model, embedder)


def _label(
    project: Project,
    version: Predictor,
    model: Model,
    embedder: Embedder | None,
    progress: Progress,
    *,
    every: bool,
) -> None:
    """Label the items that are served next, then `every` other, or ask workers to."""
    ids = [] if version.is_thorough and not every else jobs.unlabelled_front(project, version)
    if every:
        rest = jobs.unlabelled(project, version).values_list("id", flat=True)
        ids += sorted(set(rest) - set(ids))
    prediction_jobs.label_items(
        project, version, model, embedder, ids, lambda x: progress("Labelling", 0.65 + 0.3 * x)
    )
    versions.note_labelled(project, version)
    jobs.want_labelling(project, [version])


def _new_version(
    project: Project, question: Question, embedder: Embedder | None, progress: Progress
) -> tuple[Predictor, Predictor, Model]:
    """Return the new version, then the one that is now in use and its model."""
    progress("Reading the gold", 0)
    watch = DeletionWatch(project)
    gold, codebook_version = read_gold(project, question), project.version
    trained = train(
        question,
        gold.examples,
        gold.answers,
        assisted=gold.assisted,
        embedder=embedder,
        progress=lambda step, share: progress(step, 0.6 * share),
    )
    progress("Storing the model", 0.6)
    made = add_version(watch, gold, trained, codebook_version, embedder)
    hints.find_suspects(project, gold, trained)
    return made


def add_version(
    watch: DeletionWatch,
    gold: TrainingGold,
    trained: Trained,
    codebook_version: int,
    embedder: Embedder | None,
    *,
    encoder: str = "",
    then: Callable[[Predictor], None] = lambda version: None,
) -> tuple[Predictor, Predictor, Model]:
    """Store a version and decide on it. Return it, then the one that is now in use and its model.

    `then` is called in the transaction that makes it ready.
    """
    project, question = watch.project, trained.model.question
    version = _store(watch, gold, trained, codebook_version, encoder)
    also_labelled = _label_checked(project, version, gold, trained.model, embedder)

    old = ModelOptions.of(project, question).active
    if old and (rejection := _rejection(project, old, version, gold, trained)):
        old_model = weights.load_model(old)
        # A version that cannot run with today's embedding model is no alternative.
        if old_model.fits(embedder):
            with watch.locked():
                prediction_rows.update(
                    version, ready=True, rejection=rejection, whole_corpus=old.whole_corpus
                )
                then(version)
            return version, old, old_model
    with watch.locked():
        prediction_rows.update(version, ready=True)
        then(version)
        versions.activate(project, version)
        if not encoder and sum(map(bool, gold.dates)) >= 2 * MIN_EACH_SIDE:
            want(project, "forward_test")
    Publisher(project, question, version).publish(gold.item_ids + also_labelled)
    return version, version, trained.model


def _store(
    watch: DeletionWatch, gold: TrainingGold, trained: Trained, codebook_version: int, encoder: str
) -> Predictor:
    project, question = watch.project, trained.model.question
    with watch.locked():
        own = project.predictors.filter(question=question.id)
        number = own.aggregate(last=Max("number", default=0))["last"] + 1
        version = project.predictors.create(
            question=question.id,
            number=number,
            name=f"Intercoder v{number}{' thorough' if encoder else ''}",
            encoder=encoder[:200],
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
    learnt = zip(range(len(gold.item_ids)), gold.item_ids, gold.value_ids, strict=True)
    for batch in sql.batches(learnt, 5 * BATCH):
        with watch.locked():
            sql.insert_many(
                TrainingExample,
                ("predictor_id", "position", "item_id", "value_id"),
                [(version.pk, *example) for example in batch],
            )
    prediction_rows.store(
        project, version, map(prediction_rows.from_model, gold.item_ids, trained.held_out)
    )
    return version


def _label_checked(
    project: Project,
    version: Predictor,
    gold: TrainingGold,
    model: Model,
    embedder: Embedder | None,
) -> list[int]:
    """Label the disputed items that every version is scored on, put to use or not."""
    ids = sorted(
        set(ceiling_answers(project, model.question)[1].item.tolist()) - set(gold.item_ids)
    )
    examples = read_examples(ids)
    made = model.predict(examples.values(), embedder)
    prediction_rows.store(project, version, map(prediction_rows.from_model, examples, made))
    return ids


def _rejection(
    project: Project, old: Predictor, new: Predictor, gold: TrainingGold, trained: Trained
) -> str:
    # A new line in the guidelines should not cost hours of training.
    is_current = (
        knows_labels(old) if old.is_thorough else old.codebook_version == new.codebook_version
    )
    if not is_current or new.beats_base_rates > old.beats_base_rates:
        # It knows other labels, or would keep annotators from their first suggestions.
        return ""
    if jobs.is_discredited(project, old):
        return ""
    question = trained.model.question
    with_gold = old.predictions.filter(item__golds__question=question.id)
    with_gold = with_gold.exclude(value__in=uncertain_value_ids(project, question))
    earlier = dict(with_gold.values_list("item", "value"))
    answers = stored_labels(project, question)
    fair = [n for n, id in enumerate(gold.item_ids) if id in earlier and not gold.assisted[n]]
    return reason_to_keep(
        question,
        old.name,
        gold=[gold.answers[n] for n in fair],
        old=[answers[earlier[gold.item_ids[n]]] for n in fair],
        new=[trained.held_out[n].answer for n in fair],
        examples=[gold.examples[n] for n in fair],
        must_win=old.is_thorough != new.is_thorough,
    )
