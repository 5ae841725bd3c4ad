"""The analysis file as SPSS and Stata keep it: numeric codes, with variable and value labels."""

import datetime
import re
import tempfile
import unicodedata
from collections.abc import Iterator, Sequence
from dataclasses import dataclass, field
from itertools import count
from pathlib import Path
from typing import Any

from annotation.codebook import CANNOT_TELL
from annotation.codebook.codes import CANNOT_TELL_CODE
from annotation.codebook.question import CANNOT_TELL_NAME, NONE_APPLIES, UNKNOWN
from annotation.errors import InputError
from transfer.exporting.analysis import Analysis
from transfer.exporting.variables import Variable

SPSS_TEXT_BYTES = 32_767
STATA_VARIABLES = 32_767
# Stata allows 32, and pyreadstat names a variable's value labels after it, with a number added.
_STATA_NAME = 28
_SPSS_NAME_BYTES, _SPSS_TITLE_BYTES, _SPSS_VALUE_LABEL_BYTES = 64, 255, 120
_STATA_TITLE, _STATA_LARGEST_CODE = 80, 2_147_483_620
# Stata shows it as `.a`.
_STATA_CANNOT_TELL = "a"
_RESERVED = re.compile(
    "(?i:all|and|by|eq|ge|gt|le|lt|ne|not|or|to|with)"
    r"|byte|double|float|if|in|int|long|using|strL|str\d*"
)
# Such a cell loses nothing as a number, unlike 007 or 1.50.
_NUMBER = re.compile(r"0|-?[1-9][0-9]{0,14}|(?=.{3,16}$)-?(?:0|[1-9][0-9]*)\.[0-9]*[1-9]")


@dataclass
class _Column:
    """A variable with its cells, as it is written."""

    name: str
    title: str
    cells: list[Any]
    is_number: bool = False
    measure: str = "nominal"
    value_labels: dict[Any, str] = field(default_factory=dict)
    # What stands for "cannot tell".
    missing: Any = None


def labelled_file(analysis: Analysis, *, format: str, title: str) -> bytes:
    """Return the file in the format "sav" or "dta"."""
    is_spss = format == "sav"
    by_variable = list(zip(*analysis.rows, strict=True)) or [()] * len(analysis.variables)
    columns = [
        column
        for variable, cells in zip(analysis.variables, by_variable, strict=True)
        for column in _columns(variable, cells, is_spss=is_spss)
    ]
    _give_legal_names(columns, is_spss=is_spss)
    if not is_spss:
        _part_value_labels(columns)
    with tempfile.TemporaryDirectory() as scratch:
        # pyreadstat writes only to a path.
        path = Path(scratch) / f"analysis.{format}"
        (_write_spss if is_spss else _write_stata)(columns, path, title)
        return path.read_bytes()


def _columns(variable: Variable, cells: Sequence[Any], *, is_spss: bool) -> Iterator[_Column]:
    name, title, kind = variable.name, variable.title, variable.kind
    if kind in ("labels", "number"):
        yield _coded(variable, cells, is_spss=is_spss)
    elif kind == "date":
        yield _Column(name, title, [c and datetime.date.fromisoformat(c) for c in cells])
    elif kind == "metadata" and any(cells) and all(_NUMBER.fullmatch(c) for c in {*cells} - {""}):
        yield _Column(name, title, [float(c) if c else None for c in cells], True, "scale")
    elif not is_spss:
        yield _Column(name, title, [c or "" for c in cells])
    else:
        pieces = [_pieces(c or "") for c in cells]
        for number in range(max(map(len, pieces), default=1)):
            part = [own[number] if number < len(own) else "" for own in pieces]
            yield _Column(name, title + ", continued" * (number > 0), part)


def _coded(variable: Variable, cells: Sequence[Any], *, is_spss: bool) -> _Column:
    used = set(cells)
    labels: dict[Any, str] = {
        code: name
        for name, code in variable.codes.items()
        if name in used or not (name == NONE_APPLIES or name.endswith(f" - {UNKNOWN}"))
        if is_spss or _are_whole([code])
    }
    codes: dict[Any, Any] = dict(variable.codes) if variable.kind == "labels" else {}
    missing = None
    if variable.cannot_tell or CANNOT_TELL in used:
        offers = count(CANNOT_TELL_CODE, -1)
        free = next(code for code in offers if code not in labels and code not in used)
        missing = codes[CANNOT_TELL] = free if is_spss else _STATA_CANNOT_TELL
        labels[missing] = CANNOT_TELL_NAME
    numbers = [codes.get(cell, cell) for cell in cells]
    return _Column(variable.name, variable.title, numbers, True, variable.measure, labels, missing)


