"""Recording what a load changes in the answers and gold of items, and putting it back."""

import json
from collections import defaultdict
from collections.abc import Iterator
from datetime import datetime
from typing import Any

from django.db import connection
from django.db.models import Count, Exists, OuterRef, QuerySet

from annotation.answers.gold import NewGold, write_gold
from annotation.db import sql
from annotation.db.purge import purge
from annotation.models import Answer, Assignment, Gold, Item, Project, Revision
from annotation.team.set_aside import align_kinds
from transfer.loading.models import Overwritten, Upload

ASSIGNMENT_FIELDS = (
    *("id", "status", "exposed", "assisted", "imported", "kind"),
    *("load_id", "version", "answered_at", "changed_at"),
)
_ANSWER_FIELDS = ("question", "value_id", "measured_id", "version", "changed_at")


def items_with_gold(item_ids: list[int]) -> list[dict[str, Any]]:
    """Return what a load may change in these items. `golds` are the rest of a `NewGold` each."""
    ids, golds = sql.listed(item_ids or [0]), defaultdict(list)
    columns = ("item", "question", "state", "value", "decided_at")
    for id, *gold in Gold.objects.filter(item__in=ids).values_list(*columns):
        golds[id].append(gold)
    items = Item.objects.filter(id__in=ids).values("id", "blind", "chance", "answer_count")
    return [{**item, "golds": golds[item["id"]]} for item in items]


def with_answers(assignments: list[dict[str, Any]]) -> list[dict[str, Any]]:
    """Return the assignments, each with its `answers`."""
    ids, answers = [one["id"] for one in assignments], defaultdict(list)
    for batch in sql.batches(ids):
        rows = Answer.objects.filter(assignment__in=sql.listed(batch))
        for id, *answer in rows.values_list("assignment", *_ANSWER_FIELDS):
            answers[id].append(answer)
    return [one | {"answers": answers[one["id"]]} for one in assignments]


def remember(upload: Upload, items: list[Any], assignments: list[Any]) -> None:
    plain = json.loads(json.dumps({"items": items, "assignments": assignments}, default=str))
    Overwritten.objects.create(upload=upload, **plain)


def restorable_values(project: Project) -> Iterator[int]:
    """Yield the ids of the values that undoing any of the project's loads would bring back."""
    records = Overwritten.objects.filter(upload__project=project)
    for items, assignments in records.values_list("items", "assignments").iterator(1):
        yield from (gold[2] for item in items for gold in item["golds"])
        yield from (id for one in assignments for row in one["answers"] for id in row[1:3])


def restore_labels(upload: Upload, record: Overwritten) -> None:
    """Put back a batch's answers and gold, less any that have changed since the load."""
    assert upload.load
    ids, since = [item["id"] for item in record.items], upload.load.created_at
    listed = sql.listed(ids or [0])
    loaded = Assignment.objects.filter(item__in=listed, load=upload.load, changed_at=since)
    restorable = set(loaded.values_list("id", flat=True)) if record.assignments else set()
    Revision.objects.filter(assignment__in=loaded, created_at=since).delete()
    count_answers(loaded, -1)
    before = [values for values in record.assignments if values["id"] in restorable]
    for values in before:
        _restore_assignment(values)
    if before:
        restored = Assignment.objects.filter(id__in=[values["id"] for values in before])
        count_answers(restored, +1)
        align_kinds(restored)
    purge(loaded)
    decided = Gold.objects.filter(item__in=listed, decided_at__gt=since)
    kept = set(decided.values_list("item", flat=True))
    items = [item for item in record.items if item["id"] not in kept]
    sql.execute_many(
        "UPDATE annotation_item SET blind = %s, chance = %s WHERE id = %s",
        [(item["blind"], item["chance"], item["id"]) for item in items],
    )
    golds = []
    for item in items:
        earlier = {id: (state, value, _time(at)) for id, state, value, at in item["golds"]}
        for id in upload.project.codebook.by_id:
            golds.append(NewGold(item["id"], id, *earlier.get(id, (Item.State.OPEN, None, None))))
    write_gold(upload.project, golds, others=ids)
    has_gold = Exists(Gold.objects.filter(item=OuterRef("pk"), value__isnull=False))
    bare = Item.objects.filter(~has_gold, id__in=listed, answer_count=0, model_labels=None)
    bare.update(labelled_at=None)


def _restore_assignment(values: dict[str, Any]) -> None:
    id, answers = values["id"], values["answers"]
    Assignment.objects.filter(id=id).update(**{name: values[name] for name in ASSIGNMENT_FIELDS})
    added = Answer.objects.filter(assignment=id).exclude(question__in=[row[0] for row in answers])
    added.filter(suggested=None).delete()
    added.update(**dict.fromkeys(_ANSWER_FIELDS[1:]))
    stored_time = connection.ops.adapt_datetimefield_value
    sql.execute_many(
        "UPDATE annotation_answer SET value_id = %s, measured_id = %s, version = %s, "
        "changed_at = %s WHERE assignment_id = %s AND question = %s",
        [(*rest, stored_time(_time(at)), id, question) for question, *rest, at in answers],
    )


def count_answers(assignments: QuerySet[Assignment], sign: int) -> None:
    """Add those that are answered to their members' counts, or take them off."""
    answered = assignments.filter(status=Assignment.Status.ANSWERED)
    sql.execute_many(
        "UPDATE annotation_member SET answered = answered + %s WHERE id = %s",
        [(sign * count, id) for id, count in answered.values_list("member").annotate(Count("id"))],
    )


def _time(text: str | None) -> datetime | None:
    return datetime.fromisoformat(text) if text else None
