"""The coarser levels of a tree. Each is a question itself, so the same code measures them all."""

from collections.abc import Callable
from dataclasses import dataclass, replace
from functools import lru_cache

from annotation.codebook.question import (
    NEUTRAL,
    VALENCES,
    Label,
    LabelIds,
    Node,
    Question,
    label_id,
)

LEVEL_TITLES = {
    "factor": "Factor",
    "factor_valence": "Factor and valence",
    "category": "Category",
    "valence": "Valence",
}


def in_group_word(text: str, word: str) -> str:
    """Return a title with the codebook's own word for a group, which the code calls a factor."""
    return word.capitalize().join(part.replace("factor", word) for part in text.split("Factor"))


def title_of_level(question: Question, level: str) -> str:
    return in_group_word(LEVEL_TITLES[level], question.group_word)


@dataclass(frozen=True, eq=False)
class Level:
    question: Question
    # From each label id of the full question to the id that it has at this level.
    # Labels of unknown valence have one only at the levels without valence.
    coarse_id: dict[int, int]

    def project(self, answer: LabelIds) -> LabelIds:
        return tuple(sorted({self.coarse_id[id] for id in answer}))


@lru_cache(maxsize=256)
def levels(question: Question) -> dict[str, Level]:
    """The levels that are coarser than this question's labels; none for a flat list."""
    found = {}
    if question.is_nested:
        found["factor"] = _factors(question, with_valence=False)
    if question.is_nested and question.has_valence:
        found["factor_valence"] = _factors(question, with_valence=True)
    if question.has_valence:
        found["category"] = _categories(question)
        found["valence"] = _valences(question)
    return found


def agree(question: Question, a: LabelIds, b: LabelIds) -> bool:
    """Whether two resolved answers are equal: in their categories, if a valence is unknown."""
    if a == b or not question.lacks_valence(a + b):
        return a == b
    categories = levels(question)["category"]
    return categories.project(a) == categories.project(b)


def _level(
    question: Question,
    nodes: tuple[Node, ...],
    id_of: Callable[[Label], int],
    *,
    with_valence: bool,
) -> Level:
    coarse = replace(question, nodes=nodes, differences=())
    labels = [*question.labels, *(() if with_valence else question.unknown_labels.values())]
    return Level(coarse, {label.id: id_of(label) for label in labels})


def _factors(question: Question, *, with_valence: bool) -> Level:
    valenced = {label.factor for label in question.labels if label.valence and with_valence}
    names = dict.fromkeys(label.factor for label in question.labels)
    nodes = {name: Node(id, name, valence=name in valenced) for id, name in enumerate(names, 1)}

    def id_of(label: Label) -> int:
        node = nodes[label.factor]
        return label_id(node.id, (label.valence or NEUTRAL) if node.valence else None)

    return _level(question, tuple(nodes.values()), id_of, with_valence=with_valence)


def _categories(question: Question) -> Level:
    def bare(nodes: tuple[Node, ...]) -> tuple[Node, ...]:
        return tuple(replace(node, valence=False, children=bare(node.children)) for node in nodes)

    nodes = bare(question.nodes)
    return _level(question, nodes, lambda label: label_id(label.node.id, None), with_valence=False)


def _valences(question: Question) -> Level:
    nodes = tuple(Node(id, name) for id, name in enumerate(VALENCES, 1))
    ids = {node.name: label_id(node.id, None) for node in nodes}
    level = _level(question, nodes, lambda label: ids[label.valence or NEUTRAL], with_valence=True)
    positive, neutral, negative = ids.values()
    tree = question.tree_distances
    differences = (
        (positive, neutral, tree.neutral_valence),
        (negative, neutral, tree.neutral_valence),
        (positive, negative, tree.opposite_valence),
    )
    return replace(level, question=replace(level.question, differences=differences))
