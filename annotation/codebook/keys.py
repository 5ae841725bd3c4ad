"""The keys that choose labels: one per level of the tree, then one for the valence."""

import itertools
from collections.abc import Iterator
from typing import Any

from annotation.codebook.codebook import Codebook
from annotation.codebook.passage_values import MAX_PASSAGE_NOTE, MAX_PASSAGES
from annotation.codebook.question import VALENCES, Node, Question, label_id
from annotation.codebook.values import MAX_NUMBER, MAX_TEXT_ANSWER
from annotation.errors import InputError

DIGITS = "1234567890"
AUTOMATIC = DIGITS + "qwertyuiopasdfghjkl"
NONE_KEY = "x"
# Never given out automatically, so that other screens can use them beside the picker.
SPARE = "zcvbnm"
# "Cannot tell" gets the first of these that no label has. No label can have the last.
CANNOT_TELL_KEYS = "cnmbvz#"


def check_keys(question: Question) -> None:
    """Refuse a key that cannot be used, or that two labels of one group share."""
    for siblings in (question.nodes, *(node.children for _, node in question.walk())):
        owners: dict[str, Node] = {}
        for node in siblings:
            if not node.key or not _offered(node):
                continue
            if not _usable(question, node.key):
                why = (
                    'means "none applies"' if node.key == NONE_KEY else "is not one letter or digit"
                )
                raise InputError(f'The key "{node.key[:20]}" of "{node.name}" {why}.', field="key")
            if (owner := owners.setdefault(node.key, node)) is not node:
                raise InputError(
                    f'"{owner.name}" and "{node.name}" both have the key "{node.key}".', field="key"
                )


def assign_keys(question: Question) -> dict[int, str]:
    """Return what to type for each node within its group. No key begins a sibling's."""
    keys: dict[int, str] = {}
    for siblings in (question.nodes, *(node.children for _, node in question.walk())):
        keys |= _sibling_keys(question, siblings)
    return keys


def for_form(codebook: Codebook) -> dict[str, Any]:
    """Describe the questions in use as `static/js/questions/form.js` takes them."""
    taken = {key for question in codebook.in_use for key in assign_keys(question).values()}
    cannot_tell_key = next(key for key in CANNOT_TELL_KEYS if key not in taken)
    if any(question.cannot_tell for question in codebook.in_use):
        taken.add(cannot_tell_key)

    def describe(question: Question) -> dict[str, Any]:
        conditions = [
            {"question": earlier.name, "labels": condition.label_names(earlier)}
            for condition in question.ask_if
            for earlier in [codebook.by_id[condition.question]]
        ]
        return for_picker(question) | {
            **{name: getattr(question, name) for name in ("name", "prompt", "help", "kind")},
            "required": question.required,
            "overlap": question.overlap,
            "min": question.min,
            "max": question.max,
            "ask_if": conditions,
            "condition": codebook.condition_in_words(question),
            "cannot_tell_key": cannot_tell_key if question.cannot_tell else None,
        }

    return {
        "plain": codebook.is_plain,
        "field": codebook.answer_field,
        "has_passages": bool(codebook.with_passages),
        "questions": [describe(question) for question in codebook.in_use],
        "cannot_tell_key": cannot_tell_key if cannot_tell_key in taken else None,
        "free_keys": [key for key in SPARE if key not in taken],
        "limits": {
            "number": MAX_NUMBER,
            "text": MAX_TEXT_ANSWER,
            "passages": MAX_PASSAGES,
            "note": MAX_PASSAGE_NOTE,
        },
    }


def for_picker(question: Question) -> dict[str, Any]:
    """Describe the labels that can be chosen, as `static/js/questions/picker.js` takes them."""
    keys = assign_keys(question)

    def describe(node: Node) -> dict[str, Any]:
        entry: dict[str, Any] = {"name": node.name, "key": keys[node.id]}
        entry |= {"definition": node.definition, "examples": list(node.examples)}
        if node.children:
            return entry | {"children": [describe(one) for one in node.children if _offered(one)]}
        valences = VALENCES if node.valence else (None,)
        return entry | {"labels": [question.label(label_id(node.id, one)).name for one in valences]}

    return {
        "nodes": [describe(node) for node in question.nodes if _offered(node)],
        "multiple": question.multiple,
        "none_key": NONE_KEY if question.allow_none else None,
        "valences": list(VALENCES) if question.has_valence else [],
        "free_keys": [key for key in SPARE if key not in keys.values()],
    }


def _offered(node: Node) -> bool:
    if node.children:
        return any(map(_offered, node.children))
    return not node.retired and node.merged_into is None


def _usable(question: Question, key: str) -> bool:
    return len(key) == 1 and key.isalnum() and not (question.allow_none and key == NONE_KEY)


def _sibling_keys(question: Question, siblings: tuple[Node, ...]) -> dict[int, str]:
    wishes = [(node.key, node) for node in siblings if _offered(node)]
    if len(siblings) <= len(AUTOMATIC) and all(node.name.isdigit() for node in siblings):
        wishes += [(node.name, node) for node in siblings]
    keys: dict[int, str] = {}
    for key, node in wishes:
        if _usable(question, key) and key not in keys.values():
            keys.setdefault(node.id, key)
    # A retired label keeps its place in the count, so that the keys people know stay as they are.
    rest = [node.id for node in siblings if node.id not in keys]
    return keys | dict(zip(rest, _automatic(len(rest), taken=set(keys.values())), strict=False))


def _automatic(count: int, *, taken: set[str]) -> Iterator[str]:
    """Return single keys if there are enough, and otherwise sequences of one length."""
    free = [key for key in AUTOMATIC if key not in taken]
    if count <= len(free):
        return iter(free)
    first = [key for key in free if key in DIGITS] or free or ["+"]
    more = next(size for size in itertools.count(1) if len(first) * 10**size >= count)
    return map("".join, itertools.product(first, *[sorted(DIGITS)] * more))
