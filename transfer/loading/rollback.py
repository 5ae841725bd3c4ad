"""Taking a load back: on request, or because it was cut short."""

from itertools import chain

from django.db.models import Exists, OuterRef, Q, QuerySet

from annotation import audit
from annotation.answers.exposure import forget_targets
from annotation.answers.model_labels import model_labels_of, remove_model_labels
from annotation.answers.values import erase_unused_texts
from annotation.db import disk, sql
from annotation.db.locks import locked
from annotation.db.purge import purge
from annotation.errors import ConflictError
from annotation.items import blind
from annotation.jobs.due import changed
from annotation.models import Assignment, Gold, Item, Member, Project
from annotation.progress import Progress, no_progress
from annotation.team.headcount import recount_team
from classifier.training import model_erasure
from goldstandard.releases import release_erasure
from transfer.loading import metadata, pilot_answers, predictions
from transfer.loading.models import Overwritten, Upload
from transfer.loading.overwritten import count_answers, restorable_values, restore_labels

# Deleting through every table that refers to an item is slow, and holds the lock.
_BATCH = 2_000
_WORKED = (Assignment.Status.ANSWERED, Assignment.Status.SKIPPED)


def undo(upload: Upload, by: Member | None, progress: Progress = no_progress) -> None:
    """Take a finished load back, less what is worked on meanwhile.

    The caller holds `one_load_at_a_time`.
    """
    if not upload.undo_begun:
        _check_untouched(upload)
        with locked(upload.project):
            upload.undo_begun, upload.problem = True, {}
            upload.save(update_fields=["undo_begun", "problem"])
    with sql.in_bulk():
        _take_back(upload, progress)
    with locked(upload.project):
        # Its record can quote the files, and a worker that was killed may have left them whole.
        upload.pieces.all().delete()
        upload.documents.all().delete()
        # Someone in its name may have been pseudonymised meanwhile.
        upload.refresh_from_db(fields=["name"])
        upload.status = Upload.Status.UNDONE
        counts = upload.summary | {"annotators": [], "notices": []}
        record = Upload.objects.filter(pk=upload.pk)
        record.update(status=upload.status, preview=[], options={}, summary=counts)
        audit.record(upload.project, "data", f"{upload.name}: undone", by=by)
        disk.empty_log_soon()


def _check_untouched(upload: Upload) -> None:
    """Refuse if anyone has answered, skipped or decided its items since, or loaded onto them."""
    changed_items = (
        Item.objects.filter(id__in=sql.listed([item["id"] for item in items]))
        for items in upload.overwritten.values_list("items", flat=True).iterator(1)
        if items
    )
    queries = chain([_new_items(upload)], changed_items)
    is_predicted = predictions.were_replaced(upload) or predictions.were_added_to(upload)
    if is_predicted or any(_worked_on(upload, q).exists() for q in queries):
        raise ConflictError(
            "This load cannot be undone: its items have been answered, decided or given labels "
            "by another load since."
        )
    changes = upload.overwritten.values_list("metadata", flat=True).iterator(1)
    if metadata.was_added_to(upload) or any(map(metadata.was_changed_since, filter(None, changes))):
        raise ConflictError("This load cannot be undone: a later one has changed its metadata.")


def take_back_unfinished(project: Project) -> None:
    """Take back the loads that died. The caller holds `one_load_at_a_time`, so none is running."""
    for upload in project.uploads.filter(load__isnull=False, last_item_id=None):
        _take_back(upload)
        with locked(project):
            # An answer that its annotator has changed meanwhile stays.
            Assignment.objects.filter(member__project=project, load=upload.load).update(load=None)
            project.loads.filter(upload=upload).delete()
            if not upload.pieces.exists():
                upload.delete()
            disk.empty_log_soon()


def _take_back(upload: Upload, progress: Progress = no_progress) -> None:
    project = upload.project
    if upload.load is None:
        return
    progress("Undoing", 0)
    predictions.take_back(upload)
    pilot_answers.take_back(upload.load)
    remove_model_labels(project, model_labels_of(project).filter(load=upload.load))
    records = list(upload.overwritten.values_list("id", flat=True))
    for number, id in enumerate(records):
        with locked(project):
            _restore(upload, upload.overwritten.get(id=id))
        progress("Restoring labels", number / len(records))
    new_ids = sorted(_new_items(upload).values_list("id", flat=True))
    for number, batch in enumerate(sql.batches(new_ids, _BATCH)):
        with locked(project):
            _delete(upload, batch)
        progress("Removing items", number * _BATCH / len(new_ids))
    with locked(project):
        project.documents.exclude(Exists(Item.objects.filter(document=OuterRef("pk")))).delete()
        unused = project.members.filter(id__in=upload.new_member_ids, user=None, links=None)
        unused.exclude(Exists(Assignment.objects.filter(member=OuterRef("pk")))).delete()
        recount_team(project)
        # They name documents and annotators, and are computed again when they are asked for.
        project.reports.only("id").delete()
        changed(project, "items", "answers", "gold")
    if any(question.kind in ("text", "passages") for question in project.codebook.questions):
        erase_unused_texts(project, keep=set(restorable_values(project)))
    model_erasure.erase_dropped(project)
    release_erasure.close_gaps(project)
    blind.redraw(project)


def _new_items(upload: Upload) -> QuerySet[Item]:
    items = upload.project.stored_items.filter(id__gt=upload.after_item_id)
    return items if upload.last_item_id is None else items.filter(id__lte=upload.last_item_id)


def _worked_on(upload: Upload, items: QuerySet[Item]) -> QuerySet[Item]:
    assert upload.load
    since = upload.load.created_at

    def is_later(time: str) -> Q:
        """Nothing on a new item precedes its load, even if the clock was set back since."""
        return Q((f"{time}__gt", since)) | Q((f"{time}__lt", since), item__gt=upload.after_item_id)

    later = Assignment.objects.filter(
        is_later("changed_at"), item=OuterRef("pk"), status__in=_WORKED
    )
    decided = Gold.objects.filter(is_later("decided_at"), item=OuterRef("pk"))
    return items.filter(
        Exists(later) | Exists(decided) | Q(public=True, id__gt=upload.after_item_id)
    )


def _restore(upload: Upload, record: Overwritten) -> None:
    if record.metadata:
        metadata.restore_metadata(record.metadata)
    else:
        restore_labels(upload, record)
    record.delete()


def _delete(upload: Upload, item_ids: list[int]) -> None:
    project = upload.project
    worked_on = _worked_on(upload, Item.objects.filter(id__in=sql.listed(item_ids)))
    ids = sorted(set(item_ids) - set(worked_on.values_list("id", flat=True)))
    if not ids:
        return
    count_answers(Assignment.objects.filter(item__in=sql.listed(ids)), -1)
    assert upload.load
    model_erasure.forget_items(project, ids, loaded_at=upload.load.created_at)
    release_erasure.forget_items(project, ids)
    forget_targets(project, ids)
    purge(Item.objects.filter(id__in=sql.listed(ids)))
    project.item_count -= sum(id <= project.last_item_id for id in ids)
    project.save(update_fields=["item_count"])
