"""Adding to and correcting the metadata of items that a project has, and taking that back."""

import json
from collections.abc import Iterable
from typing import Any

from annotation.answers.gold import BATCH
from annotation.db import sql
from annotation.formats import Rows
from annotation.formats.files.column import Ints, varies_within
from annotation.models import Item
from transfer.loading.models import Overwritten, Upload
from transfer.loading.plan import Plan

# An item's id, a name, and its value before and after a load. None stands for no value.
Change = tuple[int, str, Any, str]


def plan_metadata(plan: Plan, rows: Rows, refs: Ints) -> None:
    """Plan what the rows say anew about items that the project or an earlier file has.

    The other columns of a table with labels may be about its answers, so such a table corrects
    nothing unless the load replaces.
    """
    columns = {
        name: column.cells(rows.item_rows)
        for name, column in rows.metadata.items()
        if not rows.tool and not varies_within(rows.item_index, column).any()
    }
    if not columns:
        return
    corrects = plan.replace or rows.label is None
    stored = _stored_metadata(refs[refs > 0].tolist())
    for ref, *cells in zip(refs.tolist(), *columns.values(), strict=True):
        if ref < 0:
            old = plan.items[~ref].metadata or {}
        else:
            old = stored.get(ref, {}) | plan.metadata.get(ref, {})
        new = {
            name: cell
            for name, cell in zip(columns, cells, strict=True)
            if cell and (name not in old or (corrects and old[name] != cell))
        }
        if new and ref < 0:
            plan.items[~ref] = plan.items[~ref]._replace(metadata=old | new)
        elif new and ref:
            plan.metadata.setdefault(ref, {}).update(new)


def write_metadata(upload: Upload, planned: dict[int, dict[str, str]]) -> None:
    """Store a batch, and what it replaces. The caller holds the project's lock."""
    stored = _stored_metadata(planned)
    changes = [
        (id, name, stored[id].get(name), new) for id in stored for name, new in planned[id].items()
    ]
    Overwritten.objects.create(upload=upload, items=[], assignments=[], metadata=changes)
    _save({id: old | planned[id] for id, old in stored.items()})


def was_changed_since(changes: list[Change]) -> bool:
    stored = _stored_metadata({id for id, *_ in changes})
    return any(id in stored and stored[id].get(name) != new for id, name, _, new in changes)


def was_added_to(upload: Upload) -> bool:
    """Whether a later load has changed the metadata of any item that this one brought."""
    own = range(upload.after_item_id + 1, (upload.last_item_id or 0) + 1)
    later = Overwritten.objects.filter(
        upload__project=upload.project, upload__load__gt=upload.load_id
    )
    batches = later.values_list("metadata", flat=True).iterator(1)
    return bool(own) and any(id in own for changes in batches for id, *_ in changes or ())


def restore_metadata(changes: list[Change]) -> None:
    """Put back what a batch replaced. The caller holds the project's lock."""
    stored = _stored_metadata({id for id, *_ in changes})
    for id, name, old, _ in changes:
        stored.get(id, {})[name] = old
    _save({id: {n: v for n, v in one.items() if v is not None} for id, one in stored.items()})


def _stored_metadata(item_ids: Iterable[int]) -> dict[int, dict[str, Any]]:
    return {
        id: metadata or {}
        for batch in sql.batches(item_ids, BATCH)
        for id, metadata in Item.objects.filter(id__in=sql.listed(batch)).values_list(
            "id", "metadata"
        )
    }


def _save(metadata: dict[int, dict[str, Any]]) -> None:
    sql.execute_many(
        "UPDATE annotation_item SET metadata = %s WHERE id = %s",
        [(json.dumps(one) if one else None, id) for id, one in metadata.items()],
    )
