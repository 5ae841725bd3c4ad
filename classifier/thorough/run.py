"""Carrying a training through to a version. Workers and commands only."""

import time
from contextlib import AbstractContextManager, ExitStack, suppress
from datetime import date

from django.conf import settings
from django.db import transaction
from django.db.models import F
from django.utils import timezone

from annotation.codebook import Question
from annotation.db.locks import exclusive
from annotation.errors import ConflictError, InputError
from annotation.jobs.runner import describe
from annotation.models import Job, Project
from annotation.progress import Progress, no_progress
from classifier.evaluation.jobs import compare_all
from classifier.learn import thorough
from classifier.learn.thorough import costs
from classifier.learn.trainer import train
from classifier.models import FineTuning, Predictor
from classifier.raters import versions
from classifier.raters.questions import progress_of, with_id
from classifier.thorough import stored_files, tunings
from classifier.thorough.estimates import measured_pace
from classifier.thorough.stored_files import StoppedError, StoredFiles, update_open
from classifier.thorough.tunings import State
from classifier.training import new_version, weights
from classifier.training.examples import TrainingGold, gold_from, gold_rows
from classifier.training.model_erasure import DeletionWatch, ItemsDeletedError, erase_dropped

MAX_ATTEMPTS = 4
KILLED = f"Its process was ended {MAX_ATTEMPTS} times in a row, as happens when memory runs out."
BUSY = "This project's thorough model is being trained already: its page shows how far it is."
REPORT_SECONDS = 2
# A pace means little until the training has run for this long.
TIMED_SECONDS = 30
TUNING_SHARE = 0.95


def fine_tune_job(job: Job) -> None:
    """Take the installation's trainings in the order in which they were asked for."""
    waiting = FineTuning.objects.filter(state=State.OPEN).defer("gold").order_by("id")
    busy: list[int] = []
    while tuning := waiting.exclude(project__in=busy).select_related("project").first():
        with ExitStack() as held:
            try:
                held.enter_context(_alone(tuning.project))
            except ConflictError:
                # A command has it.
                busy.append(tuning.project_id)
                continue
            # Their reasons are on the training's row. The project may have been deleted.
            with suppress(InputError, StoppedError, Project.DoesNotExist):
                _carry_through(tuning, no_progress, label_here=False)


def train_here(
    project: Project, questions: list[Question], *, progress: Progress
) -> list[Predictor]:
    """Train these questions in this process, or go on with them, and label every item."""
    made = []
    with _alone(project):
        tunings.open_tunings(project, questions, None)
        for place, question in enumerate(questions):
            own = tunings.under_way(project).filter(question=question.id)
            shown = progress_of(question, place, len(questions), progress)
            while True:
                if not (tuning := own.first()):
                    raise StoppedError
                with suppress(StoppedError):
                    made.append(_carry_through(tuning, shown, label_here=True))
                    break
    return made


def _alone(project: Project) -> AbstractContextManager[None]:
    return exclusive(f"fine-tuning-{project.pk}", refusal=BUSY)


def _carry_through(tuning: FineTuning, progress: Progress, *, label_here: bool) -> Predictor:
    """A mistake in the set-up ends the training. After any other failure it goes on later."""
    own = tunings.under_way(tuning.project).filter(pk=tuning.pk)
    try:
        if tuning.attempts >= MAX_ATTEMPTS:
            raise InputError(tuning.error or KILLED)
        with transaction.atomic():
            update_open(tuning.pk, attempts=F("attempts") + 1, error="")
        while True:
            with suppress(ItemsDeletedError):
                if version := _attempt(tuning, progress, label_here=label_here):
                    return version
    except StoppedError:
        raise
    except InputError as error:
        with transaction.atomic():
            own.update(state=State.FAILED, error=str(error), gold=None)
        stored_files.erase_unused(tuning.project)
        raise
    except KeyboardInterrupt:
        with transaction.atomic():
            own.update(attempts=0)
        raise
    except Exception as error:
        with transaction.atomic():
            # If it was stopped meanwhile, that has taken its files from under it.
            if not own.update(error=describe(error)) and tuning.state == State.OPEN:
                raise StoppedError from error
        raise


