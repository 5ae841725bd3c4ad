"""Which model is in use and how, and what is kept of the others."""

from datetime import timedelta
from typing import Any

from django.db import transaction
from django.db.models import F, Q, QuerySet

from annotation import audit, clock
from annotation.codebook import Question
from annotation.db.locks import locked
from annotation.db.purge import purge
from annotation.errors import InputError
from annotation.jobs.due import changed, want
from annotation.models import Member, Project
from classifier.models import ModelOptions, Predictor
from classifier.predictions import prediction_rows
from classifier.raters.questions import or_all
from classifier.training.model_erasure import erase_dropped

# Besides the active and the previous one, an admin can go back to this many of the latest quick
# versions, and to the latest thorough one.
KEPT_VERSIONS = 5
# Figures this fresh will do, or an open page would keep a worker busy while people annotate.
LAG = timedelta(seconds=10)


def listed(project: Project, question: Question | None = None) -> QuerySet[Predictor]:
    """Select the models of this question, or of all that are in use."""
    questions = [question] if question else project.codebook.with_labels
    return project.predictors.filter(ready=True, question__in=[one.id for one in questions])


def latest_quick(project: Project, question: Question) -> Predictor | None:
    """Return the newest version that can be used without PyTorch."""
    own = listed(project, question).filter(number__gt=0, stored=True, encoder="")
    return own.order_by("number").last()


def latest_thorough(project: Project, question: Question) -> Predictor | None:
    return listed(project, question).exclude(encoder="").order_by("number").last()


def lost_networks(version: Predictor) -> str:
    return (
        f"{full_name(version)} is a thorough model, whose networks are in no backup or archive: "
        "it must be trained again. The quick model serves until then."
    )


def full_name(model: Predictor) -> str:
    """Return its name, with its question where the project has several."""
    return model.name if model.project.codebook.is_plain else f"{model.name} ({model.asked.name})"


def find(
    project: Project, model_id: int, question: Question | None = None, *, field: str = "model"
) -> Predictor:
    if model := listed(project, question).filter(pk=model_id).first():
        return model
    of = f' for "{question.name}"' if question and not project.codebook.is_plain else ""
    raise InputError(f"This project has no model {model_id}{of}.", field=field)


def check_trainable(project: Project) -> None:
    if not project.item_count:
        raise InputError(f'The project "{project.slug}" has no items: load some first.')


def request_training(member: Member, question: Question | None = None) -> None:
    """Have a worker train a version for this question, or for each."""
    check_trainable(member.project)
    or_all(member.project.codebook, question)
    want_training(member.project, question)


def want_training(project: Project, question: Question | None) -> None:
    alone = {"question": question.id} if question and not project.codebook.is_plain else {}
    with transaction.atomic():
        want(project, "train", asked=True, **alone)


def request_labelling(member: Member, question: Question | None = None) -> None:
    """Have the question's active version, or each one's, label every item however many."""
    project = member.project
    each = ModelOptions.of_each(project, or_all(project.codebook, question))
    active = [options.active.pk for options in each if options.active]
    if not active:
        raise InputError("There is no model yet: train one first.")
    with transaction.atomic():
        project.predictors.filter(id__in=active).update(whole_corpus=True)
        want(project, "watch_models")


def activate(project: Project, version: Predictor) -> None:
    """Make it the version in use for its question. The caller holds the project's lock."""
    options = ModelOptions.of(project, version.asked)
    if options.active != version:
        options.active, options.previous = version, options.active
        options.save()
        if options.previous and options.trusts(options.previous) and not options.trusts(version):
            # Its labelling may not reach every item that has a suggestion of the last one's.
            want(project, "suggest")


def go_back(member: Member, version: Predictor) -> None:
    """Put an earlier version to use, or one that was passed over."""
    project = member.project
    with locked(project):
        version.refresh_from_db(fields=["stored"])
        if version.is_outside:
            raise InputError("An outside model is not a version; make it the source instead.")
        if not version.stored:
            raise InputError(f"Only the scores of {version.name} are kept, so it cannot be used.")
        if version.lacks_networks:
            raise InputError(lost_networks(version))
        activate(project, version)
        audit.record(project, "models", f"Put {full_name(version)} to use.", by=member)
        want(project, "suggest", "watch_models", "order")


