"""A layout in the making, and what the cells say about the columns that are still free."""

from dataclasses import dataclass, field, replace
from typing import Any, Literal

from annotation.codebook import SEPARATOR
from annotation.errors import ChoiceError, InputError
from annotation.formats import export_columns, headers
from annotation.formats.files.column import Column
from annotation.formats.files.table import Table
from annotation.formats.headers import simple
from annotation.formats.layouts.cells import (
    NOT_AVAILABLE,
    LabelNames,
    is_list,
    is_number,
    is_yes_no,
    listed_names,
    plain_number,
)
from annotation.formats.options import ReadOptions

# What the caller is after. It settles sheets that could otherwise be read two ways.
Need = Literal["anything", "answers", "labels", "texts"]

_MOST_COMPARED = 1_000


@dataclass
class Layout:
    """Where one variable's answers are."""

    roles: dict[str, str] = field(default_factory=dict)  # role: header
    wide: dict[str, str] = field(default_factory=dict)  # annotator: header
    label_columns: dict[str, str] = field(default_factory=dict)  # label: header
    more_labels: list[str] = field(default_factory=list)  # headers, beside the label's own
    wide_valences: list[str] = field(default_factory=list)  # headers, one for each in `wide`
    gold: str = ""  # the header of the final decisions beside `wide`
    other_variables: set[str] = field(default_factory=set)  # their headers
    annotators_in_rows: bool = False
    is_anonymous: bool = False
    # In place of the file's own, such as only this variable's rows.
    table: Table | None = None

    @property
    def taken(self) -> set[str]:
        groups = (self.roles, self.wide, self.label_columns)
        lists = {*self.more_labels, *self.wide_valences, self.gold}
        return lists.union(*(group.values() for group in groups))

    @property
    def has_labels(self) -> bool:
        return bool(
            "label" in self.roles or self.wide or self.label_columns or self.annotators_in_rows
        )

    def copy(self, **changes: Any) -> "Layout":
        changes.setdefault("roles", dict(self.roles))
        return replace(self, **changes)


# By name. A table's only variable may have none.
Variables = dict[str, Layout]


