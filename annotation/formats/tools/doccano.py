"""doccano: one JSON Lines or CSV file for each member, named after them."""

from pathlib import PurePosixPath

from annotation.formats.files.records import Record
from annotation.formats.tools.export import Export

NAME = "doccano"
_OWN = ("id", "label", "entities", "cats", "relations", "Comments")


def recognises(keys: set[str]) -> bool:
    has_answers = "label" in keys or "entities" in keys
    return {"id", "text", "Comments"} <= keys and has_answers and not {"annotator", "coder"} & keys


def read(export: Export, record: Record) -> None:
    fields = {k: value for k, value in record.items() if k not in _OWN}
    item = export.item(record["id"], fields)
    export.notices["In a doccano export, each file's name is its annotator's."] = None
    labels = record.get("label") or record.get("cats") or []
    if isinstance(labels, str):
        labels = _split(export, labels)
    if relations := record.get("relations"):
        export.left_out["relations"] += len(relations)
    # A project of spans alone has them as its `label`.
    are_spans = not all(isinstance(label, str | int) for label in labels)
    answers = {"label": export.passages(labels) if are_spans else labels}
    if "entities" in record:
        answers = {"cats": labels} if "cats" in record else {}
        answers["entities"] = export.passages(record["entities"] or [])
    answers = {name: given for name, given in answers.items() if given is not None}
    if any(answers.values()) or (answers and export.options.empty_means_none):
        export.answer(item, PurePosixPath(export.name).stem, answers)
    elif answers:
        export.left_out['not seen, having no label (--empty-is-none reads it as "none")'] += 1


def _split(export: Export, cell: str) -> list[str]:
    """Split labels at doccano's unescaped `#`. `C##Java` needs the codebook."""
    parts, labels = cell.split("#"), []
    while parts:
        lengths = range(min(len(parts), 5), 0, -1)
        length = next((n for n in lengths if export.names.knows("#".join(parts[:n]))), 1)
        if length == 1 and parts[1:2] == [""]:
            length = 2
        labels.append("#".join(parts[:length]))
        parts = parts[length:]
    return labels
