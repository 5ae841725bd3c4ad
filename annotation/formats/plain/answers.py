"""Check a file's labels against a codebook, and turn them into integers."""

from dataclasses import dataclass, replace

import numpy as np

from annotation.codebook import (
    CANNOT_TELL,
    CANNOT_TELL_NAME,
    NONE_APPLIES,
    SEPARATOR,
    Question,
    Value,
    fold,
    question_spec,
)
from annotation.codebook.values import parse_value
from annotation.errors import InputError, UnknownLabelsError
from annotation.formats.export_columns import Basis
from annotation.formats.files.column import Column, Ints, Mask, group
from annotation.formats.headers import listing
from annotation.formats.layouts.cells import split_labels, yes_or_no
from annotation.formats.plain.rows import Rows

_MAY_MEAN_NONE = {"none", "none applies", "nothing", "no label", "0", "99", "999", "?"}
_MOST_UNKNOWN = 100
_MAP_HINT = " To read one label as another, give --map."
_NONE_HINT = f' Write {NONE_APPLIES} for "none applies"; if it means not coded, give --missing.'


@dataclass(eq=False)
class CodedAnswers:
    """One entry in each array for every item and rater. Rows that are not coded are left out."""

    question: Question
    values: list[Value]
    annotators: list[str]  # or the models; gold has one rater, named ""
    item: Ints  # as in `Rows.item_index`, so an item that nobody coded leaves a gap
    annotator: Ints  # into `annotators`
    value: Ints  # into `values`; -1 where the answer was withdrawn
    row: Ints  # into the rows: `rows.document.codes[answers.row]` is each answer's document
    # None unless the file has the column.
    blind: Mask | None = None
    assisted: Mask | None = None
    independent: Ints | None = None  # into `values`; -1 for an empty cell
    basis: Column | None = None  # an `own.Basis` for each answer
    # Whether a model had shown a suggestion or ordered the items in the project exported.
    model_influenced: bool = False

    def __len__(self) -> int:
        return len(self.item)


def code_answers(
    rows: Rows, question: Question | None = None, *, scale: str = "", withdrawn: bool = False
) -> CodedAnswers:
    """Check the rows' answers and number them. With no question, the file's labels make one.

    `withdrawn` keeps an export's rows that have an independent answer and no longer a latest one.
    """
    if rows.label is None or not rows.has_answers:
        raise InputError(f"{rows.name} holds no labels: name their column with --label.")
    label = rows.label
    if rows.value_labels and question is None and scale in ("", "nominal"):
        names = rows.value_labels
        rows = replace(rows, label=(label := label.map(lambda code: names.get(code) or code)))
    question = question or _question_of(rows, scale or "nominal")
    seen: dict[Value, int] = {}
    # A model may abstain where people may not.
    allowed = replace(question, cannot_tell=True) if rows.kind == "predictions" else question
    value = _code(rows, label, allowed, seen)
    is_coded, independent = value >= 0, rows.independent_label
    if withdrawn and independent is not None:
        is_coded |= independent.where(bool)
    row = np.flatnonzero(is_coded)
    rater = rater_of(rows, row)
    keep = _merge_repeats(rows, row, rater, value, question, seen)
    row = row[keep]
    return replace(
        answers_in(rows, question, row, Column(rater.values, rater.codes[keep])),
        value=value[row],
        independent=None if independent is None else _code(rows, independent, question, seen)[row],
        values=list(seen),
    )


def rater_of(rows: Rows, coded: Ints) -> Column:
    """Return whose label each of these rows holds, which for gold is nobody's."""
    rater = next((c for c in (rows.annotator, rows.model) if c is not None), None)
    rater = Column.repeat("", len(coded)) if rater is None else rater.take(coded)
    if rows.kind != "gold" and "" in rater.values:
        raise rows.error(coded[rater.first_row("")], "it has a label but does not say whose it is.")
    return rater


def answers_in(rows: Rows, question: Question, row: Ints, rater: Column) -> CodedAnswers:
    """Return the answers that these rows stand for, as yet without values."""
    return CodedAnswers(
        question=question,
        annotators=rater.values,
        item=rows.item_index[row],
        annotator=rater.codes,
        value=np.full(len(row), -1),
        row=row,
        blind=_flags(rows, "blind", row),
        assisted=_flags(rows, "assisted", row),
        basis=_basis(rows, row),
        model_influenced=rows.steered is not None and any(map(yes_or_no, rows.steered.values)),
        values=[],
    )


