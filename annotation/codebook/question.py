"""A question, which takes labels, a number, free text, or passages that each have a label.

Its labels are a tree of nodes. Each leaf gives one label, or three if it takes a valence.
"""

import difflib
import unicodedata
from collections.abc import Iterable, Iterator
from dataclasses import dataclass
from functools import cached_property

from annotation.codebook.passages import Passages
from annotation.errors import InputError

VALENCES = ("Positive", "Neutral", "Negative")
NEUTRAL = "Neutral"
# The valence of an answer that was given while its label took none. Nobody can choose it.
UNKNOWN = "Unknown"
SCALES = ("nominal", "ordinal", "interval", "ratio")
KINDS = ("labels", "number", "text", "passages")
# The name of the question in a codebook that has only one, and does not name it.
LONE_NAME = "label"
NONE_APPLIES = "(none)"
CANNOT_TELL_NAME = "(cannot tell)"
SEPARATOR = "|"

# Sorted label ids. The empty tuple is "none applies".
LabelIds = tuple[int, ...]
# What an answer holds.
Value = LabelIds | float | str | Passages
# The value of any kind of question that a person could not answer. No label has this id.
CANNOT_TELL: LabelIds = (0,)


def fold(name: str) -> str:
    """A name without the case, spacing and kind of dash that people type it with."""
    words = " ".join(unicodedata.normalize("NFKC", name).casefold().split())
    # A load folds every text, and a pattern would take several times as long.
    for dash in "" if words.isascii() else "\u2010\u2011\u2012\u2013\u2014\u2015\u2212":
        words = words.replace(dash, "-")
    return words.replace(" -", "-").replace("- ", "-")


def label_id(node_id: int, valence: str | None) -> int:
    """Return a label's id. It comes from the node's, so it outlives renames and moves."""
    return node_id * 4 + (VALENCES.index(valence) + 1 if valence else 0)


def category_id(label: int) -> int:
    """The id of the node from which this label id was made, whatever it is merged into."""
    return label // 4


@dataclass(frozen=True)
class Node:
    """A group if it has children, otherwise a category."""

    id: int
    name: str
    definition: str = ""
    examples: tuple[str, ...] = ()
    key: str = ""
    valence: bool = False
    value: float | None = None
    retired: bool = False
    merged_into: int | None = None
    former_names: tuple[str, ...] = ()
    children: tuple["Node", ...] = ()


@dataclass(frozen=True)
class Label:
    id: int
    name: str
    node: Node
    groups: tuple[str, ...]
    valence: str | None

    @property
    def factor(self) -> str:
        return self.groups[0] if self.groups else self.node.name


@dataclass(frozen=True)
class TreeDistances:
    """Table 1 of Nuñez, Duchon and Duong (2019). Labels of different groups are at 1."""

    neutral_valence: float = 0.2
    opposite_valence: float = 1.0
    sibling: float = 0.8
    sibling_other_valence: float = 1.0


_CANNOT_TELL_LABEL = Label(0, CANNOT_TELL_NAME, Node(0, CANNOT_TELL_NAME), (), None)


@dataclass(frozen=True)
class Condition:
    """A question is asked only if the answer to this earlier one has any of these labels."""

    question: int
    labels: frozenset[int]
    # Whether "none applies" leads on too.
    on_none: bool = False
    # As the codebook gives them: a group gains its new labels, and a merge can be undone.
    names: tuple[str, ...] = ()

    def is_met(self, value: Value | None) -> bool:
        if not isinstance(value, tuple):
            return False
        return not self.labels.isdisjoint(value) if value else self.on_none

    def label_names(self, earlier: "Question") -> list[str]:
        return earlier.names(self.labels) + [NONE_APPLIES] * self.on_none


