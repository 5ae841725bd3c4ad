"""Label Studio: the full JSON export, and the flat JSON_MIN and CSV."""

import json
from typing import Any

from annotation.codebook import VALENCES
from annotation.errors import InputError
from annotation.formats.files.records import Record, cell
from annotation.formats.passages.lists import is_list_cell
from annotation.formats.tools.export import Export

NAME = "Label Studio"
_BOOKKEEPING = {
    *("id", "annotator", "annotation_id", "created_at", "updated_at", "lead_time"),
    *("was_cancelled", "agreement"),
}
# No codebook's labels lie deeper.
_DEEPEST = 100
_OF_A_REGION = {"start", "end", "x", "y", "points"}
_LABEL_VALUES = ("choices", "taxonomy", "rating", "number")
_JSON_STARTS = tuple(f'{before}"{kind}"' for kind in _LABEL_VALUES for before in ("{", "[{"))


def recognises(keys: set[str]) -> bool:
    return {"data", "annotations"} <= keys or {"annotation_id", "annotator", "lead_time"} <= keys


def read(export: Export, record: Record) -> None:
    if "annotations" not in record:
        _read_flat(export, record)
        return
    data = dict(record["data"])
    # The id that the task was imported with is the one that the user's other files have.
    id = next((data.pop(key) for key in ("item", "id") if key in data), record.get("id"))
    if export.has_item(id):
        id = f"{id}-{record.get('id', export.row)}"
    item = export.item(export.row if id is None else id, data)
    for annotation in record["annotations"] or []:
        if annotation.get("was_cancelled"):
            export.skip(item, _person(annotation.get("completed_by")))
            continue
        answers: Record = {}
        for result in annotation.get("result") or []:
            if _is_span(result.get("value", {})):
                if export.passages([result]):
                    answers.setdefault(result["from_name"], []).append(_span(result["value"]))
            elif any(kind in result.get("value", {}) for kind in _LABEL_VALUES):
                if not (
                    _OF_A_REGION & result["value"].keys()
                    and export.wants_another(result["from_name"])
                ):
                    answers[result["from_name"]] = _labels(export, result["value"])
            else:
                export.left_out["free text, a relation or another result that is no label"] += 1
        export.answer(item, _person(annotation.get("completed_by")), answers, _order(annotation))


def _read_flat(export: Export, record: Record) -> None:
    export.marks_questions = False
    fields = {key: _flat_value(export, v) for key, v in record.items() if key not in _BOOKKEEPING}
    item = export.item(
        fields.pop("item", record["id"]), fields if not record.get("annotation_id") else {}
    )
    if cell(record.get("was_cancelled")).lower() == "true":
        export.skip(item, _person(record.get("annotator")), fields)
    elif record.get("annotation_id"):
        order = _order(record | {"id": record["annotation_id"]})
        export.answer(item, _person(record.get("annotator")), fields, order)


def _flat_value(export: Export, value: Any) -> Any:
    if isinstance(value, str) and (value.startswith(_JSON_STARTS) or is_list_cell(value)):
        value = json.loads(value)
    parts = value if isinstance(value, list) else [value]
    if any(isinstance(part, dict) and _is_span(part) for part in parts):
        return export.passages([_span(part) for part in parts if _is_span(part)])
    if parts and all(isinstance(p, dict) and set(p) & set(_LABEL_VALUES) for p in parts):
        return [label for part in parts for label in _labels(export, part)]
    return value


def _is_span(value: Record) -> bool:
    """Whether it labels characters. Sound has seconds for its ends, and HTML has paths."""
    has_offsets = all(type(value.get(key)) is int for key in ("start", "end"))
    return has_offsets and bool(value.get("labels")) and "channel" not in value


def _span(value: Record) -> Record:
    return {key: value.get(key) for key in ("start", "end", "labels", "text")}


def _labels(export: Export, value: Record) -> list[str]:
    if value.keys() & _OF_A_REGION and not export.options.texts_only:
        raise InputError(
            f"{export.name}, row {export.row} has a label for a region, and only labels of whole "
            "items can be read: name another question with --question, or give --texts-only."
        )
    chosen = next(value[kind] for kind in _LABEL_VALUES if kind in value)
    return [
        _leaf(export, choice) if isinstance(choice, list) else cell(choice)
        for choice in (chosen if isinstance(chosen, list) else [chosen])
    ]


def _leaf(export: Export, path: list[str]) -> str:
    """Return the label at the end of a path, which may be a category and its valence."""
    if export.names.question is None:
        # Two branches may each have an "Other", and nothing says where a name begins.
        return " - ".join(path)
    endings = [" - ".join(path[start:]) for start in range(len(path))[-_DEEPEST:]]
    has_valence = len(path) > 1 and path[-1].capitalize() in VALENCES
    return next(filter(export.names.knows, endings), endings[-2 if has_valence else -1])


def _person(completed_by: Any) -> Any:
    if isinstance(completed_by, dict):
        return next(
            (completed_by[k] for k in ("email", "username", "id") if completed_by.get(k)), None
        )
    return completed_by


def _order(annotation: Record) -> tuple[str, float]:
    time = annotation.get("updated_at") or annotation.get("created_at") or ""
    return str(time), float(annotation.get("id") or 0)