def _question_of(rows: Rows, scale: str) -> Question:
    columns = [column for column in (rows.label, rows.independent_label) if column is not None]
    cells = [cell for column in columns for cell in column.values]
    names = {name for cell in cells for name in split_labels(cell)}
    names = {name for name in names if fold(name) != CANNOT_TELL_NAME}
    if rows.kind != "answers" and not names - {NONE_APPLIES}:
        raise InputError(f"{rows.name} has no label but {NONE_APPLIES}: give --codebook.")
    if len(names) > question_spec.MAX_NODES:
        raise InputError(
            f"{rows.name} is over the limit of {question_spec.MAX_NODES:,} different labels."
        )
    multiple = rows.multiple or any(SEPARATOR in cell for cell in cells)
    found = question_spec.from_names(names, multiple=multiple, scale=scale)
    return replace(found, cannot_tell=CANNOT_TELL_NAME in map(fold, cells))


def _code(rows: Rows, column: Column, question: Question, seen: dict[Value, int]) -> Ints:
    if has_labels := question.kind == "labels":
        check_names(rows, column, question)
    numbers = np.full(len(column.values), -1, dtype=np.int32)
    for code, cell in enumerate(column.values):
        if cell:
            try:
                sent = split_labels(cell) if has_labels else cell
                value = parse_value(question, sent, allow_retired=True)
            except InputError as error:
                raise rows.error(column.first_row(cell), str(error)) from error
            numbers[code] = -1 if value is None else seen.setdefault(value, len(seen))
    return numbers[column.codes]


def check_names(rows: Rows, column: Column, question: Question) -> None:
    """Name all unknown labels at once, so that one round of corrections is enough."""
    unknown: dict[str, tuple[str, InputError]] = {}
    for cell in column.values:
        for name in split_labels(cell):
            if name not in unknown and fold(name) != NONE_APPLIES and not question.has(name):
                try:
                    question.answer([name], allow_retired=True)
                except InputError as error:
                    unknown[name] = cell, error
        if len(unknown) >= _MOST_UNKNOWN:
            break
    if names := list(unknown):
        cell, problem = unknown[names[0]]
        others = f" Nor are these labels: {listing(names[1:])}." if names[1:] else ""
        hint = _MAP_HINT if _MAY_MEAN_NONE.isdisjoint(map(fold, names)) else _NONE_HINT
        placed = rows.error(column.first_row(cell), f"{problem}{others}{hint}")
        raise UnknownLabelsError(str(placed), labels=names)


def _merge_repeats(
    rows: Rows,
    row: Ints,
    rater: Column,
    value: Ints,
    question: Question,
    seen: dict[Value, int],
) -> Ints | slice:
    """Which of `row` to keep. The first row of an item and rater takes the labels of the rest."""
    item = rows.item_index[row]
    # Narrow numbers sort twice as fast.
    is_narrow = len(rows.item_rows) * len(rater.values) < 2**31
    pairs: Ints = item.astype(np.int32 if is_narrow else np.int64)
    pairs = pairs * len(rater.values) + rater.codes
    pairs.sort()
    if not (pairs[1:] == pairs[:-1]).any():
        return slice(None)
    answer, first = group(item, rater.codes)
    repeats = np.flatnonzero(first[answer] != np.arange(len(row)))
    known = list(seen)
    merged: dict[int, set[int]] = {}
    for earlier, later in zip(
        row[first[answer[repeats]]].tolist(), row[repeats].tolist(), strict=True
    ):
        if not question.multiple and (rows.kind != "gold" or value[earlier] != value[later]):
            who = rater[np.searchsorted(row, later)]
            raise InputError(
                f"{rows.name}, rows {rows.lines[earlier]} and {rows.lines[later]}: "
                + (f'"{who}" has two answers' if who else "there are two gold labels")
                + (f' for the item "{rows.item[later]}"' if rows.has_ids else " for one text")
                + (", and the codebook takes one label." if question.kind == "labels" else ".")
            )
        for labels in (known[value[earlier]], known[value[later]]):
            if question.multiple and isinstance(labels, tuple):
                merged.setdefault(earlier, set()).update(labels)
    for earlier, ids in merged.items():
        if len(ids) > 1 and ids >= {*CANNOT_TELL}:
            raise rows.error(earlier, f'"{CANNOT_TELL_NAME}" goes with no other label.')
        value[earlier] = seen.setdefault(tuple(sorted(ids)), len(seen))
    return first


def _basis(rows: Rows, row: Ints) -> Column | None:
    if rows.basis is None:
        return None
    if unknown := set(rows.basis.filled) - set(Basis):
        cell = min(unknown)
        message = f'"basis" must be one of {", ".join(Basis)}, not "{cell[:40]}".'
        raise rows.error(rows.basis.first_row(cell), message)
    return rows.basis.take(row)


def _flags(rows: Rows, name: str, row: Ints) -> Mask | None:
    column: Column | None = getattr(rows, name)
    if column is None:
        return None
    for cell in column.filled:
        if yes_or_no(cell) is None:
            raise rows.error(column.first_row(cell), f'"{name}" must be 0 or 1, not "{cell[:40]}".')
    return column.where(lambda cell: bool(yes_or_no(cell)))[row]
