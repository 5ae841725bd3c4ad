"""Reading `ask_if`: the earlier answers on which a question is asked."""

from collections.abc import Sequence
from typing import Any

from annotation.codebook import plain_data
from annotation.codebook.codebook import Codebook
from annotation.codebook.groups import labels_under
from annotation.codebook.question import (
    CANNOT_TELL,
    NONE_APPLIES,
    VALENCES,
    Condition,
    Node,
    Question,
    fold,
)
from annotation.errors import InputError


def read_conditions(
    spec: Any, question: Question, before: Sequence[Question], base: Codebook | None
) -> tuple[Condition, ...]:
    """Return the conditions of a question that comes after those in `before`.

    Questions and labels may go by a former name, or by the one that their id has in `base`.
    """
    if not isinstance(spec, dict):
        raise InputError('"ask_if" names earlier questions and labels: {relevant: [Yes]}.')
    earlier_selves = base.by_id if base else {}
    were = {one: earlier_selves.get(one.id, one) if one.numbered else one for one in before}
    by_name = {fold(name): one for one in before for name in (were[one].name, *one.former_names)}
    by_name |= {fold(one.name): one for one in before}
    conditions: dict[int, Condition] = {}
    for name, labels in spec.items():
        try:
            earlier = by_name.get(fold(str(name)))
            if earlier and earlier.kind == "passages":
                raise InputError(f'"ask_if" cannot name "{earlier.name}", which takes passages.')
            if earlier is None or earlier.kind != "labels":
                raise InputError(
                    f'"ask_if" names "{str(name)[:80]}", which is not an earlier question with '
                    "labels."
                )
            if earlier.retired and not question.retired:
                raise InputError(f'"ask_if" names "{earlier.name}", which is retired.')
            if earlier.id in conditions:
                raise InputError(f'"ask_if" names "{earlier.name}" twice.')
            conditions[earlier.id] = _read_condition(labels, earlier, were[earlier])
        except InputError:
            # A retired question is asked of nobody, so it does not hold the others in place.
            if not question.retired:
                raise
    return tuple(conditions.values())


def _read_condition(labels: Any, earlier: Question, was: Question) -> Condition:
    typed = plain_data.texts(labels, 'Each label in "ask_if"')
    if not typed or not all(typed):
        raise InputError(f'"ask_if" needs the labels of "{earlier.name}" that lead here.')
    nodes = _nodes_by_name(earlier, was)
    names = tuple(dict.fromkeys(_name_today(name, earlier, nodes) for name in typed))
    on_none = NONE_APPLIES in names
    ids = frozenset(id for n in names if n != NONE_APPLIES for id in labels_under(earlier, n))
    if (on_none and not earlier.allow_none) or (ids >= {*CANNOT_TELL} and not earlier.cannot_tell):
        raise InputError(f'"ask_if" names an answer that "{earlier.name}" does not allow.')
    return Condition(earlier.id, ids, on_none, names)


def _nodes_by_name(question: Question, was: Question) -> dict[str, Node]:
    """Return the nodes by every name that they have had. Today's names win."""
    nodes = question.by_id
    same = nodes.keys() & was.by_id.keys() - question.unnumbered
    named = [(was.by_id[id].name, nodes[id]) for id in same]
    named += [(name, node) for node in nodes.values() for name in node.former_names]
    return {fold(name): node for name, node in [*named, *((n.name, n) for n in nodes.values())]}


def _name_today(typed: str, question: Question, nodes: dict[str, Node]) -> str:
    """Return what a label, category or group is called now. A merged label stays itself."""
    wanted = fold(typed)
    if wanted == NONE_APPLIES or wanted in nodes:
        return nodes[wanted].name if wanted in nodes else NONE_APPLIES
    category, _, valence = wanted.rpartition("-")
    if (node := nodes.get(category)) and valence.title() in VALENCES:
        return f"{node.name} - {valence.title()}" if node.valence else node.name
    return question.find(typed).name if question.has(typed) else typed
