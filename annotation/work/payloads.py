"""What an annotator is sent: never another's answer, gold, or what is blind or a check."""

import json
from collections.abc import Sequence
from typing import Any, TypedDict

from annotation import label_sets
from annotation.db import sql
from annotation.models import Assignment, Item, Project

_ITEM_FIELDS = ("id", "key", "text", "target", "date", "position", "round")
_ITEM_COLUMNS = ", ".join(f'i."{name}"' for name in _ITEM_FIELDS)


class Served(TypedDict):
    item: dict[str, Any]
    suggestion: dict[str, Any] | None
    assignment: int
    training: bool
    # The member's comment, if they have flagged the item.
    flag: str | None


def describe_item(item: Item) -> dict[str, Any]:
    """Return an item as every page and call gives it. Fetch its document with it."""
    document = item.document
    return _item_payload(
        [getattr(item, name) for name in _ITEM_FIELDS], document and (document.pk, document.name)
    )


def _item_payload(values: Sequence[Any], document: Sequence[Any] | None) -> dict[str, Any]:
    item = dict(zip(_ITEM_FIELDS, values, strict=True))
    return item | {
        "date": item["date"] and item["date"].isoformat(),
        "document": {"id": document[0], "name": document[1]} if document else None,
    }


def served(project: Project, assignment_ids: list[int]) -> list[Served]:
    if not assignment_ids:
        return []
    found = sql.rows(
        "SELECT a.id, a.suggestion, a.kind, CASE WHEN a.flagged THEN a.comment END, "
        f"d.id, d.name, {_ITEM_COLUMNS} "
        "FROM annotation_assignment a JOIN annotation_item i ON i.id = a.item_id "
        "LEFT JOIN annotation_document d ON d.id = i.document_id "
        f"WHERE a.id IN ({sql.marks(assignment_ids)})",
        assignment_ids,
    )
    by_assignment = {
        id: Served(
            item=_item_payload(item, document_id and (document_id, document_name)),
            suggestion=sent and json.loads(sent),
            assignment=id,
            training=kind == Assignment.Kind.TRAINING,
            flag=flag,
        )
        for id, sent, kind, flag, document_id, document_name, *item in found
    }
    return [by_assignment[id] for id in assignment_ids if id in by_assignment]


def suggestion(project: Project, item_id: int) -> tuple[int | None, dict[str, Any]] | None:
    """The item's suggestion as its label set's id and as it is sent, if it still makes sense."""
    found = sql.row(
        'SELECT s.label_set_id, l."key", s.partial, s.confidence, s.source '
        "FROM annotation_suggestion s LEFT JOIN annotation_labelset l ON l.id = s.label_set_id "
        "WHERE s.item_id = %s",
        [item_id],
    )
    if found is None:
        return None
    label_set_id, key, partial, confidence, source = found
    codebook = project.codebook
    sent = {"labels": [], "confidence": confidence, "source": source}
    if key is None:
        partial = json.loads(partial)
        if codebook.lacks_valence(codebook.resolve(partial["labels"])):
            return None
        return None, sent | {"partial": partial | {"labels": codebook.names(partial["labels"])}}
    answer = label_sets.read(project, key)
    if not codebook.can_choose(answer):
        return None
    return label_set_id, sent | {"labels": codebook.names(answer)}
