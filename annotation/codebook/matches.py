"""Which label or question of one version is which of the next."""

from collections.abc import Callable, Collection, Iterable, Mapping

from annotation.codebook.question import Node, Question, fold

Named = Node | Question


def match_by_name(
    old: Mapping[int, Named], new: Mapping[int, Named], *, numbered: Collection[int]
) -> dict[int, int]:
    """Return old ids by new: the id itself, else by name, else by a former name of either."""
    ids = {id: id for id in new if id in old and id in numbered}
    taken = {*ids}

    def pair(
        of_old: Callable[[Named], Iterable[str]], of_new: Callable[[Named], Iterable[str]]
    ) -> None:
        free = {fold(n): id for id, one in old.items() if id not in taken for n in of_old(one)}
        for id, one in new.items():
            for found in (free.get(fold(name)) for name in of_new(one)):
                if found and id not in ids and found not in taken:
                    ids[id] = found
                    taken.add(found)

    pair(lambda one: [one.name], lambda one: [one.name])
    pair(lambda one: [one.name], lambda one: one.former_names)
    pair(lambda one: one.former_names, lambda one: [one.name])
    return ids


def former_names(old: Named, new: Named) -> tuple[str, ...]:
    """Return every name but its own by which the new one has been known."""
    names = (*old.former_names, *new.former_names, old.name)
    return tuple(dict.fromkeys(name for name in names if fold(name) != fold(new.name)))