def _attempt(tuning: FineTuning, progress: Progress, *, label_here: bool) -> Predictor | None:
    """Return the new version, or None if the codebook has changed and it must look again."""
    thorough.check_installed()
    from classifier.learn.thorough.tuning import fine_tune, fitted_here

    project, report = tuning.project, _Report(tuning, progress)
    report("Reading the gold", 0)
    project.refresh_from_db()
    if not (asked := with_id(project.codebook, tuning.question)):
        raise InputError("Its question has been retired.")
    question, codebook_version, watch = asked[0], project.version, DeletionWatch(project)
    if not versions.latest_quick(project, question):
        # It serves meanwhile, and is what this one must beat.
        new_version.train_project(
            project,
            asked,
            label_here=False,
            progress=lambda *_: report("Training the quick model first", 0),
        )
    gold = _gold_as_found(tuning, question, watch)
    texts = [example.text for example in gold.examples]
    recipe = thorough.default_recipe(project.language, texts, multiple=question.multiple)
    files = StoredFiles(project, tuning.pk)
    files.erase_unfinished()
    networks = fine_tune(
        question,
        gold.examples,
        gold.answers,
        fitted_here(recipe, gold.examples, measured_pace()),
        files=files,
        download_to=settings.HOME / "embeddings",
        progress=lambda step, share: report(step, TUNING_SHARE * share),
    )
    recipe = networks.recipe
    pace = report.pace(costs.to_tune(recipe, len(texts), sum(map(len, texts))))

    networks.on_batch = lambda: report("Labelling the disputed items", 1)
    embedder = weights.load_embedder(project)
    trained = train(
        question,
        gold.examples,
        gold.answers,
        assisted=gold.assisted,
        embedder=embedder,
        evidence=networks,
        progress=lambda step, share: report("Blending", TUNING_SHARE),
    )

    def finish(version: Predictor) -> None:
        update_open(tuning.pk, state=State.DONE, version=version, gold=None, pace=pace)
        tuning.state = State.DONE

    with new_version.training_lock(project):
        if Project.objects.get(pk=project.pk).version != codebook_version:
            return None
        try:
            version, active, model = new_version.add_version(
                watch, gold, trained, codebook_version, embedder, encoder=recipe.name, then=finish
            )
        except StoppedError:
            new_version.drop_half_stored(project)
            erase_dropped(project)
            raise
    networks.on_batch = lambda: None
    # The training is over, so nothing that follows may send it round again.
    with suppress(ItemsDeletedError):
        new_version.put_to_work(project, active, model, embedder, progress, label_here=label_here)
    compare_all(project)
    return version


def _gold_as_found(tuning: FineTuning, question: Question, watch: DeletionWatch) -> TrainingGold:
    project, labels = watch.project, tunings.labels_of(question)
    rows = FineTuning.objects.filter(pk=tuning.pk, labels=labels).values_list("gold", flat=True)
    if (found := rows.first()) is None:
        tunings.check_trainable(project, question)
        found = [
            [item, value, day and day.isoformat(), swayed]
            for item, value, day, swayed in gold_rows(project, question)
        ]
        with watch.locked():
            update_open(tuning.pk, gold=found, labels=labels, example_count=len(found))
    dated = [
        (item, value, day and date.fromisoformat(day), swayed) for item, value, day, swayed in found
    ]
    return gold_from(project, question, dated)


class _Report:
    """Tells the training's row how far it is, and so learns whether it has been stopped."""

    def __init__(self, tuning: FineTuning, progress: Progress) -> None:
        self._id, self._progress = tuning.pk, progress
        self._step, self._told_at = "", 0.0
        # The time and the share at its first step, after any download.
        self._start: tuple[float, float] | None = None
        self._share = 0.0

    def __call__(self, step: str, share: float) -> None:
        self._progress(step, share)
        now, self._share = time.monotonic(), share
        if step.startswith("Fine-tuning"):
            self._start = self._start or (now, share)
        if step != self._step or now - self._told_at >= REPORT_SECONDS:
            self._step, self._told_at, whole = step, now, self._seconds_for_all()
            left = whole and whole * (1 - share)
            with transaction.atomic():
                update_open(
                    self._id, step=step, progress=share, seconds_left=left, seen_at=timezone.now()
                )

    def pace(self, tokens: float) -> float | None:
        whole = self._seconds_for_all()
        return whole and tokens / (whole * self._share)

    def _seconds_for_all(self) -> float | None:
        if self._start is None:
            return None
        seconds, done = time.monotonic() - self._start[0], self._share - self._start[1]
        return seconds / done if seconds >= TIMED_SECONDS and done > 0 else None
