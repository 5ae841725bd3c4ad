"""Carrying a question's label ids into its next version, so that stored answers still read."""

import itertools
from collections import defaultdict
from collections.abc import Collection
from dataclasses import replace

from annotation.codebook.matches import former_names, match_by_name
from annotation.codebook.question import Node, Question, fold
from annotation.codebook.question_spec import MAX_NAME

_TOP = 0


def revise_labels(
    old: Question, new: Question, *, keep: Collection[int], first_free_id: int
) -> tuple[Node, ...]:
    """Return the tree of `new` with the ids that its nodes have in `old`, and their former names.

    Categories in `keep` that `new` leaves out come back retired, in the place that they had.
    """
    ids, fresh = _match(old, new), itertools.count(first_free_id)
    ids |= {id: next(fresh) for id in new.by_id if id not in ids}
    children: dict[int, list[Node]] = defaultdict(list)
    for parent_id, node in _with_parents(new):
        children[ids.get(parent_id, _TOP)].append(
            replace(
                node,
                id=ids[node.id],
                merged_into=None if node.children else ids.get(node.merged_into or 0),
                former_names=former_names(old.by_id.get(ids[node.id], node), node),
            )
        )
    _restore(old, children, _needed(old, keep, present={*ids.values()}))

    def tree(parent_id: int) -> tuple[Node, ...]:
        return tuple(replace(node, children=tree(node.id)) for node in children[parent_id])

    return tree(_TOP)


def _match(old: Question, new: Question) -> dict[int, int]:
    """Return old ids by new. Categories match categories, and groups match groups."""
    ids: dict[int, int] = {}
    for is_group in (False, True):
        before, now = (
            {id: node for id, node in one.by_id.items() if bool(node.children) == is_group}
            for one in (old, new)
        )
        ids |= match_by_name(before, now, numbered=now.keys() - new.unnumbered)
    return ids


def _with_parents(question: Question) -> list[tuple[int, Node]]:
    """Each node after its parent, and siblings in order."""
    below = [(node.id, child) for _, node in question.walk() for child in node.children]
    return [*((_TOP, node) for node in question.nodes), *below]


def _needed(old: Question, keep: Collection[int], *, present: set[int]) -> set[int]:
    """The missing nodes to keep, with the groups above them and what they are merged into."""
    parents = {node.id: parent_id for parent_id, node in _with_parents(old)}
    needed, pending = set(), [*keep]
    while pending:
        id = pending.pop()
        if id in old.by_id and id not in present and id not in needed:
            needed.add(id)
            pending += [parents[id], old.by_id[id].merged_into or _TOP]
    return needed


def _restore(old: Question, children: dict[int, list[Node]], needed: set[int]) -> None:
    leaves = {fold(node.name) for row in children.values() for node in row if not node.children}
    top = {fold(node.name) for node in children[_TOP]}
    earlier: dict[int, set[int]] = defaultdict(set)
    for parent_id, node in _with_parents(old):
        if node.id in needed:
            name = fold(node.name)
            if (parent_id == _TOP and name in top) or (not node.children and name in leaves):
                node = replace(node, name=f"{node.name[: MAX_NAME - 20]} (retired {node.id})")
            row = children[parent_id]
            place = max(
                (n for n, one in enumerate(row, 1) if one.id in earlier[parent_id]), default=0
            )
            is_live = not node.children and node.merged_into is None
            row.insert(place, replace(node, retired=node.retired or is_live, key=""))
        earlier[parent_id].add(node.id)
