"""Argilla 2. Only its flat forms say which responses were submitted.

Those are `to_list` and `to_dict` with `flatten=True`, and `to_datasets`. The nested ones, which
`to_json` and `to_disk` write, list drafts and discarded responses just like the rest.
"""

import ast
import re
from typing import Any

from annotation.errors import InputError
from annotation.formats.files.records import Record, cell
from annotation.formats.tools.export import Export

NAME = "Argilla"
_USERS = ".responses.users"
_WAY_OUT = "save records.to_list(flatten=True) as JSON"


def recognises(keys: set[str]) -> bool:
    return {"fields", "responses"} <= keys or any(key.endswith(_USERS) for key in keys)


def read(export: Export, record: Record) -> None:
    if "fields" in record:
        fields = {**(_value(record.get("metadata")) or {}), **_value(record["fields"])}
        responses = _nested(_value(record.get("responses")) or {})
    else:
        fields = {
            key: value
            for key, value in record.items()
            if ".responses" not in key and ".suggestion" not in key
            if key not in ("id", "status", "_server_id")
        }
        responses = _flat(export, record)
    item = export.item(record.get("external_id") or record.get("id") or export.row, fields)
    for question, user, value, status in responses:
        if not status and not (export.options.count_drafts or export.options.texts_only):
            raise InputError(
                f"{export.name} does not say which of Argilla's responses are drafts or were "
                f"discarded: {_WAY_OUT}, which does, or give --count-drafts to count them all.",
                field="count_drafts",
            )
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


def _flat(export: Export, record: Record) -> list[tuple[str, Any, Any, Any]]:
    found = []
    for question in (key.removesuffix(_USERS) for key in record if key.endswith(_USERS)):
        cells = [record.get(f"{question}.responses{part}") for part in (".users", "", ".status")]
        if re.search(r"'\s+'", cell(cells[0])) or cell(cells[1]).startswith("[array("):
            # Python would read `['a' 'b']` as `['ab']`.
            raise InputError(f"{export.name} holds lists as NumPy prints them: {_WAY_OUT}.")
        users, values, statuses = (_value(one) or [] for one in cells)
        for user, value, status in zip(users, values, statuses or [None] * len(users), strict=True):
            found.append((question, user, value, status))
    return found


def _value(value: Any) -> Any:
    """Return a cell's value, which pandas writes in CSV as Python prints it. NaN is none."""
    if isinstance(value, str) and value:
        value = ast.literal_eval(value)
    return value if isinstance(value, list | dict) else None
