"""Label cells in the plain form: names joined by "|", "(none)", or "" for not coded."""

from collections.abc import Iterator, Sequence

from annotation.codebook import NONE_APPLIES, SEPARATOR, VALENCES, fold
from annotation.formats.files.column import Column
from annotation.formats.headers import listing
from annotation.formats.layouts.cells import (
    NOT_AVAILABLE,
    LabelNames,
    is_number,
    plain_number,
    split_labels,
    without_thousands,
    yes_or_no,
)
from annotation.formats.layouts.gaps import are_ticks, meaning_of_empty, not_coded
from annotation.formats.layouts.spellings import one_spelling_each
from annotation.formats.options import ReadOptions
from annotation.formats.plain.rows import Rows

_UNANSWERED = "\0"  # no cell can hold it
_VALENCES = {
    spelling: valence
    for valence, signs in zip(VALENCES, (("+", "1", "+1"), ("0",), ("-", "-1")), strict=True)
    for spelling in (valence.lower(), valence[:3].lower(), *signs)
}


def read_ticks(rows: Rows, column: Column, missing: set[str], where: str) -> Column:
    """Each cell as "1", "0", "" if empty or "?" if missing. A strength above 0 counts as 1."""

    def tick(cell: str) -> str:
        if fold(plain_number(cell)) in missing or cell.casefold() in NOT_AVAILABLE:
            return "?"
        applies = yes_or_no(cell)
        if applies is None and cell and plain_number(cell) not in set("2345"):
            raise rows.error(
                column.first_row(cell),
                f'{where} holds "{cell[:40]}", not 0 or 1; '
                "if that means not coded, give --missing.",
            )
        return cell and ("0" if applies is False else "1")

    return column.map(tick)


def join_flags(rows: Rows, flags: dict[str, Column], missing: set[str]) -> Column:
    ticks = [read_ticks(rows, column, missing, f'"{name}"') for name, column in flags.items()]
    # Where people tick what applies and leave the rest empty, an empty row is an answer too.
    empty_is_none = rows.annotator is not None and not any("0" in t.values for t in ticks)

    def join(*cells: str) -> str:
        chosen = [name for name, cell in zip(flags, cells, strict=True) if cell == "1"]
        is_coded = "0" in cells or (empty_is_none and "?" not in cells)
        return SEPARATOR.join(chosen) or (NONE_APPLIES if is_coded else "")

    return Column.combine(ticks, join)


def join_names(cells: Sequence[str], missing: set[str], names: LabelNames) -> str:
    """One answer from several cells. If none names a label, the first says what that means."""
    named = [
        cell
        for cell in cells
        if names.knows(cell) or fold(plain_number(cell)) not in {"", *missing, *NOT_AVAILABLE}
    ]
    return SEPARATOR.join(named) or cells[0]


def read_labels(
    rows: Rows, column: Column, missing: set[str], names: LabelNames, options: ReadOptions
) -> Column:
    if names.question and names.question.kind == "text":
        return column.map(lambda cell: "" if fold(cell) in missing else cell)
    if names.question is None or names.question.kind == "number":
        column = without_thousands(column)
    if rows.annotator is not None and "" in rows.annotator.values:
        # A row with neither annotator nor label only lists an item.
        column = Column.combine([rows.annotator, column], _mark_unanswered)
    cells = [c for c in column.filled if c != _UNANSWERED and fold(plain_number(c)) not in missing]
    cells = [cell for cell in cells if names.tidy(cell) or not split_labels(cell)]
    if absent := not_coded(rows, cells, names, options):
        rows.notices.append(f"Read as not coded: {listing(sorted(absent))}.")
    cells = [cell for cell in cells if cell not in absent]
    empty = meaning_of_empty(rows, column, cells, names, options)
    tidied = {cell: names.tidy(cell) or empty for cell in cells}
    if not names.question and empty and are_ticks(cells):
        tidied = dict.fromkeys(cells, tidied[cells[0]])
    if names.question:
        return column.map(lambda cell: tidied.get(cell, "") if cell else empty)
    rows.notices += _doubts_about_numbers(cells)
    distinct = Column.of(tidied.get(cell, "") if cell else empty for cell in column.values)
    # Intercoder's own exports hold a codebook's names.
    if rows.independent_label is None:
        distinct = one_spelling_each(distinct, rows.notices)
    read_as = dict(zip(column.values, distinct.cells(), strict=True))
    rows.respelt = {
        old: new for old, new in read_as.items() if old != new and (old in tidied or old in absent)
    }
    return column.map(read_as.__getitem__)


def _doubts_about_numbers(cells: list[str]) -> Iterator[str]:
    words = [cell for cell in cells if not is_number(cell) and cell != NONE_APPLIES]
    if 0 < len(words) * 2 <= len(cells) - len(words) and SEPARATOR not in "".join(words):
        yield f"Read as labels among the numbers: {listing(words)}; if not coded, give --missing."
    alone = set(cells)
    if pairs := [c for c in cells if "," in c and is_number(c) and alone >= {*c.split(",")}]:
        yield f'Read as decimal numbers: {listing(pairs, 10)}; join several labels with "|".'


def _mark_unanswered(annotator: str, label: str) -> str:
    return label if annotator or label not in ("", NONE_APPLIES) else _UNANSWERED


def with_valence(label: str, valence: str, names: LabelNames) -> str:
    valence = _VALENCES.get(fold(plain_number(valence)), valence)
    if not valence or valence.casefold() in NOT_AVAILABLE:
        return label
    return SEPARATOR.join(
        name if name == NONE_APPLIES or names.knows(name) else f"{name} - {valence}"
        for name in split_labels(label)
    )
