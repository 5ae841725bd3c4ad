"""Potato: the csv and jsonl exports hold answers, and the adjudication export holds gold."""

import json
from typing import Any

from annotation.formats.files.records import Record, cell
from annotation.formats.tools.export import Export

NAME = "Potato"
# These schemes keep what was entered under a fixed key; the others have a key for each label.
_ENTERED = ("slider", "text_box", "number")


def recognises(keys: set[str]) -> bool:
    if keys & {"text", "label"}:
        return False
    has_schemes = "labels" in keys or any("." in key for key in keys)
    return "instance_id" in keys and (
        "adjudicator_id" in keys or ("user_id" in keys and has_schemes)
    )


def read(export: Export, record: Record) -> None:
    item = export.item(record["instance_id"], {})
    export.holds_gold = "adjudicator_id" in record
    if "schema" in record:
        value = record["value"]
        schemes = {record["schema"]: json.loads(value) if value.startswith(("{", "[")) else value}
    elif "labels" in record or "label_decisions" in record:
        schemes = record.get("labels") or record.get("label_decisions") or {}
        schemes = schemes if isinstance(schemes, dict) else {"label": schemes}
    else:
        schemes = {}
        for key, value in record.items():
            scheme, dot, label = key.partition(".")
            if dot:
                schemes.setdefault(scheme, {})[label] = value
    answers = export.answers_of(item, None if export.holds_gold else record["user_id"])
    answers.update({scheme: _labels(value) for scheme, value in schemes.items()})


def _labels(value: Any) -> Any:
    if not isinstance(value, dict):
        return value
    return [
        cell(mark) if label in _ENTERED else label
        for label, mark in value.items()
        if cell(mark) == label or cell(mark).lower() not in ("", "false")
    ] or None