class Draft:
    def __init__(self, table: Table, options: ReadOptions, names: LabelNames, need: Need) -> None:
        self.table, self.options, self.names, self.need = table, options, names, need
        in_rows = options.annotators_in_rows or options.layout.startswith("rows")
        self.layout = Layout(annotators_in_rows=in_rows and not table.has_variables)
        self.kept = {export_columns.SKIPPED, *filter(None, map(table.find, options.metadata))}

    def with_table(self, table: Table) -> "Draft":
        return Draft(table, self.options, self.names, self.need)

    def with_layout(self, layout: Layout) -> "Draft":
        draft = self.with_table(layout.table or self.table)
        draft.layout, draft.kept = layout, self.kept
        return draft

    @property
    def roles(self) -> dict[str, str]:
        return self.layout.roles

    @property
    def free(self) -> list[str]:
        taken = self.layout.taken | self.kept
        return [header for header in self.table.columns if header not in taken]

    @property
    def filled(self) -> list[str]:
        return [header for header in self.free if any(self.table.columns[header].values)]

    @property
    def keys(self) -> list[str]:
        """The columns that tell the items apart."""
        return [self.roles[role] for role in ("item", "text", "target") if role in self.roles]

    @property
    def has_rater(self) -> bool:
        return "annotator" in self.roles or "model" in self.roles

    @property
    def rater(self) -> Column:
        return self.table.columns[self.roles.get("annotator") or self.roles["model"]]

    @property
    def named_labels(self) -> list[str]:
        """The free columns whose names may mean labels, best first."""
        return headers.matching("label", self.free) or headers.matching("valence", self.free)[:1]

    @property
    def sure_labels(self) -> list[str]:
        return [header for header in self.named_labels if simple(header) in headers.SURE_LABELS]

    def numbered_labels(self) -> list[str]:
        """Return the free columns such as `code 1`, `code 2` and `code 3`."""
        stems = dict.fromkeys(map(headers.stem, self.sure_labels or self.free))
        for stem in headers.matching("label", list(stems)):
            parts = [header for header in self.free if headers.stem(header) == stem]
            if len(parts) > 1 and not all(map(self.is_yes_no, parts)):
                return parts
        return []

    def single(self, **changes: Any) -> Variables:
        return {"": self.layout.copy(**changes)}

    def column_each(self, chosen: list[str]) -> Variables:
        return {header: self.layout.copy(roles=self.roles | {"label": header}) for header in chosen}

    def label_set(self, parts: list[str]) -> Variables:
        self._notice_label_set(parts)
        return self.single(roles=self.roles | {"label": parts[0]}, more_labels=parts[1:])

    def flags(self, chosen: list[str]) -> Variables:
        self._notice_label_set(chosen)
        return self.single(label_columns={header: header for header in chosen})

    def _notice_label_set(self, chosen: list[str]) -> None:
        self.notice(
            f"{headers.listing(chosen)} are read as the labels of one answer; "
            "--label picks out one, and --layout can make each a variable."
        )

    def takes_as_valence(self, header: str, coded: list[str]) -> bool:
        """Whether it completes the other column's label, and is no variable of its own."""
        if question := self.names.question:
            return bool(set(self.named_labels) - {header}) and question.has_valence
        is_named = simple(header) == "valence" or "category" in map(simple, coded)
        return is_named and self.holds_valences(header)

    def holds_valences(self, header: str) -> bool:
        values = self.table.columns[header].filled
        return all(simple(value)[:3] in ("pos", "neu", "neg") for value in values)

    def label_in(self, header: str) -> str:
        """The codebook's label in a header such as `Wealth`, `human_welfare` or `values.Wealth`."""
        for name in (header, header.partition(".")[2], header.partition("_")[2]):
            for spelling in (name, name.replace("_", " "), name.replace(".", " ")):
                if self.names.knows(spelling):
                    return spelling
        return ""

    def holds_labels(self, header: str) -> bool:
        """Whether most cells answer the question. The rest are then mistakes, and will be named."""
        question, column = self.names.question, self.table.columns[header]
        if question is None or len(column.values) > 20_000:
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

    def alike(self, candidates: list[str], overlap: float = 1 / 3) -> list[str]:
        """The columns that draw on the same values as another, as annotators' columns do."""
        values = {
            header: {
                plain_number(label.strip()).casefold()
                for cell in filter(self._is_coded, self.table.columns[header].values)
                for label in (listed_names(cell) if is_list(cell) else cell.split(SEPARATOR))
            }
            for header in candidates[:_MOST_COMPARED]
            if not self.is_row_name(header)
        }
        return [
            header
            for header, cells_here in values.items()
            if any(
                len(cells_here & other) >= overlap * len(cells_here | other)
                for h, other in values.items()
                if h != header
            )
        ]

    def is_row_name(self, header: str) -> bool:
        column = self.table.columns[header]
        is_first = header == next(iter(self.table.columns))
        is_count = column.values == [str(n + 1) for n in range(len(column.values))]
        return (
            is_first
            and len(column.values) == len(column)
            and (is_count or simple(header) == "column 1")
        )

    def is_free_text(self, header: str) -> bool:
        """Whether it holds notes, times or durations, whose cells mostly differ."""
        column = self.table.columns[header]
        return (
            headers.is_remark(header)
            or header.endswith("_TEXT")  # what Qualtrics calls the box beside "Other"
            or len(column.values) > max(30, len(column) // 2)
            or self.is_prose(header)
        )

    def is_prose(self, header: str) -> bool:
        column = self.table.columns[header]
        filled = int(column.where(bool).sum())
        is_unique = len(column.filled) >= 0.9 * filled and filled > 12
        return is_unique and not all(map(is_number, column.filled))

    def is_yes_no(self, header: str) -> bool:
        column = self.table.columns[header]
        return any(column.values) and is_yes_no(column, self.options.missing)

    def notice(self, text: str) -> None:
        self.table.notices.append(text)

    def ask(self, doubt: str, choices: list[str], option: str = "label") -> InputError:
        return ChoiceError(f"{self.table.name} {doubt}.", field=option, choices=choices)

    def choose_layout(self, doubt: str, *choices: str, likely: str = "") -> str:
        """The user's choice, or else the one that the cells leave no doubt of. Or it asks."""
        if self.options.layout in choices:
            return self.options.layout
        if likely:
            return likely
        answers = " or ".join(f"--layout {choice}" for choice in choices)
        raise self.ask(
            f"{doubt}{': ' if choices[1:] else ', '}give {answers}", list(choices), "layout"
        )
