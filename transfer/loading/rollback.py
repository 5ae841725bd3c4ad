"""Taking a load back: on request, or because it was cut short."""

import json
from datetime import datetime
from itertools import chain
from typing import Any

from django.db.models import Count, Exists, OuterRef, Q, QuerySet

from annotation import audit
from annotation.answers.gold import NewGold, write_gold
from annotation.db import disk, sql
from annotation.db.locks import locked
from annotation.db.purge import purge
from annotation.errors import ConflictError
from annotation.items import blind
from annotation.jobs.due import changed
from annotation.models import Assignment, Item, Member, Project, Revision
from annotation.progress import Progress, no_progress
from annotation.team.headcount import recount_team
from classifier.training import model_erasure
from goldstandard.releases import release_erasure
from transfer.loading import predictions
from transfer.loading.models import Overwritten, Upload

ITEM_FIELDS = ("id", "blind", "chance", "state", "gold_id", "decided_at", "answer_count")
ASSIGNMENT_FIELDS = (
    *("id", "status", "label_set_id", "measured_id", "exposed", "assisted", "imported", "kind"),
    *("load_id", "version", "answered_at", "changed_at"),
)
# Deleting through every table that refers to an item is slow, and holds the lock.
_BATCH = 2_000
_WORKED = (Assignment.Status.ANSWERED, Assignment.Status.SKIPPED)


def remember(upload: Upload, items: list[Any], assignments: list[Any]) -> None:
    plain = json.loads(json.dumps({"items": items, "assignments": assignments}, default=str))
    Overwritten.objects.create(upload=upload, **plain)


def undo(upload: Upload, by: Member | None, progress: Progress = no_progress) -> None:
    """The caller holds `one_load_at_a_time`. What is worked on while this runs is kept."""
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
    )
    queries = chain([_new_items(upload)], changed_items)
    is_predicted = predictions.were_replaced(upload) or predictions.were_added_to(upload)
    if is_predicted or any(_worked_on(upload, q).exists() for q in queries):
        raise ConflictError(
            "This load cannot be undone: its items have been answered, decided or given labels "
            "by another load since."
        )


def take_back_unfinished(project: Project) -> None:
    """The caller holds `one_load_at_a_time`, so whatever is unfinished has died."""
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
    model_erasure.erase_dropped(project)
    release_erasure.close_gaps(project)
    blind.redraw(project)


def _new_items(upload: Upload) -> QuerySet[Item]:
    items = upload.project.stored_items.filter(id__gt=upload.after_item_id)
    return items if upload.last_item_id is None else items.filter(id__lte=upload.last_item_id)


def _worked_on(upload: Upload, items: QuerySet[Item]) -> QuerySet[Item]:
    assert upload.load
    since = upload.load.created_at
    later = Assignment.objects.filter(item=OuterRef("pk"), status__in=_WORKED, changed_at__gt=since)
    return items.filter(
        Exists(later) | Q(decided_at__gt=since) | Q(public=True, id__gt=upload.after_item_id)
    )


def _restore(upload: Upload, overwritten: Overwritten) -> None:
    assert upload.load
    ids = [item["id"] for item in overwritten.items]
    loaded = Assignment.objects.filter(
        item__in=ids, load=upload.load, changed_at=upload.load.created_at
    )
    restorable = set(loaded.values_list("id", flat=True))
    Revision.objects.filter(assignment__in=restorable, created_at=upload.load.created_at).delete()
    _count_answers(loaded, -1)
    before = [values for values in overwritten.assignments if values["id"] in restorable]
    for values in before:
        Assignment.objects.filter(id=values["id"]).update(**values)
    _count_answers(Assignment.objects.filter(id__in=[values["id"] for values in before]), +1)
    loaded.only("id").delete()
    decided = Item.objects.filter(id__in=ids, decided_at__gt=upload.load.created_at)
    kept = set(decided.values_list("id", flat=True))
    items = [item for item in overwritten.items if item["id"] not in kept]
    sql.execute_many(
        "UPDATE annotation_item SET blind = %s, chance = %s WHERE id = %s",
        [(item["blind"], item["chance"], item["id"]) for item in items],
    )
    golds = [NewGold(i["id"], i["state"], i["gold_id"], _time(i["decided_at"])) for i in items]
    write_gold(upload.project, golds, others=ids)
    Item.objects.filter(id__in=ids, answer_count=0, gold=None).update(labelled_at=None)
    overwritten.delete()


def _time(text: str | None) -> datetime | None:
    return datetime.fromisoformat(text) if text else None


def _delete(upload: Upload, item_ids: list[int]) -> None:
    project = upload.project
    worked_on = _worked_on(upload, Item.objects.filter(id__in=sql.listed(item_ids)))
    ids = sorted(set(item_ids) - set(worked_on.values_list("id", flat=True)))
    if not ids:
        return
    _count_answers(Assignment.objects.filter(item__in=sql.listed(ids)), -1)
    assert upload.load
    model_erasure.forget_items(project, ids, loaded_at=upload.load.created_at)
    release_erasure.forget_items(project, ids)
    purge(Item.objects.filter(id__in=sql.listed(ids)))
    project.item_count -= sum(id <= project.last_item_id for id in ids)
    project.save(update_fields=["item_count"])


def _count_answers(assignments: QuerySet[Assignment], sign: int) -> None:
    answered = assignments.filter(status=Assignment.Status.ANSWERED)
    sql.execute_many(
        "UPDATE annotation_member SET answered = answered + %s WHERE id = %s",
        [(sign * count, id) for id, count in answered.values_list("member").annotate(Count("id"))],
    )
