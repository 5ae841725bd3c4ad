"""The names in Intercoder's own exports, which its exporter and its reader must agree on."""

from dataclasses import replace
from enum import StrEnum

from annotation.formats import headers
from annotation.formats.files.table import Table

SKIPPED = "(skipped)"
# A wide export's column for one annotator.
WIDE_PREFIX = "label by "
# Marks metadata whose own name would be read as something else.
METADATA_PREFIX = "metadata."
HISTORY_COLUMNS = ("event", "kind", "round", "version", "seconds", "time", "note", "current")
GOLD_COLUMNS = ("gold_origin", "gold_reason", "gold_note")
# With several questions, each has these columns of its own, headed `COLUMN.NAME`.
QUESTION_COLUMNS = ("label", "independent_label", "basis", "model", "confidence", *GOLD_COLUMNS)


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
    """`taken` holds the export's own columns, as `headers.simple` writes them."""
    roles = ("annotator", "model", "confidence", "blind", "assisted", "independent_label")
    is_misread = (
        headers.simple(name) in taken
        or name.startswith((WIDE_PREFIX, METADATA_PREFIX))
        or any(headers.matching(role, [name]) for role in roles)
        or headers.stem(name) in headers.SURE_LABELS
        or headers.names_a_coder(name)
    )
    return METADATA_PREFIX + name if is_misread else name


def without_remarks(table: Table) -> Table:
    """An export less what is neither label nor metadata. Of a history, the answers that stand."""
    note = "event_note" if "event_note" in table.columns else "note"
    history = tuple(note if name == "note" else name for name in HISTORY_COLUMNS)
    if set(history) <= set(table.columns) and any(
        header.partition(".")[0] in ("independent_label", "basis") for header in table.columns
    ):
        table.notices.append(f"{table.name} is a history: only its current answers are read.")
        current = table.take(table.columns["current"].where(lambda cell: cell == "1"))
        return _without(current, history)
    return _without(table, GOLD_COLUMNS) if set(GOLD_COLUMNS) <= set(table.columns) else table


def _without(table: Table, names: tuple[str, ...]) -> Table:
    return replace(table, columns={h: c for h, c in table.columns.items() if h not in names})
