"""A file's cells under their headers, before anything is known about what they mean."""

import itertools
import re
from collections.abc import Callable, Iterable, Iterator, Sequence
from dataclasses import dataclass, field, replace

import numpy as np

from annotation.codebook import Question
from annotation.errors import InputError
from annotation.formats import headers, limits
from annotation.formats.files.column import Column, Ints, Mask, numbering
from annotation.formats.files.formulas import unescape
from annotation.formats.files.header_rows import HEADER_WITHIN, find_header
from annotation.formats.passages.lists import holds_answers, is_list_cell

# Small enough to stay in the processor's cache and in the garbage collector's first generation.
_CHUNK = 256
_SUMMARY = re.compile(
    r"(grand )?totals?|sum|count|mean|median|average|[κα]|(\S+ )?(kappa|alpha)"
    r"|((percent\w*|inter\S*(rat|cod|annotat)[eo]r|%|raw|observed|simple|overall|total) )?"
    r"agreements?( \(?%\)?)?",
    re.IGNORECASE,
)
# These may as well be an item's id or someone's initials.
_UNSURE_SUMMARY = re.compile(r"[mn]|sd|(std?\.?|standard) ?dev\S*", re.IGNORECASE)

# Some rows, by column.
Block = Iterable[Sequence[str]]


@dataclass(eq=False)
class Table:
    name: str
    columns: dict[str, Column]
    lines: Ints
    notices: list[str] = field(default_factory=list)
    # For another tool's export: its name, and the columns that it marks as answers.
    tool: str = ""
    questions: list[str] = field(default_factory=list)
    # Whether a column `variable` is known to name each row's variable.
    has_variables: bool = False
    # From SPSS or Stata: for a header, the name of each code.
    value_labels: dict[str, dict[str, str]] = field(default_factory=dict)
    # Whether `name` is that of a sheet among several.
    is_sheet: bool = False
    # The question of a codebook that the whole table answers, where its name says so.
    question: str = ""
    # Each row's file or sheet, in a table that was joined from one for each annotator.
    files: Column | None = None

    def __len__(self) -> int:
        return len(self.lines)

    def take(self, rows: Ints | Mask) -> "Table":
        columns = {header: column.take(rows) for header, column in self.columns.items()}
        files = self.files and self.files.take(rows)
        return replace(self, columns=columns, lines=self.lines[rows], files=files)

    def preview(self, rows: int = 6, columns: int = 12) -> list[list[str]]:
        """The top left corner, header first."""
        shown = list(self.columns.items())[:columns]
        by_column = ([header, *column.cells(slice(rows))] for header, column in shown)
        return [[cell[:80] for cell in row] for row in zip(*by_column, strict=True)]

    def with_value_labels(self, chosen: list[str]) -> "Table":
        """With the names of their codes in these columns."""

        def named(header: str, column: Column) -> Column:
            return column.map(lambda code: self.value_labels[header].get(code) or code)

        columns = {h: named(h, c) if h in chosen else c for h, c in self.columns.items()}
        left = {h: labels for h, labels in self.value_labels.items() if h not in chosen}
        return replace(self, columns=columns, value_labels=left)

    def with_labels_of(self, question: Question | None) -> "Table":
        """With the value labels of SPSS and Stata where the question knows them, else the codes."""
        named = self.value_labels.items()
        known = [h for h, names in named if question and any(map(question.has, names.values()))]
        return self.with_value_labels(known) if known else self

    def find(self, wanted: str) -> str | None:
        return headers.find(wanted, self.columns)

    def header(self, wanted: str, option: str) -> str:
        """The header that a user means by a name in an option."""
        if (header := self.find(wanted)) is not None:
            return header
        raise InputError(
            f'{self.name} has no column "{wanted}"; it has {headers.listing(list(self.columns))}.',
            field=option,
        )


def from_grid(
    name: str,
    grid: Iterable[Sequence[str]],
    *,
    no_header: bool = False,
    is_escaped: bool = False,
    quick: Callable[[int, int], list[Column]] | None = None,
) -> Table:
    """Rows of cells, with the header somewhere near the top.

    `is_escaped` is for a file in which an apostrophe keeps a text from being a formula.
    `quick(rows to skip, width)` may give the same cells as `grid`, already by column.
    """
    rows = iter(grid)
    top = list(itertools.islice(rows, HEADER_WITHIN))
    if not any(cell.strip() for row in top for cell in row):
        raise InputError(f"{name} is empty.")
    names, taken = find_header(top)
    start, notices = taken.start, []
    if any(cell.strip() for row in top[:start] for cell in row):
        notices.append(f"{name} starts in row {start + 1}; what is above is skipped.")
    is_bare = no_header or _is_data(names, top[taken.stop :])
    if is_bare:
        names = [f"column {number + 1}" for number in range(len(names))]
        notices += [] if no_header else [f"{name} has no header, so its columns are numbered."]
    else:
        start = taken.stop
    below = itertools.chain(top[start:], rows)
    limits.check_shape(name, 0, width := len(names))
    columns = quick(start, width) if quick else _encode(name, below, width, start + 1)
    if is_escaped:
        names = list(map(unescape, names))
        columns = [one.map(_unescaped) if one.holds("'") else one for one in columns]
    columns = [column.tidied() for column in columns]
    while is_bare and len(columns) > 1 and not any(columns[-1].values):  # a separator too many
        del columns[-1], names[-1]
    table = Table(name, {}, np.arange(len(columns[0])) + start + 1, notices)
    for number, (header, column) in enumerate(zip(names, columns, strict=True), start=1):
        if header in table.columns and headers.is_known(header):
            raise InputError(f'{name} has two columns named "{header}": rename one.')
        if header or any(column.values):
            is_free = header and header not in table.columns
            table.columns[header if is_free else f"{header} column {number}".strip()] = column
    return _without_totals(tidy(table))


