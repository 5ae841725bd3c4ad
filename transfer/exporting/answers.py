"""Current answers: one row for each, or one column for each annotator."""

from collections.abc import Callable, Iterable, Iterator
from functools import cache
from itertools import groupby
from operator import itemgetter
from typing import Any, NamedTuple

import numpy as np

from annotation.answers.bases import on_each_basis
from annotation.formats.own import SKIPPED, WIDE_PREFIX, Basis
from annotation.models import Assignment, Project
from transfer.exporting.scope import Scope
from transfer.exporting.sheets import (
    ITEM_COLUMNS,
    ITEM_SQL,
    Metadata,
    Row,
    Sheet,
    label_writer,
    member_names,
)
from transfer.snapshot import stream

ANSWER_COLUMNS = ("label", "blind", "assisted", "independent_label", "basis", "steered")
# Training, checks and repeats count towards neither gold nor reliability: only histories hold them.
COUNTED_KINDS = [kind.value for kind in Assignment.KINDS_FOR_GOLD]
# In place of a basis: everyone's latest answer, however it came about.
LATEST = "latest"


class Given(NamedTuple):
    """An assignment, as `GIVEN_SQL` selects it."""

    id: int
    item_id: int
    member_id: int
    round: int
    kind: str
    label: str | None
    measured: str | None
    assisted: bool
    imported: bool
    blind: bool


GIVEN_SQL = (
    "a.id, a.item_id, a.member_id, a.round, a.kind, "
    '(SELECT s."key" FROM annotation_labelset s WHERE s.id = a.label_set_id), '
    '(SELECT s."key" FROM annotation_labelset s WHERE s.id = a.measured_id), '
    "a.assisted, a.imported, i.blind"
)
ITEM_WIDTH = 1 + len(ITEM_COLUMNS) + 1


def long_sheet(scope: Scope, *, pseudonyms: bool, skips: bool, round: int | None) -> Sheet:
    project = scope.project
    names, label = member_names(project, pseudonyms=pseudonyms), label_writer(project)
    metadata = Metadata.of(project, (*ITEM_COLUMNS, "annotator", *ANSWER_COLUMNS))

    def rows() -> Iterator[Row]:
        for (*item, stored), given in _by_item(project, skips=skips, round=round):
            extra = metadata.cells(stored)
            for first, last in current(given):
                cells = answer_cells(scope, label, first, last)
                yield (*item, names[last.member_id], *cells, *extra)

    return Sheet(metadata.columns, rows())


def wide_sheet(scope: Scope, *, pseudonyms: bool, skips: bool, round: int | None) -> Sheet:
    """A cell cannot say how its answer came about, so the sheet holds those of one basis only."""
    project = scope.project
    label = label_writer(project)
    counted = Assignment.objects.filter(kind__in=COUNTED_KINDS, status__in=_statuses(skips))
    names = member_names(project, pseudonyms=pseudonyms)
    people = sorted(
        (id for id in names if counted.filter(member=id).exists()), key=names.__getitem__
    )
    metadata = Metadata.of(project, (*ITEM_COLUMNS, *(WIDE_PREFIX + names[id] for id in people)))

    def rows() -> Iterator[Row]:
        for (*item, stored), given in _by_item(project, skips=skips, round=round):
            if keys := _wide_answers(scope, given):
                cells = {id: label(key) or SKIPPED for id, key in keys.items()}
                yield (*item, *map(cells.get, people), *metadata.cells(stored))

    return Sheet(metadata.columns, rows())


def _wide_answers(scope: Scope, given: list[Given]) -> dict[int, str | None]:
    """By member, the key of an item's answer on the scope's basis, or None for a skip."""
    if scope.basis == LATEST:
        return {last.member_id: last.label for _, last in current(given)}
    skips = {one.member_id: None for one in given if one.label is None and one.round == scope.round}
    counted = (one for one in given if scope.basis in _bases(scope, one))
    return skips | {one.member_id: one.measured for one in counted}


def current(given: Iterable[Given]) -> Iterable[tuple[Given, Given]]:
    """Each person's first and last answer to one item, from assignments in order of round."""
    ends: dict[int, tuple[Given, Given]] = {}
    for one in given:
        earlier = ends.get(one.member_id)
        if earlier is None or earlier[0].label is None:
            ends[one.member_id] = one, one
        elif one.label is not None:
            ends[one.member_id] = earlier[0], one
    return ends.values()


def answer_cells(
    scope: Scope, label: Callable[[str | None], str], first: Given, last: Given
) -> Row:
    """The `ANSWER_COLUMNS`: the latest answer, and how reliability counts the first."""
    steered = int(scope.project.model_influenced)
    if last.label is None:
        return SKIPPED, int(first.blind), 0, "", "", steered
    basis = _bases(scope, first)[0]
    is_independent = basis not in _NOT_INDEPENDENT and not first.assisted
    independent = label(first.measured) if is_independent else ""
    return label(last.label), int(first.blind), int(first.assisted), independent, basis, steered


_NOT_INDEPENDENT = (Basis.TIEBREAK.value, Basis.LATER_ROUND.value, Basis.EXPOSED.value)


def _bases(scope: Scope, given: Given) -> tuple[str, ...]:
    """The bases that an answer is on, the narrowest first; or why it is on none."""
    if given.kind == "tiebreak":
        return (Basis.TIEBREAK.value,)
    if given.round != scope.round:
        return (Basis.LATER_ROUND.value,)
    if given.measured is None:
        return (Basis.EXPOSED.value,)
    if not scope.has_item(given.item_id):
        return (Basis.EARLIER_VERSION.value,)
    return _measured_bases(given.blind, given.assisted, given.imported)


@cache
def _measured_bases(blind: bool, assisted: bool, imported: bool) -> tuple[str, ...]:
    found = on_each_basis(
        blind=np.bool_(blind), assisted=np.bool_(assisted), imported=np.bool_(imported)
    )
    return tuple(name for name, holds in found.items() if holds)


def _statuses(skips: bool) -> list[str]:
    return ["answered", "skipped" if skips else "answered"]


def _by_item(
    project: Project, *, skips: bool, round: int | None
) -> Iterator[tuple[Row, list[Given]]]:
    parameters: list[Any] = [project.pk, project.last_item_id, *COUNTED_KINDS, *_statuses(skips)]
    found = stream(
        f"SELECT i.id, {ITEM_SQL}, {GIVEN_SQL} "
        "FROM annotation_item i JOIN annotation_assignment a ON a.item_id = i.id "
        "WHERE i.project_id = %s AND i.id <= %s AND a.kind IN (%s, %s) AND a.status IN (%s, %s) "
        f"{'' if round is None else 'AND a.round = %s'} ORDER BY i.id, a.round, a.id",
        parameters if round is None else [*parameters, round],
    )
    for item, rows in groupby(found, itemgetter(slice(ITEM_WIDTH))):
        yield item[1:], [Given._make(row[ITEM_WIDTH:]) for row in rows]
