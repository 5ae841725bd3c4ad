"""Argilla 2: `records.to_json()`, and `to_list(flatten=True)` saved as JSON or CSV."""

import ast
from typing import Any

from annotation.formats.records import Record
from annotation.formats.tools.export import Export

NAME = "Argilla"
_USERS = ".responses.users"
_NO_STATUS = (
    "This Argilla export does not say which responses are drafts, so all of them count; "
    "records.to_list(flatten=True) does say."
)


def recognises(keys: set[str]) -> bool:
    return {"fields", "responses"} <= keys or any(key.endswith(_USERS) for key in keys)


def read(export: Export, record: Record) -> None:
    if "fields" in record:
        fields = {**(record.get("metadata") or {}), **record["fields"]}
        responses = _nested(record.get("responses") or {})
    else:
        fields = {
            key: value
            for key, value in record.items()
            if ".responses" not in key and ".suggestion" not in key
            if key not in ("id", "status", "_server_id")
        }
        responses = _flat(record)
    item = export.item(record.get("external_id") or record.get("id") or export.row, fields)
    for question, user, value, status in responses:
        if not status:
            export.notices[_NO_STATUS] = None
        if status == "discarded":
            export.skip(item, user)
        elif status and status != "submitted":
            export.left_out["not submitted"] += 1
        else:
            export.answers_of(item, user)[question] = value


def _nested(responses: Any) -> list[tuple[str, Any, Any, Any]]:
    if isinstance(responses, list):  # as the server's own API gives them
        return [
            (question, response["user_id"], answer["value"], response.get("status"))
            for response in responses
            for question, answer in (response.get("values") or {}).items()
        ]
    return [
        (question, response["user_id"], response["value"], response.get("status"))
        for question, given in responses.items()
        for response in given
    ]


def _flat(record: Record) -> list[tuple[str, Any, Any, Any]]:
    found = []
    for question in (key.removesuffix(_USERS) for key in record if key.endswith(_USERS)):
        users, values, statuses = (
            _list(record.get(f"{question}.responses{part}")) for part in (".users", "", ".status")
        )
        for user, value, status in zip(users, values, statuses or [None] * len(users), strict=True):
            found.append((question, user, value, status))
    return found


def _list(value: Any) -> list[Any]:
    """In a CSV file, pandas writes each list as Python prints it."""
    if isinstance(value, str) and value:
        value = ast.literal_eval(value)
    return value if isinstance(value, list) else []
