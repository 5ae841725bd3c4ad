"""The plain form that every file is brought to: one row per item or answer, kept by column."""

from dataclasses import dataclass, field, fields, replace
from functools import cached_property
from typing import Literal

import numpy as np

from annotation.codebook import Question
from annotation.errors import InputError
from annotation.formats.files.column import Column, Ints, group

Kind = Literal["texts", "answers", "gold", "predictions"]


@dataclass(eq=False)
class Rows:
    """A column that the file lacks is None. Cells are trimmed text."""

    name: str
    lines: Ints  # each row's number in the file, as a spreadsheet shows it
    item: Column  # without `has_ids`, the items are numbered from 1
    has_ids: bool = True
    question: Question | None = None  # the one that `label` answers, if a codebook says
    text: Column | None = None
    document: Column | None = None
    target: Column | None = None
    date: Column | None = None  # as typed; `dates.read_dates` parses them
    annotator: Column | None = None
    model: Column | None = None
    label: Column | None = None  # names joined by "|"; "(none)"; or "" for not coded
    # Passages have a row each, and offsets as the file counts them: see `passages/rows.py`.
    start: Column | None = None
    end: Column | None = None
    note: Column | None = None
    quote: Column | None = None
    confidence: Column | None = None
    reason: Column | None = None  # a model's
    model_label: Column | None = None  # a model's accepted label, where `label` is then empty
    blind: Column | None = None
    assisted: Column | None = None
    skipped: Column | None = None  # "1" where the annotator passed the item over
    independent_label: Column | None = None
    basis: Column | None = None  # an `own.Basis`, in Intercoder's exports
    steered: Column | None = None
    file: Column | None = None  # when the rows come from several
    metadata: dict[str, Column] = field(default_factory=dict)
    # Whether a label set is in the layout itself, as with 0/1 columns, even if no cell holds "|".
    multiple: bool = False
    # Whether the labels are those that a tool or a codebook offered, so that none is a gap.
    has_fixed_labels: bool = False
    # Whether the offsets are known to count code points of the text as written.
    has_exact_offsets: bool = False
    # Whether the annotators are made up, as for a table that only counts votes.
    is_anonymous: bool = False
    # From SPSS or Stata: the name of each code in `label`.
    value_labels: dict[str, str] = field(default_factory=dict)
    # Cells that were read as another label, or as "" for not coded, for want of a codebook.
    respelt: dict[str, str] = field(default_factory=dict)
    # The final decisions that a sheet has beside its annotators' columns.
    gold: "Rows | None" = None
    layout: str = "one row per item"
    tool: str = ""  # whose export it is
    # What each of the file's columns was read as.
    roles: dict[str, str] = field(default_factory=dict)
    notices: list[str] = field(default_factory=list)

    def __len__(self) -> int:
        return len(self.lines)

    @property
    def kind(self) -> Kind:
        if self.label is None:
            return "texts"
        if self.annotator is not None:
            return "answers"
        return "gold" if self.model is None else "predictions"

    @property
    def has_answers(self) -> bool:
        return any(any(one.values) for one in (self.label, self.independent_label) if one)

    @property
    def has_passages(self) -> bool:
        return self.start is not None and self.label is not None

    @property
    def item_index(self) -> Ints:
        """Each row's item, numbered in file order. An item is an id together with a target."""
        return self._items[0]

    @property
    def item_rows(self) -> Ints:
        """Each item's first row: `rows.text.cells(rows.item_rows)` are the items' texts."""
        return self._items[1]

    @cached_property
    def _items(self) -> tuple[Ints, Ints]:
        return group(*(column.codes for column in (self.item, self.target) if column is not None))

    def take(self, rows: Ints) -> "Rows":
        values = {entry.name: getattr(self, entry.name) for entry in fields(self)}
        columns = {name: c.take(rows) for name, c in values.items() if isinstance(c, Column)}
        metadata = {name: column.take(rows) for name, column in self.metadata.items()}
        return replace(self, lines=self.lines[rows], metadata=metadata, **columns)  # type: ignore[arg-type]

    @classmethod
    def concat(cls, name: str, parts: list["Rows"]) -> "Rows":
        """Several files as one. Those with no labels are left out if others have some."""
        parts = [part for part in parts if part.label is not None] or parts
        if len(parts) == 1:
            return parts[0]
        if len({part.kind for part in parts}) > 1 or not all(part.has_ids for part in parts):
            raise InputError(f"The files in {name} need item ids, and labels of one kind.")

        def joined(columns: list[Column | None]) -> Column:
            pairs = zip(columns, parts, strict=True)
            return Column.concat([column or Column.repeat("", len(part)) for column, part in pairs])

        names = {n for part in parts for n, c in vars(part).items() if isinstance(c, Column)}
        keys = {key: None for part in parts for key in part.metadata}
        return replace(
            parts[0],
            name=name,
            lines=np.concatenate([part.lines for part in parts]),
            file=Column.concat([Column.repeat(part.name, len(part)) for part in parts]),
            metadata={key: joined([part.metadata.get(key) for part in parts]) for key in keys},
            respelt={old: new for part in parts for old, new in part.respelt.items()},
            multiple=any(part.multiple for part in parts),
            notices=list({notice: None for part in parts for notice in part.notices}),
            **{n: joined([getattr(part, n) for part in parts]) for n in names},  # type: ignore[arg-type]
        )

    def source_rows(self, column: Column, plural: str) -> Ints:
        """Return the row with each item's cell. Others may leave it empty, but not disagree."""
        filled = np.flatnonzero(column.where(bool))[::-1]
        source = self.item_rows.copy()
        source[self.item_index[filled]] = filled
        expected = source[self.item_index[filled]]
        differs = column.codes[filled] != column.codes[expected]
        for row, other in np.c_[filled, expected][differs][::-1]:
            if column[row].split() != column[other].split():
                raise self.error(
                    row,
                    f'the item "{self.item[row]}" has two {plural}, '
                    f"here and in row {self.lines[other]}; "
                    "name the column of unique ids with --item, or keep this one with --metadata.",
                )
        return source

    def check_length(self, role: str, limit: int) -> None:
        column: Column | None = getattr(self, role)
        if column and len(longest := max(column.values, key=len)) > limit:
            problem = f"the {role} is over the limit of {limit:,} characters."
            raise self.error(column.first_row(longest), problem)

    def problem(self, message: str) -> InputError:
        return InputError(f"{self.name} {message}")

    def error(self, row: int, message: str) -> InputError:
        name = self.name if self.file is None else self.file[row]
        return InputError(f"{name}, row {self.lines[row]}: {' '.join(message.splitlines())}")
