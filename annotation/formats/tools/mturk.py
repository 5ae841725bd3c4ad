"""Amazon Mechanical Turk: a batch's results, with a row for each assignment."""

import re

from annotation.formats import headers
from annotation.formats.files.records import Record
from annotation.formats.tools.export import Export

NAME = "Mechanical Turk"


def recognises(keys: set[str]) -> bool:
    names = set(map(_plain, keys))
    return {"hitid", "workerid"} <= names and any(name.startswith("answer.") for name in names)


def read(export: Export, record: Record) -> None:
    inputs, given = _under(record, "input."), _under(record, "answer.")
    record = {_plain(key): value for key, value in record.items()}
    # An item that was posted again has a new HIT, but keeps the requester's own id.
    own_ids = [inputs.pop(key) for key in headers.matching("item", list(inputs))[:1]]
    if len(inputs) == 1:
        inputs = {"text": next(iter(inputs.values()))}
    item = export.item(next(filter(None, own_ids), record["hitid"]), inputs)
    # `Reject` holds the reason where a requester has marked work before uploading the file.
    if record.get("assignmentstatus") == "Rejected" or record.get("reject"):
        export.left_out["rejected"] += 1
    else:
        export.answer(item, record["workerid"], _answers(given))


def _plain(key: str) -> str:
    """Return a header without the case and spaces that it is saved with: `HIT Id` is `hitid`."""
    return re.sub(r"[ _]", "", key.lower())


def _under(record: Record, prefix: str) -> Record:
    return {k[len(prefix) :]: value for k, value in record.items() if k.lower().startswith(prefix)}


def _answers(given: Record) -> Record:
    """Return the answers by question. A button or box has a column such as `tone.positive`."""
    answers: Record = {}
    for key, value in given.items():
        question, _, option = key.partition(".")
        if option not in ("", "on", "label") and str(value).lower() in ("true", "false"):
            answers.setdefault(question, []).extend([option] * (str(value).lower() == "true"))
        elif not headers.is_remark(question):
            answers[question if option in ("label", "labels", "on") else key] = value
    return answers