def _unescaped(cell: str) -> str:
    bare = cell.lstrip()
    return cell if (plain := unescape(bare)) == bare else cell[: len(cell) - len(bare)] + plain


def _is_data(first: list[str], below: list[Sequence[str]]) -> bool:
    """Whether the first row is no header, since it holds nothing that the others do not."""
    cells = {cell.strip() for row in below for cell in row}
    # Annotators 1, 2, 3 or A, B may well use the codes 1, 2, 3 or A, B.
    counts_up = first == sorted(set(first)) and (len(first) > 2 or not first[0].isdigit())
    if first[0] and first[0] not in cells and not any(map(headers.is_known, first)):
        # An id or a text, and then codes that their columns have again and again.
        codes = first[1:]
        again = (sum(row[n : n + 1] == [c] for row in below) for n, c in enumerate(codes, start=1))
        are_names = len(codes) > 1 and codes == sorted(set(codes))
        return any(codes) and not are_names and min(again) > 2
    return (
        not counts_up
        and not any(map(headers.is_known, first))
        and cells.issuperset(filter(None, first))
        and len(first) > 1
    )


def _without_totals(table: Table) -> Table:
    """Drop the sums and coefficients under a sheet, which its first column names."""
    end, columns = len(table), list(table.columns.values())
    while end > 1 and len(columns) > 1 and _is_summary(columns, end - 1):
        table.notices.append(f"{table.name}, row {table.lines[end - 1]} holds totals: skipped.")
        end -= 1
    return table if end == len(table) else table.take(np.arange(end))


def _is_summary(columns: list[Column], row: int) -> bool:
    def is_new(column: Column) -> bool:
        return column.codes[row] not in column.codes[:row]

    first, *others = columns
    name, filled = first[row].rstrip(":"), [column for column in others if column[row]]
    if any(map(str.isalpha, "".join(column[row] for column in filled))):
        return False
    if not name:
        return len(filled) > 1 and is_new(first) and all(_is_sum(one, row) for one in filled)
    if _UNSURE_SUMMARY.fullmatch(name):
        return is_new(first) and len(filled) > 1 and all(map(is_new, filled))
    return bool(_SUMMARY.fullmatch(name)) and is_new(first)


def _is_sum(column: Column, row: int) -> bool:
    values = [int(cell) if cell.isdecimal() and len(cell) < 10 else 0 for cell in column.values]
    numbers = np.array(values)[column.codes[: row + 1]]
    return bool(numbers[row] == numbers[:row].sum() > numbers[:row].max())


def tidy(table: Table) -> Table:
    """Check the cells' length, and drop blank rows and repeats of the header."""
    blank = np.ones(len(table), dtype=bool)
    repeated = np.full(len(table), len(table.columns) > 1)
    for header, column in table.columns.items():
        longest = max(column.values, key=len, default="")
        if len(longest) > limits.MAX_CELL:
            where = f"{table.name}, row {table.lines[column.first_row(longest)]}: a cell"
            limits.check_limit(
                where, len(longest), _cell_limit(table, header, longest), "characters"
            )
        for mask, value in ((blank, ""), (repeated, header)):
            if mask.any():
                mask &= column.codes == (
                    column.values.index(value) if value in column.values else -1
                )
    unwanted = blank | repeated
    return table.take(~unwanted) if unwanted.any() else table


def _cell_limit(table: Table, header: str, cell: str) -> int:
    """Passages, and the texts that they lie in, may be longer than other cells."""
    if is_list_cell(cell):
        return limits.MAX_LIST_CELL
    has_passages = {"start", "end"} <= table.columns.keys() or any(
        holds_answers(column.filled) for column in table.columns.values()
    )
    is_marked = has_passages and header in ("text", "quote")
    return limits.MAX_MARKED_TEXT if is_marked else limits.MAX_CELL


def _blocks(name: str, rows: Iterator[Sequence[str]], width: int, line: int) -> Iterator[Block]:
    first, held = line, 0
    while chunk := list(itertools.islice(rows, _CHUNK)):
        lengths = list(map(len, chunk))
        held += sum(lengths)
        if set(lengths) != {width}:
            limits.check_padding(name, (line - first + len(chunk)) * width, held)
            chunk = [_fit(name, row, width, line + n) for n, row in enumerate(chunk)]
        yield zip(*chunk, strict=True)
        line += len(chunk)


def _encode(name: str, rows: Iterator[Sequence[str]], width: int, line: int) -> list[Column]:
    numbers = [numbering() for _ in range(width)]
    codes: list[list[int]] = [[] for _ in range(width)]
    for block in _blocks(name, rows, width, line):
        for number, coded, cells in zip(numbers, codes, block, strict=True):
            coded.extend(map(number.__getitem__, cells))
        limits.check_shape(name, len(codes[0]), width)
    return [
        Column(list(number), np.array(coded, dtype=np.int32))
        for number, coded in zip(numbers, codes, strict=True)
    ]


def _fit(name: str, row: Sequence[str], width: int, line: int) -> Sequence[str]:
    if any(cell.strip() for cell in row[width:]):
        raise InputError(
            f"{name}, row {line} has {len(row)} cells but the header has {width}: "
            "put quotes around text that holds the separator."
        )
    return [*row[:width], *[""] * (width - len(row))]