def _pieces(text: str) -> list[str]:
    """Return a text in parts that SPSS can hold. It would drop spaces at the end of one."""
    pieces = []
    while len(text) * 4 > SPSS_TEXT_BYTES and (start := _cut(text, SPSS_TEXT_BYTES)) != text:
        pieces.append(start.rstrip(" ") or start)
        text = text[len(pieces[-1]) :]
    return [*pieces, text]


def _cut(text: str, size: int) -> str:
    """Return as many whole characters as fit in so many bytes."""
    return text[:size].encode()[:size].decode(errors="ignore")


def _give_legal_names(columns: list[_Column], *, is_spss: bool) -> None:
    """Leave each name only letters, digits and underscores, and make it short enough and unique."""

    def shortened(stem: str, ending: str) -> str:
        room = (_SPSS_NAME_BYTES if is_spss else _STATA_NAME) - len(ending)
        return (_cut(stem, room) if is_spss else stem[:room]).rstrip("_") + ending

    taken: set[str] = set()
    # A name that is legal as it stands is not given to another variable.
    stems = [_legal_stem(column.name) for column in columns]
    order = sorted(zip(columns, stems, strict=True), key=lambda pair: pair[0].name != pair[1])
    for column, stem in order:
        kept = "_source" if stem.endswith("_source") else ""
        endings = (f"_{number}{kept}" if number > 1 else kept for number in count(1))
        names = (shortened(stem.removesuffix(kept), ending) for ending in endings)
        column.name = next(name for name in names if name.casefold() not in taken)
        taken.add(column.name.casefold())


def _part_value_labels(columns: list[_Column]) -> None:
    """Keep two variables from sharing their value labels in Stata.

    pyreadstat names those after the variable and its place, so "q11" at 0 would meet "q1" at 10.
    """
    label_names = set()
    for place, column in enumerate(column for column in columns if column.value_labels):
        if f"{column.name}{place}" in label_names:
            # No other name ends like this.
            column.name += "_"
        label_names.add(f"{column.name}{place}")


def _legal_stem(name: str) -> str:
    composed = unicodedata.normalize("NFKC", name)
    letters = "".join(c if c.isalpha() or c in "0123456789_" else " " for c in composed)
    stem = "_".join(letters.split()).strip("_")
    return stem if stem[:1].isalpha() and not _RESERVED.fullmatch(stem) else f"v_{stem}".strip("_")


def _write_spss(columns: list[_Column], path: Path, title: str) -> None:
    import pyreadstat

    pyreadstat.write_sav(
        _frame(columns),
        path,
        file_label=_cut(title, 64),
        row_compress=True,
        column_labels=[_cut(column.title, _SPSS_TITLE_BYTES) for column in columns],
        variable_value_labels={
            c.name: {
                code: _cut(name, _SPSS_VALUE_LABEL_BYTES) for code, name in c.value_labels.items()
            }
            for c in columns
        },
        missing_ranges={c.name: [c.missing] for c in columns if c.missing is not None},
        variable_measure={column.name: column.measure for column in columns},
        variable_format={c.name: "F8.0" for c in columns if c.is_number and _are_whole(c.cells)},
    )


def _write_stata(columns: list[_Column], path: Path, title: str) -> None:
    import pyreadstat

    if len(columns) > STATA_VARIABLES:
        raise InputError(
            f"This export is over Stata's limit of {STATA_VARIABLES:,} variables: choose CSV.",
            field="format",
        )
    pyreadstat.write_dta(
        _frame(columns),
        path,
        file_label=title[:_STATA_TITLE],
        # The first that stores Unicode.
        version=14,
        column_labels=[column.title[:_STATA_TITLE] for column in columns],
        variable_value_labels={column.name: column.value_labels for column in columns},
        missing_user_values={c.name: [c.missing] for c in columns if c.missing is not None},
    )


def _are_whole(cells: Sequence[Any]) -> bool:
    """Whether the numbers among these are such as Stata can label."""
    numbers = (cell for cell in set(cells) if isinstance(cell, int | float))
    return all(number % 1 == 0 and abs(number) <= _STATA_LARGEST_CODE for number in numbers)


def _frame(columns: list[_Column]) -> Any:
    import pandas

    def series(column: _Column) -> Any:
        if column.missing == _STATA_CANNOT_TELL:
            # pyreadstat takes such a column for numbers only if they are all of one type.
            mixed = [float(c) if isinstance(c, int) else c for c in column.cells]
            return pandas.Series(mixed, dtype=object)
        return pandas.Series(column.cells, dtype=float if column.is_number else object)

    return pandas.DataFrame({column.name: series(column) for column in columns})
