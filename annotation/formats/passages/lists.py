"""All passages of one answer in one cell, as the JSON list that most programs write."""

import ast
import json
from contextlib import suppress
from typing import Any, NamedTuple

from annotation.codebook import SEPARATOR
from annotation.errors import InputError
from annotation.formats import limits

_STARTS = ("start", "start_offset", "start_char", "begin")
_ENDS = ("end", "end_offset", "end_char")
_LABELS = ("label", "labels", "entity_group", "type")
_SHAPE = 'passages are a list such as [{"start": 0, "end": 5, "label": "Name"}].'


class Listed(NamedTuple):
    """One passage, as cells."""

    start: str = ""
    end: str = ""
    label: str = ""
    note: str = ""
    quote: str = ""


def is_passage_list(value: Any) -> bool:
    """Whether it is like `[{"start": 0, "end": 5, "label": "A"}]` or `[[0, 5, "A"]]`."""
    if not isinstance(value, list) or not value:
        return False
    first = value[0]
    if isinstance(first, dict):
        places = [_first(first, _STARTS), _first(first, _ENDS)]
        has_label = _first(first, _LABELS) is not None
    else:
        places = first[:2] if isinstance(first, list) else []
        has_label = bool(places) and len(first) == 3 and isinstance(first[2], str)
    return has_label and all(isinstance(place, int) for place in places)


def is_list_cell(cell: str) -> bool:
    return cell.startswith(("[{", "[[", "[(")) and is_passage_list(_parsed(cell))


def holds_lists(cells: list[str]) -> bool:
    """Whether a column with these distinct cells holds lists of passages."""
    return any(map(is_list_cell, cells[:20]))


def holds_answers(filled: list[str]) -> bool:
    """Whether it does, or would if anything had been marked."""
    is_empty = "[]" in filled[:3] and all(cell == "[]" or cell[0] == "(" for cell in filled[:4])
    return is_empty or holds_lists(filled)


def read_list(cell: str) -> list[Listed]:
    if not isinstance(parsed := _parsed(cell), list):
        raise InputError(f'"{cell[:40]}" cannot be read: {_SHAPE}')
    return list(map(_listed, parsed))


def _parsed(cell: str) -> Any:
    with suppress(ValueError, RecursionError):
        return json.loads(cell, strict=False)
    # pandas saves a column of lists as Python writes them.
    with suppress(ValueError, TypeError, SyntaxError, RecursionError, MemoryError):
        found = ast.literal_eval(cell[: limits.MAX_CELL])
        return [list(one) if isinstance(one, tuple) else one for one in found]
    return None


def _first(passage: dict[str, Any], keys: tuple[str, ...]) -> Any:
    return next((passage[key] for key in keys if key in passage), None)


def _listed(passage: Any) -> Listed:
    if isinstance(passage, list) and len(passage) == 3:
        passage = dict(zip(Listed._fields, passage, strict=False))
    if not isinstance(passage, dict):
        raise InputError(_SHAPE)
    start, end, label = (_first(passage, keys) for keys in (_STARTS, _ENDS, _LABELS))
    if start is None or end is None or label in (None, "", []):
        raise InputError(_SHAPE)
    names = SEPARATOR.join(map(str, label if isinstance(label, list) else [label]))
    note, quote = (str(passage.get(key) or "") for key in ("note", "text"))
    if "\0" in (stored := names + note) or stored.encode(errors="ignore").decode() != stored:
        raise InputError("a passage holds a NUL or half of a Unicode character: remove it.")
    return Listed(str(start), str(end), names, note.replace("\r\n", "\n").strip(), quote)
