"""Tags for `labels.html`, which shows an answer in any shape that the API gives."""

import json
from collections.abc import Mapping
from typing import Any, NamedTuple

from django import template

from annotation.codebook import CANNOT_TELL_NAME, Codebook
from annotation.codebook.passage_values import PassageList

register = template.Library()

# How many of an answer's passages a list quotes, and how many characters of each.
_FEW_PASSAGES, _SHORT_QUOTE = 5, 100


class Badge(NamedTuple):
    text: str
    # Whether the answer that it is compared with has it too.
    shared: bool
    # What a passage says, and its note.
    quote: str = ""
    note: str = ""


class Shown(NamedTuple):
    """One question's part of an answer. A lone value has no name."""

    name: str
    badges: list[Badge]
    # What is said of the passages that are left out.
    rest: str = ""


@register.simple_tag
def answer_parts(answer: Any, other: Any, text: str, in_full: bool) -> list[Shown]:
    """Return what to show of an answer to an item with this text.

    Passages that `other` has too are only counted, as are all but a few unless `in_full`.
    """
    if not isinstance(answer, Mapping):
        answer, other = {"": answer}, {"": other}
    others = other if isinstance(other, Mapping) else {}
    return [
        _quoted(name, value, others.get(name), text, in_full)
        if isinstance(value, PassageList)
        else Shown(name, _badges(value, others.get(name)))
        for name, value in answer.items()
    ]


@register.simple_tag
def cell_answer(codebook: Codebook, question: str, cell: str) -> Any:
    """Return a table's cell as an answer: passages as such, and all else as it is written."""
    is_marked = codebook.has(question) and codebook.question(question).kind == "passages"
    return (
        PassageList(json.loads(cell)) if is_marked and cell not in ("", CANNOT_TELL_NAME) else cell
    )


def _quoted(name: str, passages: PassageList, other: Any, text: str, in_full: bool) -> Shown:
    if not (passages and text):
        return Shown(name, [Badge(passages.in_words().replace("nothing to", "Nothing to"), False)])
    shared = {*map(_place, other)} if isinstance(other, PassageList) else set()
    own = [one for one in passages if _place(one) not in shared]
    badges = [
        Badge(one["label"], False, quote if in_full else _shortened(quote), one.get("note", ""))
        for one in (own if in_full else own[:_FEW_PASSAGES])
        for quote in [" ".join(text[one["start"] : one["end"]].split())]
    ]
    counts = (len(own) - len(badges), "more"), (len(passages) - len(own), "in common")
    rest = " and ".join(f"{count:,} {what}" for count, what in counts if count)
    return Shown(name, badges, f"and {rest}" if rest and badges else rest and f"Only {rest}")


def _place(passage: Mapping[str, Any]) -> tuple[int, int, str]:
    return passage["start"], passage["end"], passage["label"]


def _shortened(quote: str) -> str:
    half = _SHORT_QUOTE // 2
    return quote if len(quote) <= _SHORT_QUOTE else f"{quote[:half]} … {quote[-half:]}"


def _badges(value: Any, other: Any) -> list[Badge]:
    shared = _parts(other)
    return [Badge(part, part in shared) for part in _parts(value)]


def _parts(value: Any) -> list[str]:
    if value is None or value == "":
        return []
    return [str(part) for part in value] if isinstance(value, list | tuple) else [str(value)]
