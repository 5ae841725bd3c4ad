"""The labels that a name stands for: one label, or all those of a category, group or valence."""

from collections import defaultdict
from functools import lru_cache

from annotation.codebook.levels import levels
from annotation.codebook.question import Question, fold


@lru_cache(maxsize=256)
def label_groups(question: Question) -> dict[str, frozenset[int]]:
    """Label ids by group, category and label name, top down.

    A group that shares its name with a category is "NAME (all)".
    """
    categories = {fold(node.name) for node in question.categories.values()}
    found = defaultdict(set)
    for label in (*question.labels, *question.unknown_labels.values()):
        groups = [f"{name} (all)" if fold(name) in categories else name for name in label.groups]
        own = [label.name] if label.id in question.position else []
        for name in (*groups, label.node.name, *own):
            found[name].add(label.id)
    return {name: frozenset(ids) for name, ids in found.items()}


def labels_under(question: Question, name: str, level: str = "") -> frozenset[int]:
    """Return the ids of the labels that the name stands for.

    Its finest meaning wins, unless `level` is one of `levels` that knows it.
    """
    coarser = levels(question)
    if not (level in coarser and coarser[level].question.has(name)):
        if question.has(name):
            return frozenset({question.find(name).id})
        for known, ids in label_groups(question).items():
            if fold(known) == fold(name):
                return ids
        level = next((key for key in coarser if coarser[key].question.has(name)), "")
    if not level:
        return frozenset({question.find(name).id})
    wanted = coarser[level].question.find(name).id
    return frozenset(id for id, coarse in coarser[level].coarse_id.items() if coarse == wanted)
