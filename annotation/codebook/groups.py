"""The labels that a name stands for: one label, or all those of a category, group or valence."""

from collections import defaultdict
from functools import lru_cache

from annotation.codebook.levels import levels
from annotation.codebook.question import Codebook, fold


@lru_cache(maxsize=16)
def label_groups(codebook: Codebook) -> dict[str, frozenset[int]]:
    """Label ids by group, category and label name, top down.

    A group that shares its name with a category is "NAME (all)".
    """
    categories = {fold(node.name) for node in codebook.categories.values()}
    found = defaultdict(set)
    for label in (*codebook.labels, *codebook.unknown_labels.values()):
        groups = [f"{name} (all)" if fold(name) in categories else name for name in label.groups]
        own = [label.name] if label.id in codebook.position else []
        for name in (*groups, label.node.name, *own):
            found[name].add(label.id)
    return {name: frozenset(ids) for name, ids in found.items()}


def labels_under(codebook: Codebook, name: str, level: str = "") -> frozenset[int]:
    """The finest meaning of the name wins, unless `level` is one of `levels` that knows it."""
    coarser = levels(codebook)
    if not (level in coarser and coarser[level].codebook.has(name)):
        if codebook.has(name):
            return frozenset({codebook.find(name).id})
        for known, ids in label_groups(codebook).items():
            if fold(known) == fold(name):
                return ids
        level = next((key for key in coarser if coarser[key].codebook.has(name)), "")
    if not level:
        return frozenset({codebook.find(name).id})
    wanted = coarser[level].codebook.find(name).id
    return frozenset(id for id, coarse in coarser[level].coarse_id.items() if coarse == wanted)
