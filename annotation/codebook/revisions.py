"""Making one codebook the next version of another, so that every stored answer still reads."""

import itertools
from collections import defaultdict
from collections.abc import Collection
from dataclasses import replace

from annotation.codebook.question import LabelIds, Node, Question, fold
from annotation.codebook.question_spec import MAX_NAME
from annotation.codebook.spec import from_spec, to_spec
from annotation.errors import InputError

_TOP = 0


def revise(old: Question, new: Question, *, keep: Collection[int], first_free_id: int) -> Question:
    """`new` with the ids that its nodes have in `old`, and their former names.

    Categories in `keep` that `new` leaves out come back retired, in the place that they had.
    """
    ids, fresh = _match(old, new), itertools.count(first_free_id)
    ids |= {id: next(fresh) for id in new.by_id if id not in ids}
    children: dict[int, list[Node]] = defaultdict(list)
    for parent_id, node in _with_parents(new):
        before = old.by_id.get(ids[node.id], node)
        former = (*before.former_names, *node.former_names, before.name)
        children[ids.get(parent_id, _TOP)].append(
            replace(
                node,
                id=ids[node.id],
                merged_into=None if node.children else ids.get(node.merged_into or 0),
                former_names=tuple(dict.fromkeys(n for n in former if fold(n) != fold(node.name))),
            )
        )
    _restore(old, children, _needed(old, keep, present={*ids.values()}))

    def tree(parent_id: int) -> tuple[Node, ...]:
        return tuple(replace(node, children=tree(node.id)) for node in children[parent_id])

    differences = to_spec(new)["differences"]
    whole = replace(new, nodes=tree(_TOP), differences=())
    return from_spec(to_spec(whole) | {"differences": differences})


def check_same_ids(old: Question, new: Question) -> None:
    """A file that was saved from another project would swap labels under their answers."""
    known = {fold(node.name): node for node in old.categories.values()}
    for node in new.categories.values():
        namesake, owner = known.get(fold(node.name)), old.categories.get(node.id)
        if node.id not in new.unnumbered and namesake and owner and namesake.id != owner.id:
            raise InputError(
                f'"{node.name}" has the id {node.id} in the file, which is that of "{owner.name}" '
                "in this project: remove the ids to match labels by name."
            )


def check_answers_fit(question: Question, answers: Collection[LabelIds]) -> None:
    sizes = {len(question.resolve(answer)) for answer in answers}
    if not question.multiple and max(sizes, default=0) > 1:
        raise InputError("Some answers hold several labels, so the codebook must allow several.")
    if question.scale != "nominal" and 0 in sizes:
        raise InputError('Some answers are "none applies", which has no place on an ordered scale.')


def _match(old: Question, new: Question) -> dict[int, int]:
    """Old ids by new: the id itself, else by name, else by former name. Leaves match leaves."""
    ids = {
        id: id
        for id, node in new.by_id.items()
        if id in old.by_id
        and id not in new.unnumbered
        and bool(node.children) == bool(old.by_id[id].children)
    }
    taken = {*ids}
    for former in (False, True):
        free = {
            (fold(name), bool(node.children)): id
            for id, node in old.by_id.items()
            for name in (node.former_names if former else [node.name])
            if id not in taken
        }
        for id, node in new.by_id.items():
            found = free.get((fold(node.name), bool(node.children)))
            if id not in ids and found and found not in taken:
                ids[id] = found
                taken.add(found)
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
