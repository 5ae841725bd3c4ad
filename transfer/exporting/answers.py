"""Current answers: one row for each, or one column for each annotator."""

from collections.abc import Iterable, Iterator, Sequence
from functools import cache, lru_cache
from itertools import groupby
from operator import itemgetter
from typing import Any, NamedTuple

import numpy as np

from annotation.answers.bases import on_each_basis
from annotation.codebook import Question
from annotation.db import sql
from annotation.formats.export_columns import PILOT_COLUMNS, PILOT_NOTE, SKIPPED, Basis
from annotation.models import Assignment, Project, Round
from annotation.rounds.answers import assignments_of
from transfer.exporting.columns import ITEM_COLUMNS, Columns
from transfer.exporting.scope import Scope
from transfer.exporting.sheets import (
    ITEM_SQL,
    REMEMBERED,
    Metadata,
    Row,
    Sheet,
    key_cell,
    member_names,
    pack_rows,
    unpack_rows,
)
from transfer.snapshot import stream

# Training, checks and repeats count towards neither gold nor reliability: only histories hold them.
COUNTED_KINDS = [kind.value for kind in Assignment.KINDS_FOR_GOLD]
# In place of a basis: everyone's latest answer, however it came about.
LATEST = "latest"
# A row starts with the item's id, its own columns and its metadata.
ITEM_WIDTH = 1 + len(ITEM_COLUMNS) + 1
# A pilot's assignments keep their kind when their member is set aside.
_IN_ROUND = (
    "AND a.round = %s AND a.member_id NOT IN (SELECT id FROM annotation_member WHERE set_aside)"
)
_NOT_INDEPENDENT = (Basis.TIEBREAK.value, Basis.LATER_ROUND.value, Basis.EXPOSED.value)


class Given(NamedTuple):
    """What one member gave for an item in one round, as `select_given` selects it."""

    round: int
    kind: str
    is_answered: bool
    assisted: bool
    imported: bool
    blind: bool
    # For each question, packed: its id, and the ids of its latest and its measured value.
    values: str | None


class QuestionCells(NamedTuple):
    """The cells of one answer to one question. Each is None if there is no such value."""

    latest: Any
    measured: Any


def select_given(columns: Columns) -> str:
    """Return the SQL that selects a `Given` from an assignment `a` and its item `i`."""
    only = f" AND x.question = {columns.questions[0].id:d}" if columns.is_alone else ""
    values = pack_rows(
        "x.question, x.value_id, x.measured_id",
        f"annotation_answer x WHERE x.assignment_id = a.id{only}",
    )
    blind = "i.blind AND a.kind <> 'pilot'"
    return f"a.round, a.kind, a.status = 'answered', a.assisted, a.imported, {blind}, {values}"


class AnswerCells:
    """Turns answers into cells: the latest values, and how reliability counts the first ones."""

    def __init__(self, columns: Columns, scopes: Sequence[Scope]) -> None:
        self.columns, self.scopes = columns, scopes
        self._steered = int(scopes[0].project.model_influenced and not scopes[0].pilot)
        # Free text is never measured, so it is not written twice.
        self._has_independent = [columns.is_alone or q.kind != "text" for q in columns.questions]
        independent = zip(columns.for_each("independent_label"), self._has_independent, strict=True)
        self.headers_after_values = [
            *("blind", "assisted"),
            *(header for header, is_written in independent if is_written),
            *columns.for_each("basis"),
            "steered",
        ]
        self._cell = lru_cache(REMEMBERED)(_stored_cell)
        self.by_question = lru_cache(REMEMBERED)(self._by_question)
        self.row = lru_cache(REMEMBERED)(self._row)

    def in_scope(self, item_id: int) -> tuple[bool, ...]:
        """Return, for each question, whether the item is of the version that is measured."""
        return tuple([scope.has_item(item_id) for scope in self.scopes])

    def _by_question(self, packed: str | None) -> list[QuestionCells]:
        ids = {question: pair for question, *pair in unpack_rows(packed)}
        return [
            QuestionCells(*(id and self._cell(one, id) for id in ids.get(one.id, (None, None))))
            for one in self.columns.questions
        ]

    def _row(self, first: Given, last: Given, in_scope: tuple[bool, ...]) -> Row | None:
        """Return the cells after `annotator`, or None if the one question was not answered."""
        latest, independent, bases = [], [], []
        firsts, lasts = self.by_question(first.values), self.by_question(last.values)
        for number, scope in enumerate(self.scopes):
            value, measured = lasts[number].latest, firsts[number].measured
            basis: str | None = bases_of(first, firsts[number], scope, in_scope[number])[0]
            if basis in _NOT_INDEPENDENT or first.assisted:
                measured = None
            latest.append(value if last.is_answered else SKIPPED)
            bases.append(None if value is None and measured is None else basis)
            if self._has_independent[number]:
                independent.append(measured)
        if self.columns.is_alone and last.is_answered and not bases[0]:
            return None
        flags = int(first.blind), int(first.assisted and last.is_answered)
        return *latest, *flags, *independent, *bases, self._steered


