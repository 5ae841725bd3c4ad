"""A layout in the making, and what the cells say about the columns that are still free."""

from dataclasses import dataclass, field
from typing import Literal

from annotation.codebook import SEPARATOR
from annotation.errors import ChoiceError, InputError
from annotation.formats import own
from annotation.formats.cells import NOT_AVAILABLE, LabelNames, is_yes_no, plain_number
from annotation.formats.files.table import Table
from annotation.formats.headers import REMARKS, simple
from annotation.formats.options import ReadOptions

# What the caller is after. It settles sheets that could otherwise be read two ways.
Need = Literal["anything", "answers", "labels", "texts"]

_MOST_COMPARED = 1_000


@dataclass
class Layout:
    roles: dict[str, str] = field(default_factory=dict)  # role: header
    wide: dict[str, str] = field(default_factory=dict)  # annotator: header
    label_columns: dict[str, str] = field(default_factory=dict)  # label: header
    more_labels: list[str] = field(default_factory=list)  # headers, beside the label's own
    wide_valences: list[str] = field(default_factory=list)  # headers, one for each in `wide`
    annotators_in_rows: bool = False

    @property
    def taken(self) -> set[str]:
        groups = (self.roles, self.wide, self.label_columns)
        return {*self.more_labels, *self.wide_valences}.union(*(group.values() for group in groups))

    @property
    def has_labels(self) -> bool:
        return bool("label" in self.roles or self.wide or self.label_columns)


class Draft:
    def __init__(self, table: Table, options: ReadOptions, names: LabelNames, need: Need) -> None:
        self.table, self.options, self.names, self.need = table, options, names, need
        self.layout = Layout(annotators_in_rows=options.annotators_in_rows)
        self.roles = self.layout.roles
        self.kept = {own.SKIPPED, *(table.header(one, "metadata") for one in options.metadata)}

    @property
    def free(self) -> list[str]:
        taken = self.layout.taken | self.kept
        return [header for header in self.table.columns if header not in taken]

    def label_in(self, header: str) -> str:
        """The codebook's label in a header such as `Wealth`, `human_welfare` or `values.Wealth`."""
        for name in (header, header.partition(".")[2], header.partition("_")[2]):
            for spelling in (name, name.replace("_", " "), name.replace(".", " ")):
                if self.names.knows(spelling):
                    return spelling
        return ""

    def holds_labels(self, header: str) -> bool:
        """Most cells are labels or categories. The rest are then mistakes, and will be named."""
        codebook, column = self.names.codebook, self.table.columns[header]
        if codebook is None or len(column.values) > 20_000:
            return False
        sample = [cell for cell in column.cells(slice(2000)) if self._is_coded(cell)]
        sample = sample or list(filter(self._is_coded, column.values))
        fits = {
            cell: self.names.is_answer(cell) or self.names.knows(f"{cell} - Neutral")
            for cell in set(sample)
        }
        return sum(map(fits.__getitem__, sample)) * 2 > len(sample)

    def _is_coded(self, cell: str) -> bool:
        return (
            bool(cell) and cell not in self.options.missing and cell.casefold() not in NOT_AVAILABLE
        )

    def alike(self, candidates: list[str]) -> list[str]:
        """The columns that draw on the same values as another, as annotators' columns do."""
        values = {
            header: {
                plain_number(label.strip()).casefold()
                for cell in filter(self._is_coded, self.table.columns[header].values)
                for label in cell.split(SEPARATOR)
            }
            for header in candidates[:_MOST_COMPARED]
            if not self._is_row_name(header)
        }
        return [
            header
            for header, own in values.items()
            if any(
                len(own & other) * 3 >= len(own | other)
                for h, other in values.items()
                if h != header
            )
        ]

    def _is_row_name(self, header: str) -> bool:
        column = self.table.columns[header]
        is_first = header == next(iter(self.table.columns))
        is_count = column.values == [str(n + 1) for n in range(len(column.values))]
        return (
            is_first
            and len(column.values) == len(column)
            and (is_count or simple(header) == "column 1")
        )

    def is_free_text(self, header: str) -> bool:
        """Notes, times and durations: most cells differ, which labels do not."""
        column = self.table.columns[header]
        return simple(header) in REMARKS or len(column.values) > max(30, len(column) // 2)

    def is_yes_no(self, header: str) -> bool:
        column = self.table.columns[header]
        return any(column.values) and is_yes_no(column, self.options.missing)

    def notice(self, text: str) -> None:
        self.table.notices.append(text)

    def ask(self, question: str, choices: list[str], option: str = "label") -> InputError:
        return ChoiceError(f"{self.table.name} {question}.", field=option, choices=choices)
