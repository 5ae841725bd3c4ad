"""doccano: one JSON Lines or CSV file for each member, named after them."""

from pathlib import PurePosixPath

from annotation.formats.files.records import Record
from annotation.formats.tools.export import Export

NAME = "doccano"


def recognises(keys: set[str]) -> bool:
    return {"id", "text", "label", "Comments"} <= keys and not {"annotator", "coder"} & keys


def read(export: Export, record: Record) -> None:
    fields = {k: value for k, value in record.items() if k not in ("id", "label", "Comments")}
    item = export.item(record["id"], fields)
    export.notices["In a doccano export, each file's name is its annotator's."] = None
    labels = record.get("label") or []
    if isinstance(labels, str):
        labels = _split(export, labels)
    if not all(isinstance(label, str | int) for label in labels):
        export.left_out["spans, which are no labels of an item"] += 1
    elif labels or export.options.empty_means_none:
        export.answer(item, PurePosixPath(export.name).stem, {"label": labels})
    else:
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