def _stored_cell(question: Question, value_id: int) -> Any:
    ((key,),) = sql.rows('SELECT "key" FROM annotation_value WHERE id = %s', [value_id])
    return key_cell(question, key)


def long_sheet(
    project: Project, cells: AnswerCells, *, pseudonyms: bool, skips: bool, round: int | None
) -> Sheet:
    """Return the table with a row for each person's answer to each item."""
    names, metadata = member_names(project, pseudonyms=pseudonyms), Metadata.of(project)
    columns = cells.columns
    own = columns.for_values((*ITEM_COLUMNS, "annotator"), cells.headers_after_values)
    notes = _notes_of(pilot) if (pilot := cells.scopes[0].pilot) else {}

    def rows() -> Iterator[Row]:
        for (id, *item, stored), given in _by_item(project, columns, skips=skips, round=round):
            extra, in_scope = metadata.cells(stored), cells.in_scope(id)
            for member, (first, last) in first_and_last(given).items():
                if answer := cells.row(first, last, in_scope):
                    note = (notes.get((id, member)),) if notes else ()
                    yield (*item, names[member], *answer, *extra, *note)

    return Sheet([*metadata.headers_after(own, columns), *[PILOT_NOTE] * bool(notes)], rows())


def _notes_of(pilot: Round) -> dict[tuple[int, int], str]:
    found = assignments_of(pilot).exclude(comment="").values_list("item", "member", "comment")
    return {(item, member): note for item, member, note in found}


def naming_pilot(sheet: Sheet, pilot: Round) -> Sheet:
    """Return the table with the columns by which a load keeps its answers out of the study."""
    about = (pilot.name, int(pilot.discussed_at is not None))
    return Sheet([*sheet.columns, *PILOT_COLUMNS], ((*row, *about) for row in sheet.rows))


def wide_sheet(
    project: Project, cells: AnswerCells, *, pseudonyms: bool, skips: bool, round: int | None
) -> Sheet:
    """Return the table with a row for each item, and a column for each question and person.

    A cell cannot say how its answer came about, so a question's answers are of one basis only.
    """
    counted = Assignment.objects.filter(kind__in=_kinds(round), status__in=_statuses(skips))
    if round and cells.scopes[0].pilot:
        counted = counted.filter(round=round, member__set_aside=False)
    names, metadata = member_names(project, pseudonyms=pseudonyms), Metadata.of(project)
    people = sorted(
        (id for id in names if counted.filter(member=id).exists()), key=names.__getitem__
    )
    columns = cells.columns
    own = [*ITEM_COLUMNS, *columns.for_people([names[id] for id in people])]

    def rows() -> Iterator[Row]:
        for (id, *item, stored), given in _by_item(project, columns, skips=skips, round=round):
            found = [_wide_cells(cells, number, id, given) for number in range(len(cells.scopes))]
            if any(found):
                answers = [by_member.get(member) for by_member in found for member in people]
                yield (*item, *answers, *metadata.cells(stored))

    return Sheet(metadata.headers_after(own, columns), rows())


