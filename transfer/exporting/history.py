"""Every answer and skip as it was sent, and then every decision."""

from collections.abc import Iterator
from datetime import UTC, datetime
from itertools import chain, groupby
from operator import itemgetter
from typing import Any

from annotation.formats.own import HISTORY_COLUMNS, SKIPPED
from annotation.models import Project
from transfer.exporting.answers import (
    ANSWER_COLUMNS,
    COUNTED_KINDS,
    GIVEN_SQL,
    ITEM_WIDTH,
    Given,
    answer_cells,
    current,
)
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

_GIVEN_END = ITEM_WIDTH + len(Given._fields)
_NOT_CURRENT = (None,) * (len(ANSWER_COLUMNS) - 1)


def history_sheet(project: Project, *, pseudonyms: bool) -> Sheet:
    """The rows marked `current` are those of the export of answers, so that it loads as one."""
    names = member_names(project, pseudonyms=pseudonyms)
    metadata = Metadata.of(project, (*ITEM_COLUMNS, "annotator", *ANSWER_COLUMNS, *HISTORY_COLUMNS))
    return Sheet(
        metadata.columns,
        chain(_revisions(project, names, metadata), _decisions(project, names, metadata)),
    )


def _revisions(project: Project, names: dict[int, str], metadata: Metadata) -> Iterator[Row]:
    label, scope = label_writer(project), Scope(project)
    # An answer with no revision stands for itself.
    found = stream(
        f"SELECT i.id, {ITEM_SQL}, {GIVEN_SQL}, "
        '(SELECT s."key" FROM annotation_labelset s '
        "WHERE s.id = CASE WHEN r.id IS NULL THEN a.label_set_id ELSE r.label_set_id END), "
        "COALESCE(r.version, a.version), r.seconds, COALESCE(r.created_at, a.changed_at), "
        "a.comment "
        "FROM annotation_item i JOIN annotation_assignment a ON a.item_id = i.id "
        "LEFT JOIN annotation_revision r ON r.assignment_id = a.id "
        "WHERE i.project_id = %s AND i.id <= %s AND (r.id IS NOT NULL OR a.status = 'answered') "
        "ORDER BY i.id, a.round, a.id, r.created_at, r.id",
        [project.pk, project.last_item_id],
    )
    for (_, *item, stored), rows in groupby(found, itemgetter(slice(ITEM_WIDTH))):
        events: list[tuple[Any, ...]] = [
            (Given._make(row[ITEM_WIDTH:_GIVEN_END]), *row[_GIVEN_END:]) for row in rows
        ]
        last_sent = {event[0].id: n for n, event in enumerate(events) if event[1] is not None}
        counted = (g for g, *_ in events if g.kind in COUNTED_KINDS and g.id in last_sent)
        standing = {last_sent[last.id]: (first, last) for first, last in current(counted)}
        extra = metadata.cells(stored)
        for number, (given, key, version, seconds, time, comment) in enumerate(events):
            if ends := standing.get(number):
                cells = answer_cells(scope, label, *ends)
            else:
                cells = (label(key) or SKIPPED, *_NOT_CURRENT)
            event = "skip" if key is None else "answer"
            about = (event, given.kind, given.round, version, seconds, _utc(time), comment)
            yield (*item, names[given.member_id], *cells, *about, int(bool(ends)), *extra)


def _decisions(project: Project, names: dict[int, str], metadata: Metadata) -> Iterator[Row]:
    label = label_writer(project)
    found = stream(
        f"SELECT {ITEM_SQL}, c.author_id, "
        '(SELECT s."key" FROM annotation_labelset s WHERE s.id = c.label_set_id), '
        "c.outcome, c.version, c.reason, c.note, c.created_at, c.undone_at "
        "FROM goldstandard_decision c JOIN annotation_item i ON i.id = c.item_id "
        "WHERE c.project_id = %s ORDER BY c.id",
        [project.pk],
    )
    for *item, stored, author, key, outcome, version, reason, note, made, undone in found:
        remark, extra = ": ".join(filter(None, [reason, note])), metadata.cells(stored)
        for event, who, time in (("decision", names.get(author), made), ("undo", None, undone)):
            if time:
                about = (event, outcome, None, version, None, _utc(time), remark, 0)
                yield (*item, who, label(key), *_NOT_CURRENT, *about, *extra)


def _utc(time: datetime | str | None) -> str | None:
    """SQLite gives UTC with no zone, and as text where the column is computed."""
    if time is None:
        return None
    moment = datetime.fromisoformat(time) if isinstance(time, str) else time
    return f"{moment.astimezone(UTC) if moment.tzinfo else moment:%Y-%m-%dT%H:%M:%SZ}"
