"""Rows that hold a model's labels beside people's: they name a `model` and no `annotator`.

They are read as the answers of annotators with marked names, such as "gpt (model, run 2)".
"""

from dataclasses import replace

import numpy as np

from annotation.formats import headers
from annotation.formats.files.column import Column, Mask
from annotation.formats.files.table import Table
from annotation.formats.options import ReadOptions
from annotation.formats.passages.columns import passage_roles

# Its space is a narrow one, which nobody types, and it reads well in a message about a row.
_MARK = "\N{NARROW NO-BREAK SPACE}(model"
_RUN = ", run "
# These say something about a model's label, and are no variables.
_REMARKS = ("confidence", "reason", "run")
_OF_AN_ITEM = ("item", "text", "document", "target", "date", "model")


def with_models_marked(tables: list[Table], options: ReadOptions) -> list[Table]:
    """Return the tables with their models as marked annotators, if there are people too."""
    answered = {h for one in tables if _annotator_header(one, options) for h in one.columns}
    keys = {h for role in _OF_AN_ITEM for h in headers.matching(role, [*answered])}
    label_headers = answered - keys | {"label"}
    found = [_model_rows(table, options, label_headers) for table in tables]
    if all(rows is not None and rows.all() for rows in found):
        return tables
    return [
        table if rows is None else _marked(table, rows, options)
        for table, rows in zip(tables, found, strict=True)
    ]


def model_and_run(rater: str) -> tuple[str, str] | None:
    """Return the model and the run that a marked name stands for. A person's name gives None."""
    name, mark, run = rater.partition(_MARK)
    return (name, run.removeprefix(_RUN)[:-1]) if mark else None


def _model_rows(table: Table, options: ReadOptions, label_headers: set[str]) -> Mask | None:
    """A table with no annotators needs labels, since `model` may also say what wrote a text."""
    model, annotator = _header(table, "model"), _annotator_header(table, options)
    if table.tool or model is None or model == annotator:
        return None
    rows = table.columns[model].where(bool)
    if annotator:
        rows &= ~table.columns[annotator].where(bool)
    elif not rows.all() or options.wide or not any(map(table.find, label_headers)):
        return None
    return rows if rows.any() else None


def _marked(table: Table, rows: Mask, options: ReadOptions) -> Table:
    model, annotator = _header(table, "model"), _annotator_header(table, options)
    empty = Column.repeat("", len(table))
    named = [table.columns.get(header or "", empty) for header in (annotator, model)]
    rater = Column.combine(
        [*named, table.columns.get(table.find("run") or "", empty)],
        lambda person, name, run: person or (name and f"{name}{_MARK}{run and _RUN + run})"),
    )
    remarks = [
        header
        for header in map(table.find, _REMARKS)
        if header and not table.columns[header].where(bool)[~rows].any()
    ]
    columns = {h: column for h, column in table.columns.items() if h not in (model, *remarks)}
    marked = replace(
        table, columns=columns | {annotator or options.annotator or "annotator": rater}
    )
    label = table.find(options.label or "label")
    if not label or passage_roles(table, options, is_expected=False):
        return marked
    # A model's empty label is a failure, unless people leave theirs empty too.
    is_empty = ~table.columns[label].where(bool)
    return marked if (is_empty & ~rows).any() else marked.take(np.flatnonzero(~is_empty))


def _annotator_header(table: Table, options: ReadOptions) -> str | None:
    return table.find(options.annotator) if options.annotator else _header(table, "annotator")


def _header(table: Table, role: str) -> str | None:
    return next(iter(headers.matching(role, [*table.columns])), None)
