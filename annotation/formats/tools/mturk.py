"""Amazon Mechanical Turk: a batch's results, with a row for each assignment."""

from annotation.formats import headers
from annotation.formats.records import Record
from annotation.formats.tools.export import Export

NAME = "Mechanical Turk"


def recognises(keys: set[str]) -> bool:
    return {"HITId", "WorkerId"} <= keys and any(key.startswith("Answer.") for key in keys)


def read(export: Export, record: Record) -> None:
    inputs, given = _under(record, "Input."), _under(record, "Answer.")
    # An item that was posted again has a new HIT, but keeps the requester's own id.
    own_ids = [inputs.pop(key) for key in headers.matching("item", list(inputs))[:1]]
    if len(inputs) == 1:
        inputs = {"text": next(iter(inputs.values()))}
    item = export.item(next(filter(None, own_ids), record["HITId"]), inputs)
    # `Reject` holds the reason where a requester has marked work before uploading the file.
    if record.get("AssignmentStatus") == "Rejected" or record.get("Reject"):
        export.left_out["rejected"] += 1
    else:
        export.answer(item, record["WorkerId"], _answers(given))


def _under(record: Record, prefix: str) -> Record:
    return {k.removeprefix(prefix): value for k, value in record.items() if k.startswith(prefix)}


def _answers(given: Record) -> Record:
    """A radio button or box has its own column, such as `tone.positive`, with true or false."""
    answers: Record = {}
    for key, value in given.items():
        question, _, option = key.partition(".")
        if option not in ("", "on", "label") and str(value).lower() in ("true", "false"):
            answers.setdefault(question, []).extend([option] * (str(value).lower() == "true"))
        elif not headers.is_remark(question):
            answers[question if option in ("label", "labels", "on") else key] = value
    return answers
