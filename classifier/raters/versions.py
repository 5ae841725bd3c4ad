"""Which model is in use and how, and what is kept of the others."""

from datetime import timedelta
from typing import Any

from django.db import transaction
from django.db.models import Q, QuerySet

from annotation import audit, clock
from annotation.db.locks import locked
from annotation.db.purge import purge
from annotation.errors import InputError
from annotation.jobs.due import changed, want
from annotation.models import Member, Project
from classifier.models import ModelOptions, Predictor
from classifier.predictions import prediction_rows
from classifier.training.model_erasure import erase_dropped

# Besides the active and the previous one, an admin can go back to this many of the latest.
KEPT_VERSIONS = 5


def listed(project: Project) -> QuerySet[Predictor]:
    return project.predictors.filter(ready=True)


def find(project: Project, model_id: int, *, field: str = "model") -> Predictor:
    if model := listed(project).filter(pk=model_id).first():
        return model
    raise InputError(f"This project has no model {model_id}.", field=field)


def check_trainable(project: Project) -> None:
    if not project.item_count:
        raise InputError(f'The project "{project.slug}" has no items: load some first.')


def request_training(member: Member) -> None:
    check_trainable(member.project)
    with transaction.atomic():
        want(member.project, "train", asked=True)


def request_labelling(member: Member) -> None:
    """Have the active version label every item, however large the corpus."""
    active = ModelOptions.of(member.project).active
    if active is None:
        raise InputError("There is no model yet: train one first.")
    with transaction.atomic():
        prediction_rows.update(active, whole_corpus=True)
        want(member.project, "watch_models")


def activate(project: Project, version: Predictor) -> None:
    """The caller holds the project's lock."""
    options = ModelOptions.of(project)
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
        activate(project, version)
        audit.record(project, "models", f"Put {version.name} to use.", by=member)
        want(project, "suggest", "watch_models", "order")


def change_options(member: Member, **changes: Any) -> ModelOptions:
    """Set any of the project's `ModelOptions`. `outside_source` is a model's id or None."""
    project = member.project
    with locked(project):
        if source_id := changes.get("outside_source"):
            changes["outside_source"] = find(project, source_id, field="outside_source")
            if not changes["outside_source"].is_outside:
                raise InputError("That is not an outside model.", field="outside_source")
        options = ModelOptions.of(project)
        source = options.source
        changes = {
            name: value for name, value in changes.items() if getattr(options, name) != value
        }
        for name, value in changes.items():
            setattr(options, name, value)
            shown = value.name if isinstance(value, Predictor) else value
            audit.record(project, "models", f"Set {name.replace('_', ' ')} to {shown}.", by=member)
        options.save()
        want(project, "watch_models")
        if options.source != source or "use_unscored" in changes:
            want(project, "suggest")
        if changes.keys() & {"order", "use_unscored"}:
            want(project, "order")
    return options


def labelled(project: Project, version: Predictor) -> None:
    """Call this when a version has labelled some items."""
    prediction_rows.recount(version)
    with transaction.atomic():
        changed(project, "predictions")
        # Items may have been loaded meanwhile.
        want(project, "watch_models")
        if ModelOptions.of(project).order == ModelOptions.Order.INFORMATIVE:
            want(project, "order")


def change_count(project: Project) -> int:
    """A number that changes whenever items, answers, gold, the codebook or predictions do."""
    counter = project.jobs.filter(kind="watch_models").values_list("wanted", flat=True)
    return counter.first() or 0


def refresh_scores(project: Project, *, lag: timedelta = timedelta()) -> bool:
    """Scores are computed when someone looks at them. Tells whether newer ones are on their way.

    Those computed within `lag` will do.
    """
    job = project.jobs.filter(kind="compare").first()
    if job and job.is_behind:
        return True
    live = listed(project).filter(Q(number=None) | Q(pk=ModelOptions.of(project).active_id))
    current = change_count(project)
    stamps = set(live.values_list("comparison__stamp", flat=True))
    recent = lag and job and job.finished_at and clock.is_recent(job.finished_at, lag)
    if stamps <= {current} or (recent and None not in stamps):
        return False
    with transaction.atomic():
        want(project, "compare")
    return True


def drop_unused(project: Project) -> None:
    """Free the space of old versions and deleted models, in short transactions."""
    with locked(project):
        options = ModelOptions.of(project)
        own = listed(project).filter(number__gt=0, comparison__isnull=False).order_by("-number")
        latest = list(own.values_list("id", flat=True)[:KEPT_VERSIONS])
        idle = own.exclude(id__in=[id for id in (options.active_id, options.previous_id) if id])
        with_predictions = list(idle.filter(prediction_count__gt=0).only("id"))
        idle.exclude(id__in=latest).update(stored=False)
    for version in with_predictions:
        purge(version.predictions.all())
        prediction_rows.recount(version)
    erase_dropped(project)