@dataclass(frozen=True, eq=False)
class Question:
    """One thing that is asked of each item. Build one with `spec`, which checks it."""

    # Answers refer to it, so it outlives renames.
    id: int = 1
    name: str = LONE_NAME
    former_names: tuple[str, ...] = ()
    kind: str = "labels"
    prompt: str = ""
    help: str = ""
    required: bool = True
    # Whether "cannot tell" is an answer. Reliability treats it as missing.
    cannot_tell: bool = False
    # All of these must be met.
    ask_if: tuple[Condition, ...] = ()
    retired: bool = False
    # The range of a number.
    min: float | None = None
    max: float | None = None

    nodes: tuple[Node, ...] = ()
    multiple: bool = False
    # Whether "none applies" is an answer; for passages, "nothing to mark".
    allow_none: bool = False
    # Whether one person's passages may overlap.
    overlap: bool = True
    scale: str = "nominal"
    set_distance: str = "masi"
    # What its groups of labels are called, such as "theme".
    group_word: str = "group"
    tree_distances: TreeDistances = TreeDistances()
    # (label id, label id, distance): these win over the tree's and the scale's.
    differences: tuple[tuple[int, int, float], ...] = ()
    # The nodes that came without an id and were given one. A revision matches them by name.
    unnumbered: frozenset[int] = frozenset()
    # False if the question itself came without an id.
    numbered: bool = True

    def walk(self) -> Iterator[tuple[tuple[str, ...], Node]]:
        """Every node, top down, with the names of the groups above it."""
        pending: list[tuple[tuple[str, ...], Node]] = [((), node) for node in self.nodes[::-1]]
        while pending:
            groups, node = pending.pop()
            yield groups, node
            pending += [((*groups, node.name), child) for child in node.children[::-1]]

    @cached_property
    def by_id(self) -> dict[int, Node]:
        return {node.id: node for _, node in self.walk()}

    @cached_property
    def categories(self) -> dict[int, Node]:
        """The leaves by node id, merged and retired ones included."""
        return {node.id: node for _, node in self.walk() if not node.children}

    @cached_property
    def labels(self) -> tuple[Label, ...]:
        """Every label in order, retired ones included, but none of unknown valence."""
        return tuple(
            Label(
                label_id(node.id, valence), _label_name(node.name, valence), node, groups, valence
            )
            for groups, node in self.walk()
            if not node.children and node.merged_into is None
            for valence in _valences(node)
        )

    @cached_property
    def unknown_labels(self) -> dict[int, Label]:
        """By id, each category that takes a valence as it reads in answers that gave it none."""
        found = (
            Label(
                label_id(one.node.id, None),
                _label_name(one.node.name, UNKNOWN),
                one.node,
                one.groups,
                UNKNOWN,
            )
            for one in self.labels
            if one.valence == NEUTRAL
        )
        return {label.id: label for label in found}

    @cached_property
    def position(self) -> dict[int, int]:
        """Where each label id stands in `labels`: its row or column in any matrix."""
        return {label.id: index for index, label in enumerate(self.labels)}

    @cached_property
    def choices(self) -> dict[str, LabelIds]:
        """Each label that can be chosen today, as an answer, by its exact name."""
        return {label.name: (label.id,) for label in self.labels if not label.node.retired}

    @cached_property
    def is_nested(self) -> bool:
        return any(label.groups for label in self.labels)

    @cached_property
    def has_valence(self) -> bool:
        return any(label.valence for label in self.labels)

    def label(self, id: int) -> Label:
        """The label that a stored id stands for today, after merges and changes of valence."""
        if id in CANNOT_TELL:
            return _CANNOT_TELL_LABEL
        node_id, valence_number = divmod(id, 4)
        node = self.categories[node_id]
        while node.merged_into is not None:
            node = self.categories[node.merged_into]
        valence = VALENCES[valence_number - 1] if valence_number and node.valence else None
        today = label_id(node.id, valence)
        return self.unknown_labels.get(today) or self.labels[self.position[today]]

    def resolve(self, ids: Iterable[int]) -> LabelIds:
        """A stored answer as it reads today. Compare answers only after this."""
        return tuple(sorted({id if id in self.position else self.label(id).id for id in ids}))

    def lacks_valence(self, answer: LabelIds) -> bool:
        """Whether a resolved answer has a label of unknown valence.

        Such an answer counts at the levels without valence, and is missing at all others.
        """
        return any(id in self.unknown_labels for id in answer)

    def can_choose(self, answer: LabelIds) -> bool:
        """Whether someone could give this resolved answer today."""
        if answer == CANNOT_TELL:
            return self.cannot_tell
        retired = any(self.label(id).node.retired for id in answer)
        return not retired and not self.lacks_valence(answer) and bool(answer or self.allow_none)

    def names(self, ids: Iterable[int]) -> list[str]:
        def place(id: int) -> float:
            if id in CANNOT_TELL:
                return len(self.labels)
            # An unknown valence has the id before that of its category's first label.
            return self.position[id] if id in self.position else self.position[id + 1] - 0.5

        return [self.label(id).name for id in sorted(self.resolve(ids), key=place)]

    def format(self, ids: Iterable[int]) -> str:
        """An answer as one cell of a table."""
        return SEPARATOR.join(self.names(ids)) or NONE_APPLIES

    def has(self, name: str) -> bool:
        return fold(name) in self._ids_by_name

    def is_merged(self, name: str) -> bool:
        """Whether this known name is that of a label which is now part of another."""
        node = self.categories.get(category_id(self._ids_by_name[fold(name)]))
        return node is not None and node.merged_into is not None

    def find(self, name: str) -> Label:
        """The label that a typed name means. Former and merged names work, as do codes."""
        id = self._ids_by_name.get(fold(name))
        if id is not None:
            return self.label(id)
        current = {fold(label.name): label.name for label in self.labels}
        closest = difflib.get_close_matches(fold(name)[:200], current, n=1, cutoff=0)
        raise InputError(
            f'"{name[:80]}" is not a label of this codebook; '
            f'the closest is "{current[closest[0]]}".',
            field="labels",
        )

    def answer(self, names: Iterable[str], *, allow_retired: bool = False) -> LabelIds:
        """Check that the names make an answer to this question, and give its ids.

        `allow_retired` is for answers from the past, and lets unknown valences through too.
        """
        labels = {self.find(name) for name in names if fold(name) != NONE_APPLIES}
        retired = sorted(label.name for label in labels if label.node.retired)
        if retired and not allow_retired:
            raise InputError(f'The label "{retired[0]}" has been retired.', field="labels")
        unknown = sorted(label.node.name for label in labels if label.valence == UNKNOWN)
        if unknown and not allow_retired:
            raise InputError(f'The label "{unknown[0]}" needs a valence.', field="labels")
        if len(labels) > 1 and _CANNOT_TELL_LABEL in labels:
            raise InputError(f'"{CANNOT_TELL_NAME}" goes with no other label.', field="labels")
        if len(labels) > 1 and not self.multiple:
            raise InputError(f"This question takes one label, not {len(labels)}.", field="labels")
        if not labels and not self.allow_none:
            raise InputError('This question needs a label: it has no "none".', field="labels")
        return tuple(sorted(label.id for label in labels))

    @cached_property
    def _ids_by_name(self) -> dict[str, int]:
        nodes = self.categories.values()
        former = [(name, node) for node in nodes for name in node.former_names]
        named = [*former, *((node.name, node) for node in nodes)]
        unknown = {
            fold(_label_name(name, UNKNOWN)): label_id(node.id, None)
            for name, node in named
            if node.valence
        }
        special = unknown | ({CANNOT_TELL_NAME: _CANNOT_TELL_LABEL.id} if self.cannot_tell else {})
        ids = special | {
            fold(_label_name(name, valence)): label_id(node.id, valence)
            for name, node in named
            for valence in _valences(node)
        }
        codes = {
            f"{node.value:.15g}": label_id(node.id, None)
            for node in sorted(nodes, key=lambda node: node.merged_into is None)
            if node.value is not None and not node.valence
        }
        # Where one label's code is another's name, no number can be trusted to be a code.
        return ids if any(ids.get(code, id) != id for code, id in codes.items()) else codes | ids


def _valences(node: Node) -> tuple[str | None, ...]:
    return VALENCES if node.valence else (None,)


def _label_name(category: str, valence: str | None) -> str:
    return f"{category} - {valence}" if valence else category