def change_options(member: Member, question: Question | None = None, **changes: Any) -> None:
    """Set any `ModelOptions` of this question, or of all.

    `outside_source` is a model's id or None. For all questions, it stands for that model's name.
    """
    project = member.project
    with locked(project):
        each = ModelOptions.of_each(project)
        parts = _outside_parts(project, changes.get("outside_source"), question)
        logged: dict[str, Any] = {}
        for options in each:
            if question is None or options.question == question.id:
                own = {"outside_source": parts.get(options.question)}
                logged |= _apply(options, {name: own.get(name, changes[name]) for name in changes})
            # The others are stored too, or they would take up this one's switches.
            options.save()
        of = f" for {question.name}" if question and len(each) > 1 else ""
        for name, shown in logged.items():
            summary = f"Set {name.replace('_', ' ')} to {shown}{of}."
            audit.record(project, "models", summary, by=member)
        want(project, "watch_models")


def _outside_parts(
    project: Project, model_id: int | None, question: Question | None
) -> dict[int, Predictor]:
    """Return, by question id, the parts of the outside model that has this id for one of them."""
    if not model_id:
        return {}
    model = find(project, model_id, question, field="outside_source")
    if not model.is_outside:
        raise InputError("That is not an outside model.", field="outside_source")
    return {part.question: part for part in listed(project).filter(number=None, name=model.name)}


def _apply(options: ModelOptions, wanted: dict[str, Any]) -> dict[str, Any]:
    """Set these options and ask for the jobs that follow. Return the changed ones, to be logged."""
    changes = {name: value for name, value in wanted.items() if getattr(options, name) != value}
    for name, value in changes.items():
        setattr(options, name, value)
    if changes.keys() & {"suggest", "outside_source", "use_unscored"}:
        want(options.project, "suggest")
    if changes.keys() & {"order", "use_unscored", "outside_source"}:
        want(options.project, "order")
    return {name: getattr(value, "name", value) for name, value in changes.items()}


def note_labelled(project: Project, version: Predictor) -> None:
    """Count a version's predictions, and wake the jobs that rest on them."""
    prediction_rows.recount(version)
    with transaction.atomic():
        changed(project, "predictions")
        # Items may have been loaded meanwhile.
        want(project, "watch_models")
        want_order(project)


def want_order(project: Project) -> None:
    """Have the items put in order again, if a model chooses it."""
    if project.model_options.filter(order=ModelOptions.Order.INFORMATIVE).exists():
        want(project, "order")


def change_count(project: Project) -> int:
    """Return a number that changes with the items, answers, gold, codebook or predictions."""
    counter = project.jobs.filter(kind="watch_models").values_list("wanted", flat=True)
    return counter.first() or 0


def refresh_scores(project: Project, *, lag: timedelta = timedelta()) -> bool:
    """Ask for newer scores if they are stale, and tell whether any are on their way.

    Scores are computed only when someone looks at them. Those computed within `lag` will do.
    """
    job = project.jobs.filter(kind="compare").first()
    if job and job.is_behind:
        return True
    active = project.model_options.values("active")
    live = listed(project).filter(Q(number=None) | Q(pk__in=active))
    current = change_count(project)
    stamps = set(live.values_list("comparison__stamp", flat=True))
    recent = lag and job and job.finished_at and clock.is_recent(job.finished_at, lag)
    if stamps <= {current} or (recent and None not in stamps):
        return False
    with transaction.atomic():
        want(project, "compare")
    return True


def ids_in_use(project: Project) -> list[int]:
    """Return the ids of every question's active and previous versions, and of pinned ones."""
    pairs = project.model_options.values_list("active", "previous")
    pinned = project.predictors.filter(pinned=True, stored=True).values_list("id", flat=True)
    return [*(id for pair in pairs for id in pair if id), *pinned]


def drop_unused(project: Project) -> None:
    """Free the space of old versions and deleted models, in short transactions."""
    with locked(project):
        own = listed(project).filter(number__gt=0, comparison__isnull=False).order_by("-number")
        latest = [
            id
            for question in project.codebook.with_labels
            for kind, count in (
                (own.filter(encoder=""), KEPT_VERSIONS),
                (own.exclude(encoder=""), 1),
            )
            for id in kind.filter(question=question.id).values_list("id", flat=True)[:count]
        ]
        _let_go_of_previous_networks(project, latest)
        idle = own.exclude(id__in=ids_in_use(project))
        with_predictions = list(idle.filter(prediction_count__gt=0).only("id"))
        idle.exclude(id__in=latest).update(stored=False)
    for version in with_predictions:
        purge(version.predictions.all())
        prediction_rows.recount(version)
    erase_dropped(project)


def _let_go_of_previous_networks(project: Project, kept: list[int]) -> None:
    """An older thorough version is too large to keep once the one in use has reached its items."""
    project.model_options.filter(
        previous__encoder__gt="", active__prediction_count__gte=F("previous__prediction_count")
    ).exclude(previous__in=kept).update(previous=None)
