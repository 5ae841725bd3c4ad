"""Prodigy: `db-out`, from the choice or the accept/reject interface."""

from annotation.formats.records import Record, cell
from annotation.formats.tools.export import Export

NAME = "Prodigy"


def recognises(keys: set[str]) -> bool:
    return {"_input_hash", "answer"} <= keys


def read(export: Export, record: Record) -> None:
    fields = {**(record.get("meta") or {}), **{k: record[k] for k in ("text",) if k in record}}
    item = export.item(record["_input_hash"], fields)
    annotator = record.get("_annotator_id") or record.get("_session_id")
    decision = record.get("answer")
    is_yes_or_no = "label" in record and "accept" not in record and "options" not in record
    if is_yes_or_no and decision in ("accept", "reject"):
        # Each line asks whether one label applies, so a rejection is an answer too.
        labels = export.answers_of(item, annotator).setdefault("label", [])
        label = cell(record["label"])
        labels[:] = [other for other in labels if other != label] + [label] * (decision == "accept")
    elif decision == "accept":
        export.answer(
            item, annotator, {"label": record.get("accept") or None}, record.get("_timestamp") or 0
        )
    elif decision == "reject":
        export.left_out["rejected"] += 1
    else:
        export.skip(item, annotator)
