"""Bring a table of any layout to the plain form."""

from dataclasses import replace

import numpy as np

from annotation.codebook import CANNOT_TELL_NAME, NONE_APPLIES, fold
from annotation.errors import ChoiceError, InputError
from annotation.formats import headers
from annotation.formats.abstentions import abstains
from annotation.formats.export_columns import (
    LABEL_SOURCE,
    METADATA_PREFIX,
    MODEL_LABELLED,
    PREDICTED,
    SKIPPED,
    marks_a_model,
)
from annotation.formats.files.column import Column, Ints, group, varies_within
from annotation.formats.files.table import Table
from annotation.formats.headers import listing
from annotation.formats.layouts.cells import has_lost_digits, loose, plain_ids, plain_number
from annotation.formats.layouts.code_lists import row_per_code
from annotation.formats.layouts.draft import Draft, Layout
from annotation.formats.layouts.labels import (
    join_flags,
    join_names,
    read_labels,
    read_ticks,
    with_valence,
)
from annotation.formats.passages.rows import as_passages, holds_passages
from annotation.formats.plain.rows import Rows


def reshape(draft: Draft) -> Rows:
    rows = _plain_rows(draft)
    header = f"{draft.layout.roles.get('label', 'label')}_source"
    if rows.kind == "gold" and marks_a_model(source := draft.table.columns.get(header)):
        assert source
        rows.metadata.pop(header, None)
        rows.roles[header] = LABEL_SOURCE
        _set_model_labels_apart(rows, source)
    return rows


def _set_model_labels_apart(rows: Rows, source: Column) -> None:
    """Take a model's values out of an analysis file's labels, lest anything read them as gold."""
    assert rows.label
    both = [rows.label, source]
    if MODEL_LABELLED in source.values:
        rows.model_label = Column.combine(both, lambda cell, by: cell * (by == MODEL_LABELLED))
    rows.label = Column.combine(
        both, lambda cell, by: cell * (by not in (MODEL_LABELLED, PREDICTED))
    )
    if PREDICTED in source.values:
        rows.notices.append(f'Values whose source is "{PREDICTED}" are predictions: left out.')


def _plain_rows(draft: Draft) -> Rows:
    table, layout, options, names = draft.table, draft.layout, draft.options, draft.names
    if layout.annotators_in_rows:
        table, layout = _transpose(table, layout.roles.get("annotator") or _column_of_names(draft))
    table, value_labels = _with_value_labels(table, layout)
    cells = {role: table.columns[header] for role, header in layout.roles.items()}
    for role in {"item", "document", "annotator"} & set(cells):
        cells[role] = plain_ids(cells[role])
    if "annotator" in cells:
        # One person has many rows of passages for an item. An export's names are exact.
        is_typed = "start" in cells and "basis" not in cells
        answered = None if is_typed else cells.get("item") or cells.get("text")
        cells["annotator"] = _one_spelling(cells["annotator"], answered, table.notices)
    missing = {fold(plain_number(value)) for value in (*options.missing, SKIPPED)}
    label, valence = cells.pop("label", None), cells.pop("valence", None)
    if label is not None and "model" in cells and "start" not in cells:
        label = label.map(lambda cell: CANNOT_TELL_NAME if abstains(names.question, cell) else cell)
    if label is not None and layout.more_labels:
        parts = [label, *(table.columns[header] for header in layout.more_labels)]
        label = Column.combine(parts, lambda *cells: join_names(cells, missing, names))
    item, has_ids = _item_ids(table, layout, cells)
    taken = layout.taken | layout.other_variables | set(table.questions)
    rows = Rows(
        name=table.name,
        lines=table.lines,
        has_ids=has_ids,
        question=names.question,
        metadata={
            h.removeprefix(METADATA_PREFIX): column
            for h, column in table.columns.items()
            if h not in taken
        },
        roles={header: role for role, header in layout.roles.items()}
        | dict.fromkeys(layout.more_labels, "label")
        | dict.fromkeys(layout.wide.values(), "wide")
        | dict.fromkeys(layout.wide_valences, "valence")
        | dict.fromkeys(layout.label_columns.values(), "label_columns"),
        notices=table.notices,
        file=table.files,
        multiple=bool(layout.more_labels),
        has_fixed_labels=bool(table.tool) or "independent_label" in cells,
        is_anonymous=layout.is_anonymous,
        value_labels=value_labels,
        **(cells | {"item": item}),  # type: ignore[arg-type]
    )
    if layout.gold:
        gold = replace(rows, metadata={}, notices=[])
        gold.label = read_labels(gold, table.columns[layout.gold], missing, names, options)
        rows.gold, rows.roles = gold, rows.roles | {layout.gold: "gold"}
    if layout.wide:
        rows = _stack(rows, table, layout.wide, label, missing)
        valence = _interleaved(table, layout.wide_valences) if layout.wide_valences else None
    elif layout.label_columns:
        flags = {name: table.columns[header] for name, header in layout.label_columns.items()}
        rows.label = join_flags(rows, flags, missing)
        rows.multiple, rows.layout = True, "one 0/1 column per label"
        return rows
    elif label is not None:
        rows.label = label
        rows.layout = "one row per item" if rows.annotator is None else "one row per answer"
    if rows.label is not None:
        rows.tool = table.tool
        if holds_passages(rows):
            rows.label = _with_skips(rows)
            return as_passages(rows, missing, names, options)
        rows.start = rows.end = None
    is_whole = options.layout == "label-set" or (
        names.question and (names.question.multiple or names.question.kind != "labels")
    )
    if rows.label is not None and rows.annotator and not is_whole and not rows.has_fixed_labels:
        is_given = options.layout == "code-lists"
        rows = row_per_code(
            rows, is_given=is_given, may_split=draft.need == "answers" and valence is None
        )
    if rows.label is not None:
        label = _with_skips(rows)
        if options.empty_means_none:
            label = label.map(lambda cell: cell or NONE_APPLIES)
        rows.label = read_labels(rows, label, missing, names, options)
        if valence is not None:
            rows.label = Column.combine(
                [rows.label, valence], lambda a, b: with_valence(a, b, names)
            )
            rows.layout += ", with category and valence apart"
    if (independent := rows.independent_label) is not None:
        # A column that nobody filled in does not say that no answer is independent.
        is_filled = rows.basis is not None or any(independent.values)
        rows.independent_label = independent.map(names.tidy) if is_filled else None
    return rows


