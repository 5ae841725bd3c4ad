"""Asking for a thorough model, cancelling one, and when it is due again. It imports no model."""

from collections.abc import Collection, Sequence
from datetime import timedelta
from typing import Any

from django.db import transaction
from django.db.models import F, QuerySet
from django.utils import timezone

from annotation import audit, clock
from annotation.codebook import Question
from annotation.db.locks import locked
from annotation.errors import InputError
from annotation.jobs.due import want
from annotation.models import Job, Member, Project
from classifier.learn import MIN_SCORED, thorough
from classifier.models import FineTuning, ModelOptions, Predictor
from classifier.training.examples import first_learnable, learnable_gold, saw_a_prediction

# One job serves the whole installation, so that no two trainings share its memory.
JOB = "fine_tune"
# It is trained again once gold has grown by this share and this many items.
GROWTH, LEAST_GROWTH = 0.5, 200
# A training that has told of no step for this long has no process.
STALLED = timedelta(minutes=2)

State = FineTuning.State


def under_way(project: Project) -> QuerySet[FineTuning]:
    return project.fine_tunings.filter(state=State.OPEN).defer("gold").order_by("id")


def last_of(project: Project, question: Question) -> FineTuning | None:
    return project.fine_tunings.filter(question=question.id).defer("gold").order_by("id").last()


def check_trainable(project: Project, question: Question) -> None:
    thorough.check_installed()
    fair = learnable_gold(project, question).exclude(saw_a_prediction())
    texts = fair.values_list("item__text")
    # As a rule the first few show that there are enough, and the rest need not be read.
    count = len({*texts.filter(item__in=first_learnable(project, question, 4 * MIN_SCORED))})
    thorough.check_enough(count if count >= MIN_SCORED else len(texts.distinct()[:MIN_SCORED]))


def trainable(project: Project, questions: Sequence[Question]) -> list[Question]:
    """Return those of the questions that have enough gold. If none has, say what is lacking."""
    found, refusals = [], []
    for question in questions:
        try:
            check_trainable(project, question)
            found.append(question)
        except InputError as refusal:
            refusals.append(refusal)
    if not found:
        raise refusals[0]
    return found


def open_tunings(project: Project, questions: Sequence[Question], by: Member | None) -> None:
    """Give each question a training, unless it has one under way."""
    with locked(project):
        for question in questions:
            if not under_way(project).filter(question=question.id).exists():
                count = learnable_gold(project, question).count()
                project.fine_tunings.create(question=question.id, example_count=count)
                _log(project, "Asked for a thorough model", question, by)


def request(member: Member, questions: Sequence[Question]) -> None:
    """Have a worker train those of the questions that have enough gold."""
    ready = trainable(member.project, questions)
    with transaction.atomic():
        open_tunings(member.project, ready, member)
        want(None, JOB)


def cancel(member: Member, questions: Sequence[Question]) -> bool:
    """Stop these questions' trainings, and tell whether any was under way."""
    project, stopped = member.project, False
    with locked(project):
        for question in questions:
            own = under_way(project).filter(question=question.id)
            if own.update(state=State.CANCELLED, gold=None):
                _log(project, "Cancelled the thorough model's training", question, member)
                stopped = True
        # It erases their files.
        want(project, "watch_models")
    return stopped


def _log(project: Project, what: str, question: Question, by: Member | None) -> None:
    of = "" if project.codebook.is_plain else f" for {question.name}"
    audit.record(project, "models", f"{what}{of}.", by=by)


def is_running(tuning: FineTuning) -> bool:
    """A download tells of no step, so a worker's own signs of life count too."""
    if tuning.seen_at is None:
        return False
    at_work = Job.objects.filter(kind=JOB, leased_until__gt=timezone.now())
    since_its_start = at_work.filter(started_at__lte=tuning.seen_at)
    return clock.is_recent(tuning.seen_at, STALLED) or since_its_start.exists()


def resume_stalled(project: Project) -> None:
    """Hand to a worker what a killed command has left."""
    is_stalled = not all(map(is_running, under_way(project)))
    if is_stalled and not Job.objects.filter(kind=JOB, wanted__gt=F("done")).exists():
        with transaction.atomic():
            want(None, JOB)


def open_due(project: Project) -> None:
    """Train again the questions that have had a thorough model, and have far more gold now."""
    trained = set(project.fine_tunings.filter(state=State.DONE).values_list("question", flat=True))
    for options in ModelOptions.of_each(project) if trained and thorough.is_installed() else ():
        last = last_of(project, options.asked)
        if last and options.retrain and options.question in trained:
            growth = learnable_gold(project, options.asked).count() - last.example_count
            if growth >= max(LEAST_GROWTH, GROWTH * last.example_count):
                open_tunings(project, [options.asked], None)


def restart_readers(project: Project, item_ids: Collection[int]) -> None:
    """Begin anew each training that learns from these items. The caller holds the lock."""
    for tuning in under_way(project).defer(None):
        if any(row[0] in item_ids for row in tuning.gold or ()):
            under_way(project).filter(pk=tuning.pk).update(state=State.DROPPED, gold=None)
            project.fine_tunings.create(
                question=tuning.question, example_count=tuning.example_count
            )
            want(None, JOB)


def labels_of(question: Question) -> list[Any]:
    """Return what networks rest on. A codebook's other changes, such as names, leave them good."""
    labels = [[label.id, label.node.retired] for label in question.labels]
    return [question.multiple, question.allow_none, labels]


def knows_labels(version: Predictor) -> bool:
    """Tell whether a thorough version was trained on the labels that its question has today."""
    own = FineTuning.objects.filter(version=version).values_list("labels", flat=True)
    return own.first() == labels_of(version.asked)
