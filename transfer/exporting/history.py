"""Every answer and skip as it was sent, and then every decision."""

from collections.abc import Iterator, Mapping
from datetime import UTC, datetime
from functools import lru_cache
from itertools import chain, groupby
from operator import itemgetter
from typing import Any, NamedTuple

import orjson

from annotation.formats.export_columns import HISTORY_COLUMNS, SKIPPED
from annotation.models import Project
from transfer.exporting.answers import (
    COUNTED_KINDS,
    ITEM_WIDTH,
    AnswerCells,
    Given,
    first_and_last,
    select_given,
)
from transfer.exporting.columns import ITEM_COLUMNS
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

_GIVEN_END = ITEM_WIDTH + len(Given._fields)


class _Sent(NamedTuple):
    """One revision, or an answer that has none."""

    given: Given
    member: int
    is_answer: bool
    # By question id, as JSON. None for a skip, and for an answer that has no revision.
    keys: str | None
    version: int
    seconds: float | None
    time: datetime | str | None
    comment: str


def history_sheet(project: Project, cells: AnswerCells, *, pseudonyms: bool) -> Sheet:
    """Return the history. Its `current` rows are the export of answers, so it loads as one."""
    history, columns = _History(project, cells, pseudonyms=pseudonyms), cells.columns
    # Many codebooks have a question called "note".
    about = [c if columns.is_alone or c != "note" else "event_note" for c in HISTORY_COLUMNS]
    own = columns.for_values((*ITEM_COLUMNS, "annotator"), (*cells.headers_after_values, *about))
    headers = history.metadata.headers_after(own, columns)
    return Sheet(headers, chain(history.revisions(), history.decisions()))


class _History:
    def __init__(self, project: Project, cells: AnswerCells, *, pseudonyms: bool) -> None:
        self.project, self.cells, self.columns = project, cells, cells.columns
        self.names = member_names(project, pseudonyms=pseudonyms)
        self.metadata = Metadata.of(project)
        self.not_current = (None,) * len(cells.headers_after_values)
        self.sent_values = lru_cache(REMEMBERED)(self._sent_values)

    def revisions(self) -> Iterator[Row]:
        for (id, *item, stored), events in self._by_item():
            last_sent = {(e.member, e.given): n for n, e in enumerate(events) if e.is_answer}
            counted = (pair for pair in last_sent if pair[1].kind in COUNTED_KINDS)
            current = {
                last_sent[member, last]: self.cells.row(first, last, self.cells.in_scope(id))
                for member, (first, last) in first_and_last(counted).items()
            }
            extra = self.metadata.cells(stored)
            for number, sent in enumerate(events):
                cells = current.get(number)
                if answer := cells or self._past_cells(sent):
                    event = "answer" if sent.is_answer else "skip"
                    when = (sent.given.round, sent.version, sent.seconds, _utc(sent.time))
                    about = (event, sent.given.kind, *when, sent.comment, int(bool(cells)))
                    yield (*item, self.names[sent.member], *answer, *about, *extra)

    def decisions(self) -> Iterator[Row]:
        rulings = pack_rows(
            'u.question, v."key"',
            "goldstandard_ruling u JOIN annotation_value v ON v.id = u.value_id "
            "WHERE u.decision_id = c.id",
        )
        found = stream(
            f"SELECT {ITEM_SQL}, c.author_id, {rulings}, "
            "c.outcome, c.version, c.reason, c.note, c.created_at, c.undone_at "
            "FROM goldstandard_decision c JOIN annotation_item i ON i.id = c.item_id "
            "WHERE c.project_id = %s ORDER BY c.id",
            [self.project.pk],
        )
        for *item, stored, author, packed, outcome, version, reason, note, made, undone in found:
            keys = {str(id): key for id, key in unpack_rows(packed)}
            values = self._values(keys)
            if keys and self._lacks_the_question(values):
                continue
            remark, extra = ": ".join(filter(None, [reason, note])), self.metadata.cells(stored)
            events = (("decision", self.names.get(author), made), ("undo", None, undone))
            for event, who, time in events:
                if time:
                    about = (event, outcome, None, version, None, _utc(time), remark, 0)
                    yield (*item, who, *values, *self.not_current, *about, *extra)

    def _by_item(self) -> Iterator[tuple[Row, list[_Sent]]]:
        found = stream(
            f"SELECT i.id, {ITEM_SQL}, {select_given(self.columns)}, a.member_id, "
            "r.id IS NULL OR r.answers IS NOT NULL, CAST(r.answers AS TEXT), "
            "COALESCE(r.version, a.version), r.seconds, COALESCE(r.created_at, a.changed_at), "
            "a.comment FROM annotation_item i JOIN annotation_assignment a ON a.item_id = i.id "
            "LEFT JOIN annotation_revision r ON r.assignment_id = a.id WHERE i.project_id = %s "
            "AND i.id <= %s AND (r.id IS NOT NULL OR a.status = 'answered') "
            "ORDER BY i.id, a.round, a.id, r.created_at, r.id",
            [self.project.pk, self.project.last_item_id],
        )
        for item, rows in groupby(found, itemgetter(slice(ITEM_WIDTH))):
            yield item, [_Sent(Given(*r[ITEM_WIDTH:_GIVEN_END]), *r[_GIVEN_END:]) for r in rows]

    def _past_cells(self, sent: _Sent) -> Row | None:
        """Return the cells of what is no current answer, or None if it lacks the one question."""
        if not sent.is_answer:
            values = [SKIPPED] * len(self.columns.questions)
        elif sent.keys is None:
            values = [one.latest for one in self.cells.by_question(sent.given.values)]
        else:
            values = self.sent_values(sent.keys)
        return None if self._lacks_the_question(values) else (*values, *self.not_current)

    def _sent_values(self, keys: str) -> list[Any]:
        return self._values(orjson.loads(keys))

    def _values(self, keys: Mapping[str, str]) -> list[Any]:
        return [key_cell(one, keys.get(str(one.id))) for one in self.columns.questions]

    def _lacks_the_question(self, values: list[Any]) -> bool:
        return self.columns.is_alone and values[0] is None


def _utc(time: datetime | str | None) -> str | None:
    """Return a time as text. SQLite gives UTC with no zone, and as text if it is computed."""
    if time is None:
        return None
    moment = datetime.fromisoformat(time) if isinstance(time, str) else time
    return f"{moment.astimezone(UTC) if moment.tzinfo else moment:%Y-%m-%dT%H:%M:%SZ}"