def _with_skips(rows: Rows) -> Column:
    """Set `rows.skipped`, and return the labels with "(skipped)" for each skip."""
    label = rows.label
    assert label
    if (skips := rows.metadata.pop(SKIPPED, None)) is not None:
        label = Column.combine([label, skips], lambda cell, skip: SKIPPED if skip else cell)
    if SKIPPED in label.values and rows.annotator is not None:
        rows.skipped = label.map(lambda cell: "1" if cell == SKIPPED else "")
    return label


def _one_spelling(annotator: Column, item: Column | None, notices: list[str]) -> Column:
    """Make one person of `Ana` and `ana`, unless both have answered one item."""
    spellings: dict[str, str] = {}
    merged = annotator.map(lambda name: spellings.setdefault(fold(loose(name)), name))
    if merged is annotator:
        return annotator
    if item and varies_within(group(item.codes, merged.codes)[0], annotator).any():
        return annotator
    respelt = sorted(set(annotator.values) - set(merged.values))
    notices.append(f"Read as other spellings of an annotator's name: {listing(respelt)}.")
    return merged


def _with_value_labels(table: Table, layout: Layout) -> tuple[Table, dict[str, str]]:
    """Name the codes of SPSS and Stata. Labels keep theirs for now, since they give the order."""
    coded = [*layout.wide.values(), *filter(None, [layout.roles.get("label")])]
    pairs = {pair for header in coded for pair in table.value_labels.get(header, {}).items()}
    shared = (
        dict(pairs) if len(dict(pairs)) == len({name for _, name in pairs}) == len(pairs) else {}
    )
    kept = [*layout.label_columns.values(), layout.roles.get("item"), *(coded if shared else ())]
    return table.with_value_labels([h for h in table.value_labels if h not in kept]), shared


def _column_of_names(draft: Draft) -> str:
    """The first column, unless it holds only what the others hold, as an item's does."""
    (header, first), *others = draft.table.columns.items()
    if draft.options.layout == "rows-without-names":
        return ""
    codes = {"", *(value for _, column in others for value in column.values)}
    if headers.matching("annotator", [header]) or not set(first.values) <= codes:
        return header
    if first.cells() != [str(row + 1) for row in range(len(first))]:
        return ""
    if header != "column 1" or "column 2" not in draft.table.columns:
        return header
    doubt = f"starts its rows with {listing(first.values, 5)}, which may be names or answers"
    chosen = draft.choose_layout(doubt, "rows-with-names", "rows-without-names")
    return header if chosen == "rows-with-names" else ""


