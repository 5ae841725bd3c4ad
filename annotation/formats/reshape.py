"""Bring a table of any layout to the plain form."""

import numpy as np

from annotation.codebook import NONE_APPLIES, SEPARATOR, VALENCES, fold
from annotation.errors import ChoiceError, InputError
from annotation.formats.cells import (
    NOT_AVAILABLE,
    LabelNames,
    is_number,
    plain_ids,
    plain_number,
    split_labels,
    yes_or_no,
)
from annotation.formats.column import Column, Ints, group, varies_within
from annotation.formats.headers import listing
from annotation.formats.layout import Layout
from annotation.formats.options import ReadOptions
from annotation.formats.own import METADATA_PREFIX, SKIPPED
from annotation.formats.rows import Rows
from annotation.formats.table import Table

_UNANSWERED = "\0"  # no cell can hold it
_VALENCES = {
    spelling: valence
    for valence, signs in zip(VALENCES, (("+", "1", "+1"), ("0",), ("-", "-1")), strict=True)
    for spelling in (valence.lower(), valence[:3].lower(), *signs)
}


def reshape(table: Table, layout: Layout, options: ReadOptions, names: LabelNames) -> Rows:
    if layout.annotators_in_rows:
        table, layout = _transpose(table, layout.roles["annotator"])
    cells = {role: table.columns[header] for role, header in layout.roles.items()}
    for role in {"item", "document", "annotator"} & set(cells):
        cells[role] = plain_ids(cells[role])
    label, valence = cells.pop("label", None), cells.pop("valence", None)
    item, has_ids = _item_ids(table, layout, cells)
    taken = layout.taken | set(table.questions)
    rows = Rows(
        name=table.name,
        lines=table.lines,
        has_ids=has_ids,
        metadata={
            h.removeprefix(METADATA_PREFIX): column
            for h, column in table.columns.items()
            if h not in taken
        },
        roles={header: role for role, header in layout.roles.items()}
        | dict.fromkeys(layout.wide.values(), "wide")
        | dict.fromkeys(layout.label_columns.values(), "label_columns"),
        notices=table.notices,
        **(cells | {"item": item}),  # type: ignore[arg-type]
    )
    missing = {fold(plain_number(value)) for value in (*options.missing, SKIPPED)}
    if layout.wide:
        rows = _stack(rows, table, layout.wide, label, missing)
    elif layout.label_columns:
        flags = {name: table.columns[header] for name, header in layout.label_columns.items()}
        rows.label = _join_flags(rows, flags, missing)
        rows.multiple, rows.layout = True, "one 0/1 column per label"
        return rows
    elif label is not None:
        rows.label = label
        rows.layout = "one row per item" if rows.annotator is None else "one row per answer"
    if rows.label is not None:
        label = rows.label
        if (skips := rows.metadata.pop(SKIPPED, None)) is not None:
            label = Column.combine([label, skips], lambda cell, skip: SKIPPED if skip else cell)
        if SKIPPED in label.values and rows.annotator is not None:
            rows.skipped = label.map(lambda cell: "1" if cell == SKIPPED else "")
        if options.empty_is_none:
            label = label.map(lambda cell: cell or NONE_APPLIES)
        rows.label = _read_labels(rows, label, missing, names, is_wide=bool(layout.wide))
        if valence is not None and not layout.wide:
            rows.label = Column.combine(
                [rows.label, valence], lambda a, b: _with_valence(a, b, names)
            )
            rows.layout += ", with category and valence apart"
    if rows.independent_label is not None:
        rows.independent_label = rows.independent_label.map(names.tidy)
    return rows


