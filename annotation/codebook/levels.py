"""The coarser levels of a tree. Each is a codebook itself, so the same code measures them all."""

from collections.abc import Callable
from dataclasses import dataclass, replace
from functools import lru_cache

from annotation.codebook.question import (
    NEUTRAL,
    VALENCES,
    Codebook,
    Label,
    LabelIds,
    Node,
    label_id,
)

LEVEL_TITLES = {
    "factor": "Factor",
    "factor_valence": "Factor and valence",
    "category": "Category",
    "valence": "Valence",
}


@dataclass(frozen=True, eq=False)
class Level:
    codebook: Codebook
    # From each label id of the full codebook to the id that it has at this level.
    # Labels of unknown valence have one only at the levels without valence.
    coarse_id: dict[int, int]

    def project(self, answer: LabelIds) -> LabelIds:
        return tuple(sorted({self.coarse_id[id] for id in answer}))


@lru_cache(maxsize=16)
def levels(codebook: Codebook) -> dict[str, Level]:
    """The levels that are coarser than this codebook's labels; none for a flat list."""
    found = {}
    if codebook.is_nested:
        found["factor"] = _factors(codebook, with_valence=False)
    if codebook.is_nested and codebook.has_valence:
        found["factor_valence"] = _factors(codebook, with_valence=True)
    if codebook.has_valence:
        found["category"] = _categories(codebook)
        found["valence"] = _valences(codebook)
    return found


def agree(codebook: Codebook, a: LabelIds, b: LabelIds) -> bool:
    """Whether two resolved answers are equal: in their categories, if a valence is unknown."""
    if a == b or not codebook.lacks_valence(a + b):
        return a == b
    categories = levels(codebook)["category"]
    return categories.project(a) == categories.project(b)


def _level(
    codebook: Codebook,
    nodes: tuple[Node, ...],
    id_of: Callable[[Label], int],
    *,
    with_valence: bool,
) -> Level:
    coarse = replace(codebook, nodes=nodes, differences=())
    labels = [*codebook.labels, *(() if with_valence else codebook.unknown_labels.values())]
    return Level(coarse, {label.id: id_of(label) for label in labels})


def _factors(codebook: Codebook, *, with_valence: bool) -> Level:
    valenced = {label.factor for label in codebook.labels if label.valence and with_valence}
    names = dict.fromkeys(label.factor for label in codebook.labels)
    nodes = {name: Node(id, name, valence=name in valenced) for id, name in enumerate(names, 1)}

    def id_of(label: Label) -> int:
        node = nodes[label.factor]
        return label_id(node.id, (label.valence or NEUTRAL) if node.valence else None)

    return _level(codebook, tuple(nodes.values()), id_of, with_valence=with_valence)


def _categories(codebook: Codebook) -> Level:
    def bare(nodes: tuple[Node, ...]) -> tuple[Node, ...]:
        return tuple(replace(node, valence=False, children=bare(node.children)) for node in nodes)

    nodes = bare(codebook.nodes)
    return _level(codebook, nodes, lambda label: label_id(label.node.id, None), with_valence=False)


def _valences(codebook: Codebook) -> Level:
    nodes = tuple(Node(id, name) for id, name in enumerate(VALENCES, 1))
    ids = {node.name: label_id(node.id, None) for node in nodes}
    level = _level(codebook, nodes, lambda label: ids[label.valence or NEUTRAL], with_valence=True)
    positive, neutral, negative = ids.values()
    tree = codebook.tree_distances
    differences = (
        (positive, neutral, tree.neutral_valence),
        (negative, neutral, tree.neutral_valence),
        (positive, negative, tree.opposite_valence),
    )
    return replace(level, codebook=replace(level.codebook, differences=differences))