def _wide_cells(
    cells: AnswerCells, number: int, item_id: int, given: list[tuple[int, Given]]
) -> dict[int, Any]:
    """Return, by member, the cell of an item's answer to one question on that question's basis."""
    scope, found = cells.scopes[number], {}
    if scope.basis == LATEST:
        for member, (_, last) in first_and_last(given).items():
            value = cells.by_question(last.values)[number].latest if last.is_answered else SKIPPED
            if value is not None:
                found[member] = value
        return found
    for member, one in given:
        answer = cells.by_question(one.values)[number]
        if not one.is_answered and one.round == scope.round:
            found[member] = SKIPPED
        elif scope.basis in bases_of(one, answer, scope, scope.has_item(item_id)):
            found[member] = answer.measured
    return found


def first_and_last(given: Iterable[tuple[int, Given]]) -> dict[int, tuple[Given, Given]]:
    """Return, by member, the first and last answer to an item, from those in order of round."""
    ends: dict[int, tuple[Given, Given]] = {}
    for member, one in given:
        earlier = ends.get(member)
        if earlier is None or not earlier[0].is_answered:
            ends[member] = one, one
        elif one.is_answered:
            ends[member] = earlier[0], one
    return ends


def bases_of(given: Given, answer: QuestionCells, scope: Scope, in_scope: bool) -> tuple[str, ...]:
    """Return the bases that an answer is on, the narrowest first; or why it is on none."""
    if given.kind == "tiebreak":
        return (Basis.TIEBREAK.value,)
    if given.round != scope.round or answer == (None, None):
        return (Basis.LATER_ROUND.value,)
    if answer.measured is None:
        return (Basis.EXPOSED.value,)
    if not in_scope:
        is_import = given.imported and not given.assisted
        return ((Basis.EARLIER_IMPORT if is_import else Basis.EARLIER_VERSION).value,)
    return _measured_bases(given.blind, given.assisted, given.imported)


@cache
def _measured_bases(blind: bool, assisted: bool, imported: bool) -> tuple[str, ...]:
    found = on_each_basis(
        blind=np.bool_(blind), assisted=np.bool_(assisted), imported=np.bool_(imported)
    )
    return tuple(name for name, holds in found.items() if holds)


def _kinds(round: int | None) -> list[str]:
    """A pilot's answers come only when its round is asked for."""
    return [*COUNTED_KINDS, *[Assignment.Kind.PILOT.value] * bool(round)]


def _statuses(skips: bool) -> list[str]:
    return ["answered", "skipped" if skips else "answered"]


def _by_item(
    project: Project, columns: Columns, *, skips: bool, round: int | None
) -> Iterator[tuple[Row, list[tuple[int, Given]]]]:
    """Yield each item that has answers, with each member's id and what they gave."""
    kinds = _kinds(round)
    parameters: list[Any] = [project.pk, project.last_item_id, *kinds, *_statuses(skips)]
    found = stream(
        f"SELECT i.id, {ITEM_SQL}, a.member_id, {select_given(columns)} "
        "FROM annotation_item i JOIN annotation_assignment a ON a.item_id = i.id "
        f"WHERE i.project_id = %s AND i.id <= %s AND a.kind IN ({sql.marks(kinds)}) "
        "AND a.status IN (%s, %s) "
        f"{'' if round is None else _IN_ROUND} ORDER BY i.id, a.round, a.id",
        parameters if round is None else [*parameters, round],
    )
    for item, rows in groupby(found, itemgetter(slice(ITEM_WIDTH))):
        yield item, [(row[ITEM_WIDTH], Given._make(row[ITEM_WIDTH + 1 :])) for row in rows]
