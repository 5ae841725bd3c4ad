"""The names in Intercoder's own exports, which its exporter and its reader must agree on."""

from dataclasses import replace
from enum import StrEnum

from annotation.formats import headers
from annotation.formats.files.column import Column
from annotation.formats.files.table import Table

SKIPPED = "(skipped)"
NOT_ASKED = "(not asked)"
# A table of passages has these around `label`. JSON Lines have a list of them for each answer.
PASSAGE_COLUMNS = ("start", "end", "label", "quote", "note")
SPANS, INDEPENDENT_SPANS = "spans", "independent_spans"
# Where such a list is null, these say why, such as "(cannot tell)".
SPAN_STATUSES = {SPANS: "spans_status", INDEPENDENT_SPANS: "independent_spans_status"}
# A wide export's column for one annotator.
WIDE_PREFIX = "label by "
# Marks metadata whose own name would be read as something else.
METADATA_PREFIX = "metadata."
HISTORY_COLUMNS = ("event", "kind", "round", "version", "seconds", "time", "note", "current")
# The export of a pilot gives its name, and whether its people have discussed it.
PILOT_COLUMNS = ("pilot_round", "pilot_discussed")
# Before those, if anyone left one: their note for the meeting.
PILOT_NOTE = "pilot_note"
GOLD_COLUMNS = ("gold_origin", "gold_reason", "gold_note")
# With several questions, each has these columns of its own, headed `COLUMN.NAME`.
QUESTION_COLUMNS = (
    "label",
    "independent_label",
    "basis",
    "model",
    "confidence",
    "reason",
    *GOLD_COLUMNS,
)
# An analysis file says here where each value came from. These two are a model's, and never gold:
# an accepted label, and a prediction that fills a gap.
LABEL_SOURCE = "label_source"
MODEL_LABELLED, PREDICTED = "model-labelled", "model-labelled (not accepted)"
_MARKS = ("basis.", "gold_origin.", "model.")


class Basis(StrEnum):
    """How reliability counts an answer. Those in `UNMEASURED` count towards gold only."""

    BLIND = "blind"
    UNASSISTED = "unassisted"
    ASSISTED = "assisted"
    IMPORTED = "imported"
    TIEBREAK = "tiebreak"
    EXPOSED = "exposed"
    LATER_ROUND = "later round"
    EARLIER_VERSION = "earlier version"
    EARLIER_IMPORT = "earlier version, imported"


UNMEASURED = (Basis.TIEBREAK, Basis.EXPOSED, Basis.LATER_ROUND)


def metadata_header(name: str, taken: set[str]) -> str:
    """Return the header under which an export's metadata reads back as metadata.

    `taken` holds the export's own columns, as `headers.simple` writes them.
    """
    roles = ("annotator", "model", "confidence", "blind", "assisted", "independent_label")
    is_misread = (
        headers.simple(name) in taken
        or name.startswith((WIDE_PREFIX, METADATA_PREFIX))
        or any(headers.matching(role, [name]) for role in roles)
        or headers.stem(name) in headers.SURE_LABELS
        or headers.names_a_coder(name)
    )
    return METADATA_PREFIX + name if is_misread else name


def marks_a_model(sources: Column | None) -> bool:
    """Tell whether a column of sources says that any value is a model's."""
    return sources is not None and not {MODEL_LABELLED, PREDICTED}.isdisjoint(sources.values)


def without_remarks(table: Table) -> Table:
    """Return an export's labels and metadata only; of a history, the answers that stand."""
    for spans, status in SPAN_STATUSES.items():
        if spans in table.columns and status in table.columns:
            both = [table.columns[spans], table.columns[status]]
            joined = {spans: Column.combine(both, lambda listed, why: listed or why)}
            table = _without(replace(table, columns=table.columns | joined), (status,))
    note = "event_note" if "event_note" in table.columns else "note"
    history = tuple(note if name == "note" else name for name in HISTORY_COLUMNS)
    if set(history) <= set(table.columns) and any(
        header.partition(".")[0] in ("independent_label", "basis") for header in table.columns
    ):
        table.notices.append(f"{table.name} is a history: only its current answers are read.")
        current = table.take(table.columns["current"].where(lambda cell: cell == "1"))
        return _without(current, history)
    return _without(table, GOLD_COLUMNS) if set(GOLD_COLUMNS) <= set(table.columns) else table


def split_export(table: Table) -> dict[str, Table]:
    """Return an export of several questions as a plain one for each that is not free text.

    Any other table gives nothing.
    """
    names = [header.partition(".")[2] for header in table.columns if header.startswith(_MARKS)]
    plain = {
        name: {c: h for c in QUESTION_COLUMNS if (h := f"{c}.{name}") in table.columns}
        for name in names
    }
    for name, columns in plain.items():
        columns.setdefault("label", name)
    if not all(columns["label"] in table.columns for columns in plain.values()):
        return {}
    plain = plain or _wide_columns(table)
    taken = tuple(header for columns in plain.values() for header in columns.values())
    shared = _without(table, taken).columns
    return {
        name: replace(table, columns=shared | {new: table.columns[h] for new, h in columns.items()})
        for name, columns in plain.items()
        if "independent_label" in columns or "basis" not in columns
    }


def _wide_columns(table: Table) -> dict[str, dict[str, str]]:
    """Return each question's headers, if there is a `NAME by PERSON` for everyone and each."""
    found: dict[str, dict[str, str]] = {}
    for header in table.columns:
        name, by, person = header.partition(" by ")
        if by and not header.startswith(METADATA_PREFIX):
            found.setdefault(name, {})[WIDE_PREFIX + person] = header
    is_grid = len(found) > 1 and len({tuple(columns) for columns in found.values()}) == 1
    return found if is_grid and {"item", "text", "document"} <= set(table.columns) else {}


def _without(table: Table, names: tuple[str, ...]) -> Table:
    return replace(table, columns={h: c for h, c in table.columns.items() if h not in names})
