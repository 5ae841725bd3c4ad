"""The table of one question that takes passages: a row for each passage, or a list in each row.

Both are made from the table that has each answer's passages as JSON in its `label`.
"""

from collections.abc import Iterator, Sequence
from typing import Any

import orjson

from annotation.codebook import NONE_APPLIES
from annotation.formats import export_columns
from annotation.formats.export_columns import METADATA_PREFIX, PASSAGE_COLUMNS, SPAN_STATUSES
from annotation.formats.headers import simple
from transfer.exporting.sheets import Row, Sheet

_INDEPENDENT = "independent_label"
_TAKEN = {*PASSAGE_COLUMNS, *map(simple, [*SPAN_STATUSES, *SPAN_STATUSES.values()])}
# Start, end, label and note. An answer without passages has only something for the label.
_Marked = tuple[int | None, int | None, str, str]


def row_per_passage(sheet: Sheet) -> Sheet:
    """Return a row for each passage, and one with no offsets for an answer that has none.

    A passage that is only in the independent answer has no `label`.
    """
    headers = _with_free_names(sheet.columns)
    label, text = headers.index("label"), headers.index("text")
    independent = headers.index(_INDEPENDENT) if _INDEPENDENT in headers else None

    def rows() -> Iterator[Row]:
        for row in sheet.rows:
            latest = _marked(row[label])
            measured = _marked(row[independent]) if independent else []
            is_latest, is_measured, after = set(latest), set(measured), list(row[label + 1 :])
            for one in dict.fromkeys([*latest, *measured]):
                start, end, name, note = one
                if independent:
                    after[independent - label - 1] = name * (one in is_measured)
                own = name * (one in is_latest)
                if start is None:
                    # With no offsets, an empty label is "nothing to mark".
                    own = "" if own == NONE_APPLIES else own or export_columns.NOT_ASKED
                quote = None if start is None else row[text][start:end]
                yield (*row[:label], start, end, own, quote, note, *after)

    return Sheet([*headers[:label], *PASSAGE_COLUMNS, *headers[label + 1 :]], rows())


def with_spans(sheet: Sheet) -> Sheet:
    """Return each answer's passages as the list `spans`, as spaCy and Hugging Face take them."""
    headers = _with_free_names(sheet.columns)
    text = headers.index("text")
    names = dict(zip(("label", _INDEPENDENT), SPAN_STATUSES, strict=True))
    places = [number for number, header in enumerate(headers) if header in names]

    def rows() -> Iterator[Row]:
        for row in sheet.rows:
            cells = list(row)
            for place in places:
                cells[place] = _spans(row[place], row[text])
            yield (*cells, *(row[n] if cells[n] is None else "" for n in places))

    statuses = [SPAN_STATUSES[names[headers[place]]] for place in places]
    return Sheet([*(names.get(header, header) for header in headers), *statuses], rows())


def _with_free_names(headers: Sequence[str]) -> list[str]:
    """Return the headers, with any metadata that is named like a passage's column marked."""
    return [METADATA_PREFIX * (simple(h) in _TAKEN and h != "label") + h for h in headers]


def _is_list(cell: str | None) -> bool:
    return cell is not None and cell.startswith("[")


def _marked(cell: Any) -> list[_Marked]:
    if not _is_list(cell):
        return [(None, None, cell, "")] if cell else []
    listed = [(p["start"], p["end"], p["label"], p.get("note", "")) for p in orjson.loads(cell)]
    return [*listed] or [(None, None, NONE_APPLIES, "")]


def _spans(cell: Any, text: str) -> list[dict[str, Any]] | None:
    if not _is_list(cell):
        return None
    return [
        {"start": start, "end": end, "label": label, "text": text[start:end], "note": note}
        for start, end, label, note in _marked(cell)
        if start is not None
    ]
