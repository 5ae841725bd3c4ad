"""What empty cells, and codes such as 99 or NA, mean in a column of labels."""

from annotation.codebook import NONE_APPLIES, SEPARATOR, Question
from annotation.errors import ChoiceError
from annotation.formats.export_columns import WIDE_PREFIX
from annotation.formats.files.column import Column, group
from annotation.formats.headers import SURE_LABELS, listing, simple
from annotation.formats.layouts.cells import (
    ERRORS,
    NOT_AVAILABLE,
    LabelNames,
    is_list,
    is_number,
    plain_number,
    yes_or_no,
)
from annotation.formats.layouts.draft import Draft
from annotation.formats.options import ReadOptions
from annotation.formats.plain.rows import Rows

_MISSING_CODES = frozenset(
    sign * number for sign in (1, -1) for number in (77, 88, 97, 98, 99, 777, 888, 998, 999, 9999)
) | {-9}
_MISSING_WORDS = frozenset(
    {"none", "missing", "not coded", "uncoded", "skip", "skipped", "nil", "?", "x", "dk", "--"}
)
# A column with more different values than this is not taken for a filter question.
_MOST_FILTER_VALUES = 20


def not_coded(rows: Rows, cells: list[str], names: LabelNames, options: ReadOptions) -> set[str]:
    """Those of the distinct cells that stand for no answer. Where that is open, it asks."""
    marks = {c for c in cells if c.casefold() in NOT_AVAILABLE and not names.knows(c)}
    if names.question:
        return marks
    odd = [cell for cell in cells if cell.casefold() in _MISSING_WORDS]
    odd = [] if all(yes_or_no(cell) is not None for cell in cells) else odd
    rest = [cell for cell in cells if cell not in marks and cell not in odd]
    if rest and all(map(is_number, rest)):
        doubtful = odd + _far_codes(rest)
    else:
        doubtful = _doubtful_among_words(cells)
        marks = {cell for cell in marks if cell.casefold() in ERRORS}
    # A tool's labels are those that it offered, and an export of ours holds a codebook's.
    if not doubtful or rows.has_fixed_labels or options.odd_codes == "labels":
        return marks
    if not options.odd_codes:
        raise ChoiceError(
            f"{rows.name} has {listing(doubtful)} among its labels, which often means not coded: "
            f"give --odd-codes missing (or --missing {doubtful[0]}) or --odd-codes labels.",
            field="odd_codes",
            choices=["missing", "labels"],
        )
    return marks | set(doubtful)


def _far_codes(numbers: list[str]) -> list[str]:
    """Return the codes for missing that lie far from the rest, as 99 does from 1 to 5."""
    values = {
        cell: float(plain_number(cell).replace(",", ".").replace("−", "-")) for cell in numbers
    }
    usual = [value for value in values.values() if value not in _MISSING_CODES]
    return [
        cell
        for cell, value in values.items()
        if value in _MISSING_CODES and usual
        if (value < min(2 * min(usual), 0) if value < 0 else value > 2 * max(usual))
    ]


def _doubtful_among_words(cells: list[str]) -> list[str]:
    marks = [c for c in cells if c.casefold() in NOT_AVAILABLE - ERRORS]
    marks = [mark for mark in marks if mark != "-" or "+" not in cells]
    # A program writes a gap in one way. A file with `NA`, `None` and `null` means them as words.
    if len({cell.casefold() for cell in cells} & {"na", "none", "null"}) == 3:
        marks = []
    numbers = list(filter(is_number, cells))
    return marks + _far_codes([*numbers, "0"])


def are_ticks(cells: list[str]) -> bool:
    """Whether they all say yes, as `x`, `X` and `1` do."""
    return bool(cells) and all(map(yes_or_no, cells))


def _label_for_no(question: Question | None) -> str:
    if question is None:
        return NONE_APPLIES
    named = (label.name for label in question.labels if yes_or_no(label.name) is False)
    return next(named, NONE_APPLIES if question.allow_none else "")


def empty_means_not_asked(draft: Draft) -> bool:
    """Whether one of a table's variables is empty because of a filter, and no codebook says so.

    It is if it spells "none applies" out, or if another column tells which of its cells are empty.
    """
    header, options, columns = draft.roles.get("label"), draft.options, draft.table.columns
    is_settled = draft.names.question or options.empty_is_missing or options.empty_means_none
    if is_settled or not header or "annotator" not in draft.roles or "start" in draft.roles:
        return False
    column = columns[header]
    is_only_variable = simple(header) in SURE_LABELS and draft.layout.table is None
    if is_only_variable or "" not in column.values or are_ticks(column.filled):
        return False
    is_filled = column.map(lambda cell: cell and "1").codes
    most = min(_MOST_FILTER_VALUES, len(column) // 2)
    return NONE_APPLIES in column.values or any(
        len(other.values) <= most and len(group(other.codes, is_filled)[1]) == len(other.values)
        for other in map(columns.__getitem__, draft.free)
    )


def meaning_of_empty(
    rows: Rows, column: Column, cells: list[str], names: LabelNames, options: ReadOptions
) -> str:
    """Return a label, "(none)", or "" for not coded. `cells` are the column's distinct answers."""
    question, is_wide = names.question, "wide" in rows.roles.values()
    if "" not in column.values or rows.annotator is None or options.empty_is_missing:
        return ""
    if any(header.startswith(WIDE_PREFIX) for header in rows.roles):
        return ""
    count = f"Empty labels ({int(column.where(lambda cell: not cell).sum()):,})"
    if are_ticks(cells) and (is_wide or not question) and (no := _label_for_no(question)):
        if not (rows.has_ids or rows.text or rows.metadata):
            raise rows.problem(
                "has only ticks, so an item that nobody ticked looks like a blank line: "
                "add a column of ids, or give --empty missing if empty means not coded."
            )
        rows.notices.append(
            f'{count} are read as "no", since the others are ticks; --empty changes that.'
        )
        return no
    if is_wide:
        return ""
    is_plain = "label" in map(str.casefold, rows.roles)
    is_numeric = bool(cells) and all(map(is_number, cells))
    if not (question.allow_none if question else is_plain or not is_numeric):
        rows.notices.append(f"{count} are read as not coded.")
        return ""
    if question:
        # Someone's own copy of a sheet is empty from where they stopped.
        is_open = rows.file is not None
    else:
        has_sets = rows.multiple or any(SEPARATOR in cell or is_list(cell) for cell in cells)
        is_open = bool(cells) and not has_sets and rows.independent_label is None
    if is_open:
        raise ChoiceError(
            f"{rows.name}, row {rows.lines[column.first_row('')]} has an empty label, which may "
            'mean not coded or "none applies": give --empty missing or --empty none.',
            field="empty",
            choices=["missing", "none"],
        )
    return NONE_APPLIES
