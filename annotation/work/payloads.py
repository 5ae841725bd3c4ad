"""What an annotator is sent: never another's answer, gold, or what is blind or a check."""

from collections.abc import Sequence
from typing import Any, NamedTuple, NotRequired, TypedDict

from annotation.answers.reader import answer_keys, from_json
from annotation.answers.values import key_to_json
from annotation.codebook import Codebook
from annotation.db import sql
from annotation.models import Assignment, Item, Project

_ITEM_FIELDS = ("id", "key", "text", "target", "date", "position", "round")
# What is sent of an item `i`, with the joins that it needs.
ITEM_COLUMNS = (
    "p.shown_metadata, CASE WHEN p.shown_metadata IS NOT NULL THEN i.metadata END, d.id, d.name, "
    + ", ".join(f'i."{name}"' for name in _ITEM_FIELDS)
)
ITEM_WIDTH = 4 + len(_ITEM_FIELDS)
ITEM_JOINS = (
    "LEFT JOIN annotation_project p ON p.id = i.project_id "
    "LEFT JOIN annotation_document d ON d.id = i.document_id"
)
ItemRow = Sequence[Any]


class Place(NamedTuple):
    """What is sent of an assignment. The last three are JSON, as it is stored."""

    id: int
    kind: str
    flag: str | None
    suggestion: str | None
    asked: str | None
    due: str | None


class Served(TypedDict):
    item: dict[str, Any]
    suggestion: dict[str, Any] | None
    assignment: int
    training: bool
    pilot: NotRequired[bool]
    # The member's comment, if they have flagged the item.
    flag: str | None
    # If only some questions are asked: their names, and the member's earlier answers.
    ask: NotRequired[list[str]]
    answers: NotRequired[dict[str, Any]]


def describe_item(item: Item) -> dict[str, Any]:
    """Return an item as every page and call gives it. Fetch its document and project with it."""
    document = item.document
    return _item_payload(
        [getattr(item, name) for name in _ITEM_FIELDS],
        None if document is None else (document.pk, document.name),
        _shown(item.project.shown_metadata, item.metadata),
    )


def _shown(names: list[str] | None, metadata: dict[str, Any] | None) -> list[list[str]]:
    """Return the metadata that admins have chosen to show, as pairs of a name and a value."""
    pairs = ((name, (metadata or {}).get(name)) for name in names or ())
    return [[name, str(value)] for name, value in pairs if value not in (None, "")]


def _item_payload(
    values: Sequence[Any], document: Sequence[Any] | None, shown: list[list[str]]
) -> dict[str, Any]:
    item = dict(zip(_ITEM_FIELDS, values, strict=True))
    return item | {
        "date": item["date"] and str(item["date"]),
        "document": {"id": document[0], "name": document[1]} if document else None,
        "shown": shown,
    }


def place_columns(prefix: str) -> str:
    """Return the columns of a `Place`, each after this prefix."""
    return (
        f"{prefix}id, {prefix}kind, CASE WHEN {prefix}flagged THEN {prefix}comment END, "
        f"{prefix}suggestion, {prefix}asked, {prefix}due"
    )


def served(project: Project, assignment_ids: list[int]) -> list[Served]:
    """Return these assignments as their member is sent them."""
    if not assignment_ids:
        return []
    found = sql.rows(
        f"SELECT {place_columns('a.')}, {ITEM_COLUMNS} FROM annotation_assignment a "
        f"JOIN annotation_item i ON i.id = a.item_id {ITEM_JOINS} "
        f"WHERE a.id IN ({sql.marks(assignment_ids)})",
        assignment_ids,
    )
    by_id = {row[0]: (Place(*row[:-ITEM_WIDTH]), row[-ITEM_WIDTH:]) for row in found}
    return describe_hand(project, [by_id[id] for id in assignment_ids if id in by_id])


def describe_hand(project: Project, hand: Sequence[tuple[Place, ItemRow]]) -> list[Served]:
    """Return `served` for assignments that have been read, each with its `ITEM_COLUMNS`."""
    codebook, by_assignment, partial = project.codebook, dict[int, Served](), {}
    for (id, kind, flag, sent, asked, due), item_row in hand:
        names, metadata, document_id, document_name, *item = item_row
        follow_up = from_json(due)
        shown = _shown(from_json(names), from_json(metadata))
        by_assignment[id] = Served(
            item=_item_payload(item, document_id and (document_id, document_name), shown),
            suggestion=None if follow_up else from_json(sent),
            assignment=id,
            training=kind == Assignment.Kind.TRAINING,
            flag=flag,
        )
        if kind == Assignment.Kind.PILOT:
            by_assignment[id]["pilot"] = True
        ask = follow_up or from_json(asked)
        if (
            ask
            and not codebook.is_plain
            and (follow_up or any(one.id not in ask for one in codebook.in_use))
        ):
            partial[id] = ask
    earlier = answer_keys(partial) if partial else {}
    for id, ask in partial.items():
        _narrow(codebook, by_assignment[id], ask, earlier.get(id, {}))
    return list(by_assignment.values())


def _narrow(codebook: Codebook, payload: Served, ask: list[int], keys: dict[int, str]) -> None:
    """Add the names of the questions that are asked, and the member's earlier answers."""
    payload["ask"] = [one.name for one in codebook.in_use if one.id in ask]
    payload["answers"] = {
        one.name: key_to_json(one, keys[one.id]) for one in codebook.in_use if one.id in keys
    }
