"""What an annotator is sent: never another's answer, gold, or what is blind or a check."""

import json
from collections.abc import Sequence
from typing import Any, TypedDict

from annotation.codebook import Question
from annotation.codebook.values import from_key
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
        [getattr(item, name) for name in _ITEM_FIELDS],
        (document.pk, document.name) if document else None,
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


def suggestion(project: Project, item_id: int) -> tuple[dict[int, int], dict[str, Any]] | None:
    """Return the item's suggestion: its values' ids by question id, and the form that is sent."""
    codebook, value_ids, sent = project.codebook, dict[int, int](), {}
    for id, value_id, key, partial, confidence, source in sql.rows(
        'SELECT s.question, s.value_id, v."key", s.partial, s.confidence, s.source '
        "FROM annotation_suggestion s LEFT JOIN annotation_value v ON v.id = s.value_id "
        "WHERE s.item_id = %s",
        [item_id],
    ):
        question = codebook.by_id.get(id)
        if question and (offered := _offered(question, key, partial)):
            sent[question.name] = {"confidence": confidence, "source": source, **offered}
            value_ids |= {id: value_id} if value_id else {}
    if not sent:
        return None
    return value_ids, next(iter(sent.values())) if codebook.is_plain else {"questions": sent}


def _offered(question: Question, key: str | None, partial: str) -> dict[str, Any] | None:
    """Return the labels that are suggested or backed off to, if they still make sense."""
    if question.retired:
        return None
    if key is None:
        coarse = json.loads(partial)
        if question.lacks_valence(question.resolve(coarse["labels"])):
            return None
        return {"labels": [], "partial": coarse | {"labels": question.names(coarse["labels"])}}
    labels = from_key(question, key)
    assert isinstance(labels, tuple)
    return {"labels": question.names(labels)} if question.can_choose(labels) else None