def _transpose(table: Table, header: str) -> tuple[Table, Layout]:
    unnamed = Column.of(f"row {line}" for line in table.lines)
    annotators = plain_ids(table.columns.get(header, unnamed))
    items = {item: column for item, column in table.columns.items() if item != header}
    if not items:
        raise InputError(f"{table.name} has no column for any item.")
    columns = {
        "item": Column(list(items), np.repeat(np.arange(len(items)), len(table))),
        "annotator": annotators.take(np.tile(np.arange(len(table)), len(items))),
        "label": Column.concat(list(items.values())),
    }
    table.notices.append(f"{table.name} is read as one row per annotator and one column per item.")
    long = Table(table.name, columns, np.tile(table.lines, len(items)), table.notices)
    return long.take(columns["label"].where(bool)), Layout({role: role for role in columns})


def _item_ids(table: Table, layout: Layout, cells: dict[str, Column]) -> tuple[Column, bool]:
    item, document = cells.get("item"), cells.get("document")
    if item is not None and any(item.values):
        if "" in item.values:
            line = table.lines[item.first_row("")]
            raise InputError(
                f'{table.name}, row {line} has no id in "{layout.roles["item"]}"; '
                "if it is no answer, give --skip-rows."
            )
        if item.holds("E+") and (lost := next(filter(has_lost_digits, item.values), "")):
            raise InputError(
                f"{table.name}, row {table.lines[item.first_row(lost)]}: a spreadsheet has rounded "
                f'the id "{lost}"; save the ids as text, or keep their column with --metadata.'
            )
        # Sentence numbers that start again in each document.
        if (
            document is not None
            and varies_within(item.codes, document).any()
            and "target" not in cells
            and all(document.values)
        ):
            item = Column.combine([document, item], "{}:{}".format)
            table.notices.append("Ids repeat between documents, so each is read as document:id.")
        return item, True
    has_row_per_answer = "annotator" in cells or (layout.wide and "label" in layout.roles)
    if not has_row_per_answer and "start" not in cells:
        return _numbered(np.arange(len(table)), len(table)), False
    if "text" not in cells:
        raise ChoiceError(
            f"{table.name} does not say which item each answer is for: among "
            f"{listing(list(table.columns))}, name the ids with --item or the texts with --text.",
            field="item",
            choices=[header for header in table.columns if header not in layout.taken],
        )
    codes, first = group(*(cells[r].codes for r in ("text", "document", "target") if r in cells))
    if table.files is not None and "start" not in cells:
        # A text that each annotator's file has twice is two items.
        codes, first = group(codes, _times_seen(group(codes, table.files.codes)[0]))
    return _numbered(codes, len(first)), False


def _times_seen(codes: Ints) -> Ints:
    """For each row, how many rows above it have its code."""
    order = np.argsort(codes, kind="stable")
    seen = np.empty(len(codes), dtype=np.int64)
    seen[order] = np.arange(len(codes)) - np.searchsorted(codes[order], codes[order])
    return seen


def _numbered(codes: Ints, count: int) -> Column:
    return Column(list(map(str, range(1, count + 1))), codes)


def _stack(
    rows: Rows, table: Table, wide: dict[str, str], label: Column | None, missing: set[str]
) -> Rows:
    """One row per annotator for each row of a wide sheet."""
    if label is None:
        _check_one_row_per_item(rows, wide)
    source = np.repeat(np.arange(len(rows)), len(wide))
    annotator = np.tile(np.arange(len(wide)), len(rows))
    cells = _interleaved(table, list(wide.values()))
    stacked = rows.take(source)
    stacked.annotator, stacked.label = Column(list(wide), annotator), cells
    stacked.layout = "one column per annotator"
    if label is not None:
        ticks = read_ticks(stacked, cells, missing, "an annotator's column")
        stacked.label = Column.combine(
            [label.take(source), ticks],
            lambda name, tick: {"1": name, "0": NONE_APPLIES}.get(tick, ""),
        )
        stacked.multiple, stacked.layout = (
            True,
            "one row per item and label, one column per annotator",
        )
    return stacked


def _interleaved(table: Table, headers: list[str]) -> Column:
    """These columns' cells, row by row."""
    order = np.arange(len(headers) * len(table)).reshape(len(headers), -1).T.ravel()
    return Column.concat([table.columns[header] for header in headers]).take(order)


def _check_one_row_per_item(rows: Rows, wide: dict[str, str]) -> None:
    """Ask about a sheet that has a row for each text and label, and not for each item."""
    key = rows.item if rows.has_ids else rows.text
    if key is None or rows.target is not None or len(key.values) * 2 > len(rows):
        return
    for header, column in rows.metadata.items():
        if 1 < len(column.values) <= len(rows) // len(key.values) + 1 and (
            len(group(key.codes, column.codes)[1]) > 0.95 * len(rows)
        ):
            raise ChoiceError(
                f'{rows.name} has a row for each item and "{header}": if that names a label and '
                f'{listing(list(wide.values()))} say whether it applies, give --label "{header}".',
                field="label",
                choices=[header],
            )
