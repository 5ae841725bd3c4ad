"""How far apart two answers are, and in what way they differ."""

from functools import lru_cache

import numpy as np
from numpy.typing import ArrayLike, NDArray

from annotation.codebook.levels import levels
from annotation.codebook.passages import Passages
from annotation.codebook.question import CANNOT_TELL, NEUTRAL, VALENCES, LabelIds, Question, Value
from annotation.codebook.question_spec import scale_values

Floats = NDArray[np.float64]

DISAGREEMENT_TYPES = {
    3 * kinship + valence + 1: f"{kinship_name}, {valence_name}"
    for kinship, kinship_name in enumerate(
        ("Same category", "Same factor, other category", "Other factor")
    )
    for valence, valence_name in enumerate(("opposite valence", "one side neutral", "same valence"))
}
SERIOUS_TYPES = (1, 4, 7)


def jaccard(shared: ArrayLike, size_a: ArrayLike, size_b: ArrayLike) -> Floats:
    """Jaccard distance of sets, from their sizes and overlap. Two empty sets are at 0."""
    union = np.add(size_a, size_b) - np.asarray(shared)
    return (union - shared) / np.maximum(union, 1)


def masi(shared: ArrayLike, size_a: ArrayLike, size_b: ArrayLike) -> Floats:
    """MASI distance (Passonneau 2006): Jaccard, with less credit the less the sets nest."""
    nested = np.equal(shared, np.minimum(size_a, size_b))
    credit = np.where(nested, np.where(np.equal(size_a, size_b), 1, 2 / 3), 1 / 3)
    return 1 - (1 - jaccard(shared, size_a, size_b)) * credit


SET_DISTANCES = {"masi": masi, "jaccard": jaccard}


def interval(a: ArrayLike, b: ArrayLike) -> Floats:
    return np.square(np.subtract(a, b, dtype=float))


def ratio(a: ArrayLike, b: ArrayLike) -> Floats:
    total = np.add(a, b, dtype=float)
    return interval(a, b) / np.square(np.where(total == 0, 1, total))


@lru_cache(maxsize=256)
def disagreement_types(question: Question) -> NDArray[np.int8]:
    """The type, 1 to 9, of every pair of labels. A label without valence compares as Neutral."""
    labels = question.labels
    valence = np.array([VALENCES.index(label.valence or NEUTRAL) for label in labels], np.int8)
    same_factor = _same([label.factor for label in labels])
    same_category = _same([label.node.id for label in labels])
    return 9 - 3 * (same_factor.astype(np.int8) + same_category) - abs(valence[:, None] - valence)


@lru_cache(maxsize=256)
def label_distances(question: Question) -> Floats:
    """The distance of every pair of single labels, in the order of `question.labels`.

    Krippendorff's ordinal distance depends on the data, so this gives the squared difference of
    ranks for that scale: right for ranking disputes, but not for α.
    """
    if question.scale == "nominal":
        tree = question.tree_distances
        other_valence = tree.sibling_other_valence
        by_type = [np.nan, tree.opposite_valence, tree.neutral_valence, 0]
        by_type += [other_valence, other_valence, tree.sibling, 1, 1, 1]
        distances = np.array(by_type)[disagreement_types(question)]
    else:
        ranked = question.scale == "ordinal"
        values = np.arange(len(question.labels)) if ranked else np.array(scale_values(question))
        distances = (ratio if question.scale == "ratio" else interval)(values[:, None], values)
    for a, b, distance in question.differences:
        row, column = (question.position[question.label(id).id] for id in (a, b))
        if row != column:
            distances[row, column] = distances[column, row] = distance
    return distances


@lru_cache(maxsize=4096)
def answer_distance(question: Question, a: LabelIds, b: LabelIds) -> float:
    """The distance of two resolved answers. "None applies" is at 1 from any label.

    Where a valence is unknown, only the categories are compared.
    """
    if question.lacks_valence(a + b):
        level = levels(question)["category"]
        return answer_distance(level.question, level.project(a), level.project(b))
    if question.multiple or not a or not b:
        return float(SET_DISTANCES[question.set_distance](len({*a} & {*b}), len(a), len(b)))
    return float(label_distances(question)[question.position[a[0]], question.position[b[0]]])


def value_distance(question: Question, a: Value, b: Value) -> float:
    """Return how far apart two values are, to rank disputes. Numbers and texts are at 0 or 1."""
    if isinstance(a, Passages) and isinstance(b, Passages):
        return a.distance(b)
    if isinstance(a, tuple) and isinstance(b, tuple) and CANNOT_TELL not in (a, b):
        return answer_distance(question, a, b) if a != b else 0.0
    return float(a != b)


def _same(values: list[str] | list[int]) -> NDArray[np.bool_]:
    codes = np.unique(values, return_inverse=True)[1]
    return codes[:, None] == codes
