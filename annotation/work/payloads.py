"""What an annotator is sent: never another's answer, gold, or what is blind or a check."""

import json
from typing import Any, TypedDict

from annotation import label_sets, sql
from annotation.models import Assignment, Project


class Served(TypedDict):
    item: dict[str, Any]
    suggestion: dict[str, Any] | None
    assignment: int
    training: bool
    # The member's comment, if they have flagged the item.
    flag: str | None


def served(project: Project, assignment_ids: list[int]) -> list[Served]:
    if not assignment_ids:
        return []
    found = sql.rows(
        'SELECT a.id, a.suggestion, i.id, i."key", i.text, i.target, i.date, i."position", '
        "i.round, d.id, d.name, a.kind, CASE WHEN a.flagged THEN a.comment END "
        "FROM annotation_assignment a JOIN annotation_item i ON i.id = a.item_id "
        "LEFT JOIN annotation_document d ON d.id = i.document_id "
        f"WHERE a.id IN ({sql.marks(assignment_ids)})",
        assignment_ids,
    )
    by_assignment = {
        id: Served(
            item={
                "id": item_id,
                "key": key,
                "text": text,
                "target": target,
                "date": date and date.isoformat(),
                "document": doc[0] and {"id": doc[0], "name": doc[1]},
                "position": position,
                "round": round,
            },
            suggestion=sent and json.loads(sent),
            assignment=id,
            training=kind == Assignment.Kind.TRAINING,
            flag=flag,
        )
        for id, sent, item_id, key, text, target, date, position, round, *doc, kind, flag in found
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
        return None, sent | {"partial": partial | {"labels": codebook.names(partial["labels"])}}
    answer = label_sets.read(project, key)
    if any(codebook.label(id).node.retired for id in answer):
        return None
    return label_set_id, sent | {"labels": codebook.names(answer)}
