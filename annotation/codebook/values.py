"""One answer to one question, in each of its forms: as sent, as stored, and in a table's cell."""

import math
import re
from functools import lru_cache
from typing import Any

import orjson

from annotation.codebook.levels import agree
from annotation.codebook.passage_values import (
    PassageList,
    parse_passages,
    passages_from_key,
    passages_to_json,
    passages_to_key,
)
from annotation.codebook.passages import Passages
from annotation.codebook.question import (
    CANNOT_TELL,
    CANNOT_TELL_NAME,
    LabelIds,
    Question,
    Value,
    fold,
)
from annotation.errors import InputError

MAX_TEXT_ANSWER = 10_000
# Past this, whole numbers lose digits.
MAX_NUMBER = 1e15
_CANNOT_TELL_KEY = "?"
# It begins the key of a text, so that no text is taken for another kind of key.
_TEXT_MARK = '"'
# A value as the API gives it.
Given = list[str] | float | str | PassageList


def parse_value(
    question: Question, sent: Any, *, text: str | None = None, allow_retired: bool = False
) -> Value | None:
    """Check what a caller sent for this question, and return its value, or None if it is empty.

    Labels come as a list of names, a number as a number, and free text as a string. Passages
    come as a list of mappings, and need the item's `text`.
    """
    if question.kind == "passages":
        return _passages(question, sent, text, allow_retired)
    # The usual answer, one label named as it was served, needs none of the checks below.
    is_one_name = isinstance(sent, list) and len(sent) == 1 and isinstance(sent[0], str)
    if is_one_name and (ids := question.choices.get(sent[0])):
        return ids
    if sent is None or (isinstance(sent, str) and not sent.strip()):
        return None
    parts = sent if isinstance(sent, list) else [sent]
    if any(isinstance(part, bool) or not isinstance(part, str | int | float) for part in parts):
        raise InputError("An answer is a list of labels, a number or a text.", field="labels")
    words = [str(part) for part in parts]
    if question.kind == "labels":
        # R and pandas send the label 4 as 4.0.
        words = [
            f"{p:.15g}" if isinstance(p, float) and not question.has(str(p)) else str(p)
            for p in parts
        ]
        is_left_out = not words and not question.allow_none and not question.required
        return None if is_left_out else question.answer(words, allow_retired=allow_retired)
    if len(words) > 1:
        raise InputError(f"This question takes one {question.kind}, not {len(words)}.")
    if not words:
        return None
    # It may have been allowed once, but in free text it is otherwise only words.
    may_be_unsure = question.cannot_tell or (allow_retired and question.kind == "number")
    if may_be_unsure and fold(words[0]) == CANNOT_TELL_NAME:
        return CANNOT_TELL
    return _number(question, words[0]) if question.kind == "number" else _text(words[0])


def to_key(value: Value) -> str:
    """The string under which a value is stored. Label ids in it outlive renames."""
    if value == CANNOT_TELL:
        return _CANNOT_TELL_KEY
    if isinstance(value, tuple):
        return ",".join(map(str, value))
    if isinstance(value, Passages):
        return passages_to_key(value)
    return _TEXT_MARK + value if isinstance(value, str) else repr(value)


def from_key(question: Question, key: str) -> Value:
    """The value that a stored key stands for today, after merges."""
    if key == _CANNOT_TELL_KEY:
        return CANNOT_TELL
    if question.kind == "labels":
        return _labels_of(question, key)
    if question.kind == "passages":
        return passages_from_key(question, key)
    return float(key) if question.kind == "number" else key.removeprefix(_TEXT_MARK)


def to_json(question: Question, value: Value) -> Given:
    """The value as the API gives it, which `parse_value` takes back."""
    if isinstance(value, Passages):
        return passages_to_json(question, value)
    if isinstance(value, tuple):
        return question.names(value) if question.kind == "labels" else CANNOT_TELL_NAME
    return int(value) if isinstance(value, float) and value.is_integer() else value


def to_cell(question: Question, value: Value) -> str:
    """The value as one cell of a table. Passages are the JSON that the API gives."""
    if isinstance(value, Passages):
        return orjson.dumps(passages_to_json(question, value)).decode()
    return question.format(value) if isinstance(value, tuple) else str(to_json(question, value))


def values_agree(question: Question, a: Value, b: Value) -> bool:
    """Whether two values are the same answer, as far as their valences are known."""
    if isinstance(a, tuple) and isinstance(b, tuple) and CANNOT_TELL not in (a, b):
        return agree(question, a, b)
    return without_notes(a) == without_notes(b)


def without_notes(value: Value) -> object:
    """Return what to compare of a value: answers that differ only in their notes are the same."""
    return value.places if isinstance(value, Passages) else value


def answer_in_words(question: Question) -> str:
    """Say what an answer is, such as "a number from 0 up to 10, or “cannot tell”"."""
    if question.kind == "text":
        kind = "free text"
    elif question.kind == "number":
        limits = (("from", question.min), ("up to", question.max))
        kind = " ".join(["a number", *(f"{word} {n:.15g}" for word, n in limits if n is not None)])
    elif question.kind == "passages":
        kind = f"passages with a label each, which may {'' if question.overlap else 'not '}overlap"
    elif question.scale != "nominal":
        kind = f"one point on this {question.scale} scale"
    else:
        kind = "one or more labels" if question.multiple else "one label"
    others = [f"“{none_in_words(question)}”"] * question.allow_none
    return ", or ".join([kind, *others, *["“cannot tell”"] * question.cannot_tell])


def none_in_words(question: Question) -> str:
    """Return what the question calls an answer that has nothing in it."""
    return "nothing to mark" if question.kind == "passages" else "none applies"


@lru_cache(maxsize=4096)
def _labels_of(question: Question, key: str) -> LabelIds:
    return question.resolve(map(int, key.split(","))) if key else ()


def _passages(question: Question, sent: Any, text: str | None, allow_retired: bool) -> Value | None:
    if sent in (None, "") or (sent == [] and not question.allow_none and not question.required):
        return None
    may_be_unsure = question.cannot_tell or allow_retired
    if may_be_unsure and sent in (CANNOT_TELL_NAME, [CANNOT_TELL_NAME]):
        return CANNOT_TELL
    if text is None:
        raise InputError(f'"{question.name}" takes passages, which cannot be given in this way.')
    return parse_passages(question, sent, text, allow_retired=allow_retired)


def _number(question: Question, typed: str) -> float:
    try:
        number = math.nan if "_" in typed else float(fold(typed))
    except ValueError:
        number = math.nan
    if not abs(number) <= MAX_NUMBER:
        raise InputError(f'"{typed[:40]}" is not a number of at most 15 digits.')
    if question.min is not None and number < question.min:
        raise InputError(f"{number:.15g} is below the least allowed, {question.min:.15g}.")
    if question.max is not None and number > question.max:
        raise InputError(f"{number:.15g} is above the most allowed, {question.max:.15g}.")
    # Adding 0 makes -0 the same answer as 0.
    return number + 0.0


def _text(typed: str) -> str:
    if len(typed) > MAX_TEXT_ANSWER:
        raise InputError(f"A text answer can have at most {MAX_TEXT_ANSWER:,} characters.")
    if re.search(r"[\0\ud800-\udfff]", typed):
        raise InputError("A text answer cannot hold a NUL or a broken character.")
    # Files are read with one kind of line break.
    return re.sub(r"\r\n?", "\n", typed.strip())
