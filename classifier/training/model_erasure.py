"""Takes deleted items out of the models. A stored version holds the texts that it learnt from."""

from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from datetime import datetime

from django.db import transaction
from django.db.models import Q, QuerySet

from annotation import audit
from annotation.db import sql
from annotation.db.locks import locked
from annotation.db.purge import purge
from annotation.errors import ConflictError
from annotation.jobs.due import want
from annotation.models import Item, Job, Project
from classifier.learn import Example
from classifier.learn.embeddings import MODEL_DIGITS, stored_keys
from classifier.llm.reply_erasure import forget_quotations
from classifier.models import Task, TrainingExample, Vector
from classifier.predictions import prediction_rows
from classifier.thorough import stored_files, tunings

ERASING = "erase_models"


class ItemsDeletedError(ConflictError):
    """What was about to be stored may rest on texts that have been deleted since they were read."""


class DeletionWatch:
    """Keeps long work from storing a text that was deleted meanwhile. Make it before reading."""

    def __init__(self, project: Project) -> None:
        self.project = project
        self._count = self._deletions()

    @contextmanager
    def locked(self) -> Iterator[None]:
        """Take the project's lock, or raise `ItemsDeletedError` if items have been deleted."""
        with locked(self.project):
            if self._deletions() != self._count:
                raise ItemsDeletedError("Items were deleted while the model was at work.")
            yield

    def _deletions(self) -> int:
        return self.project.jobs.filter(kind=ERASING).values_list("wanted", flat=True).first() or 0


def forget_items(project: Project, item_ids: Sequence[int], *, loaded_at: datetime) -> None:
    """Drop the embeddings of items that are about to be deleted, and each version that read them.

    The caller holds the project's lock, and calls `erase_dropped` once it has let go.
    """
    items = Item.objects.filter(id__in=sql.listed(item_ids))
    _delete_vectors(project, items)
    beside = _neighbours(items)
    forget_quotations(project, items, beside)
    # Their groups are named after documents, targets and metadata.
    project.model_tasks.filter(kind=Task.Kind.PREVALENCE, finished_at__isnull=False).delete()

    kept = project.predictors.filter(number__gt=0, stored=True)
    dropped = list(kept.filter(_may_have_read(items, beside, loaded_at)).only("name", "ready"))
    kept.filter(id__in=[version.pk for version in dropped]).update(stored=False)
    tunings.restart_readers(project, {*item_ids, *beside})
    want(project, ERASING)
    if dropped:
        _take_out_of_use(project)
        if names := ", ".join(dict.fromkeys(one.name for one in dropped if one.ready)):
            audit.record(project, "models", f"Dropped with the deleted items: {names}.", by=None)


def erase_dropped(project: Project) -> None:
    """Delete the weights, examples and predictions of every model that is no longer `stored`."""
    stored_files.erase_unused(project)
    dropped = project.predictors.filter(stored=False)
    for model in dropped.filter(Q(ready=False) | Q(weights__position=0)).only("ready"):
        purge(model.predictions.all())
        prediction_rows.recount(model)
        purge(model.examples.all())
        purge(model.weights.order_by("-position"), size=4)
        if not model.ready:
            with transaction.atomic():
                model.delete()


def erase_job(job: Job) -> None:
    """Erase dropped models, in case whatever deleted the items was killed first."""
    assert job.project
    erase_dropped(job.project)


def _neighbours(items: QuerySet[Item]) -> list[int]:
    """Return the ids of the other items that have one of these as their context."""
    places = set(items.exclude(document=None).values_list("document", "position"))
    around = {(document, at + step) for document, at in places for step in (-1, 1)} - places
    near = Item.objects.filter(
        document__in={document for document, _ in around}, position__in={at for _, at in around}
    )
    found = near.values_list("id", "document", "position")
    return [id for id, document, position in found if (document, position) in around]


def _may_have_read(items: QuerySet[Item], beside: list[int], loaded_at: datetime) -> Q:
    """Match versions that learnt from the items, had one as context, or are half stored."""
    learnt = TrainingExample.objects.values("predictor")
    return (
        Q(id__in=learnt.filter(item__in=items))
        | Q(id__in=learnt.filter(item__in=beside), created_at__gte=loaded_at)
        | Q(ready=False)
    )


def _delete_vectors(project: Project, items: QuerySet[Item]) -> None:
    if Vector.objects.filter(project=project).exists():
        keys = stored_keys([Example(*one) for one in items.values_list("text", "target")])
        sql.execute_many(
            'DELETE FROM classifier_vector WHERE project_id = %s AND "key" BETWEEN %s AND %s',
            [(project.pk, key + "0" * MODEL_DIGITS, key + "f" * MODEL_DIGITS) for key in keys],
        )


def _take_out_of_use(project: Project) -> None:
    """Let each question's previous version take over, unless it was dropped too."""
    for options in project.model_options.select_related("active", "previous"):
        was_active = options.active
        kept = [version for version in options.versions_in_use if version.stored]
        options.active, options.previous, *_ = *kept, None, None
        options.save()
        if options.active != was_active:
            want(project, "suggest", "order")
    want(project, "watch_models")
