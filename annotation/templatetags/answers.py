"""Filters for `labels.html`, which shows an answer in any shape that the API gives."""

from collections.abc import Mapping
from typing import Any, NamedTuple

from django import template

from annotation.codebook.passage_values import PassageList

register = template.Library()


class Badge(NamedTuple):
    text: str
    # Whether the answer that it is compared with has it too.
    shared: bool


@register.filter
def badges_by_question(answer: Any, other: Any = None) -> list[tuple[str, list[Badge]]]:
    """Return each question's name and badges. A lone value has no name."""
    if not isinstance(answer, Mapping):
        return [("", _badges(answer, other))]
    others = other if isinstance(other, Mapping) else {}
    return [(name, _badges(value, others.get(name))) for name, value in answer.items()]


def _badges(value: Any, other: Any) -> list[Badge]:
    shared = _parts(other)
    return [Badge(part, part in shared) for part in _parts(value)]


def _parts(value: Any) -> list[str]:
    if value is None or value == "":
        return []
    if isinstance(value, PassageList):
        return [value.in_words()]
    return [str(part) for part in value] if isinstance(value, list | tuple) else [str(value)]