def _transpose(table: Table, header: str) -> tuple[Table, Layout]:
    annotators = plain_ids(table.columns[header])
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
            raise InputError(f'{table.name}, row {line} has no id in "{layout.roles["item"]}".')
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
    if not has_row_per_answer:
        return _numbered(np.arange(len(table)), len(table)), False
    if "text" not in cells:
        raise InputError(
            f"{table.name} does not say which item each answer is for: among "
            f"{listing(list(table.columns))}, name the ids with --item or the texts with --text.",
            field="item",
        )
    codes, first = group(*(cells[r].codes for r in ("text", "document", "target") if r in cells))
    return _numbered(codes, len(first)), False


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
    cells = Column.concat([table.columns[h] for h in wide.values()]).take(
        annotator * len(rows) + source
    )
    stacked = rows.take(source)
    stacked.annotator, stacked.label = Column(list(wide), annotator), cells
    stacked.layout = "one column per annotator"
    if label is not None:
        ticks = _ticks(stacked, cells, missing, "an annotator's column")
        stacked.label = Column.combine(
            [label.take(source), ticks],
            lambda name, tick: {"1": name, "0": NONE_APPLIES}.get(tick, ""),
        )
        stacked.multiple, stacked.layout = (
            True,
            "one row per item and label, one column per annotator",
        )
    return stacked


def _check_one_row_per_item(rows: Rows, wide: dict[str, str]) -> None:
    """A sheet with a row for each text and label must not pass for one with a row per item."""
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


def _ticks(rows: Rows, column: Column, missing: set[str], where: str) -> Column:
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


def _join_flags(rows: Rows, flags: dict[str, Column], missing: set[str]) -> Column:
    ticks = [_ticks(rows, column, missing, f'"{name}"') for name, column in flags.items()]
    # Where people tick what applies and leave the rest empty, an empty row is an answer too.
    empty_is_none = rows.annotator is not None and not any("0" in t.values for t in ticks)

    def join(*cells: str) -> str:
        chosen = [name for name, cell in zip(flags, cells, strict=True) if cell == "1"]
        is_coded = "0" in cells or (empty_is_none and "?" not in cells)
        return SEPARATOR.join(chosen) or (NONE_APPLIES if is_coded else "")

    return Column.combine(ticks, join)


def _read_labels(
    rows: Rows, column: Column, missing: set[str], names: LabelNames, *, is_wide: bool
) -> Column:
    codebook = names.codebook
    coded = [cell for cell in column.filled if fold(plain_number(cell)) not in missing]
    absent = {c for c in coded if c.casefold() in NOT_AVAILABLE and not names.knows(c)}
    others = [cell for cell in coded if cell not in absent]
    is_numeric = bool(others) and all(map(is_number, others))
    if codebook is None and not is_numeric:
        absent = set()
    takes_none = codebook.allow_none if codebook else not is_numeric
    is_long = rows.annotator is not None and not is_wide and "" not in missing
    empty = NONE_APPLIES if is_long and takes_none else ""
    if rows.annotator is not None and "" in rows.annotator.values:
        # A row with neither annotator nor label only lists an item.
        column = Column.combine([rows.annotator, column], _mark_unanswered)
    if is_long and "" in column.values and not (codebook and takes_none):
        count = int(column.where(lambda cell: not cell).sum())
        if empty and not any(SEPARATOR in cell for cell in coded):
            rows.notices.append(
                f'Empty labels ({count:,}) are read as "none applies"; '
                'if they are not coded, give --missing "".'
            )
        elif not empty:
            rows.notices.append(f"Empty labels ({count:,}) are read as not coded.")
    if absent:
        rows.notices.append(f"{listing(sorted(absent))} is read as not coded.")
    tidied = {cell: names.tidy(cell) or empty for cell in coded if cell not in absent}
    return column.map(lambda cell: tidied.get(cell, "") if cell else empty)


def _mark_unanswered(annotator: str, label: str) -> str:
    return label if annotator or label not in ("", NONE_APPLIES) else _UNANSWERED


def _with_valence(label: str, valence: str, names: LabelNames) -> str:
    valence = _VALENCES.get(fold(plain_number(valence)), valence)
    if not valence or valence.casefold() in NOT_AVAILABLE:
        return label
    return SEPARATOR.join(
        name if name == NONE_APPLIES or names.knows(name) else f"{name} - {valence}"
        for name in split_labels(label)
    )
