"""CSV and TSV, with whichever separator the spreadsheet program chose."""

import csv
import io
import itertools
import re
from collections.abc import Iterator
from contextlib import suppress

from annotation.errors import InputError
from annotation.formats import headers, limits
from annotation.formats.files.column import Column
from annotation.formats.files.formulas import unescape
from annotation.formats.files.header_rows import HEADER_WITHIN, header_row
from annotation.formats.files.table import Block, Table, from_grid

_SEPARATORS = ",\t;|"
_ONE_COLUMN = "\x1f"
_SAMPLE = 100_000
_BLOCK = 30_000
# Most cells have a lower limit, which `table.tidy` checks.
csv.field_size_limit(limits.MAX_LIST_CELL)


def read_delimited(name: str, text: str, *, no_header: bool = False) -> Table:
    # Excel's own hint. Its line stays, empty, so that rows keep their numbers.
    hint = re.match(r'"?sep=([,;|\t])"?(?=[\r\n])', text)
    text = text[hint.end() :] if hint else text
    separator = hint[1] if hint else _separator(text[:_SAMPLE])
    table = _split(name, text, separator, no_header) or _parse(name, text, separator, no_header)
    if "'" in text:
        table.columns = {unescape(h): _unescaped(column) for h, column in table.columns.items()}
    return table


def _unescaped(column: Column) -> Column:
    if column.written is None:
        plain = column.map(unescape)
        return plain if plain is column else plain.tidied()
    return column.written.map(
        lambda cell: cell[: len(cell) - len(cell.lstrip())] + unescape(cell.lstrip())
    ).tidied()


class _RaggedError(Exception):
    pass


def _split(name: str, text: str, separator: str, no_header: bool) -> Table | None:
    """Read a file without quotes or ragged rows by `str.split`, twice as fast as `csv`."""
    if '"' in text or len(text) < _SAMPLE:
        return None
    text = text.replace("\r\n", "\n").replace("\r", "\n")
    if text.endswith("\n\n") or not text.endswith("\n"):
        text = text.rstrip("\n") + "\n"
    top = text[:_SAMPLE].split("\n")[:-1]

    def blocks(skipped: int, width: int) -> Iterator[Block]:
        start = sum(len(line) + 1 for line in top[:skipped])
        while start < len(text):
            end = text.find("\n", start + _BLOCK) + 1 or len(text)
            lines = text[start:end]
            cells = lines.replace("\n", f"{separator}\n{separator}").split(separator)[:-1]
            ends = cells[width :: width + 1]
            if not len(ends) == ends.count("\n") == lines.count("\n"):
                raise _RaggedError
            yield (cells[column :: width + 1] for column in range(width))
            start = end

    if len(top) >= HEADER_WITHIN:
        with suppress(_RaggedError):
            grid = (line.split(separator) for line in top)
            return from_grid(name, grid, no_header=no_header, quick=blocks)
    return None


def _parse(name: str, text: str, separator: str, no_header: bool, *, quoted: bool = True) -> Table:
    reader = csv.reader(
        io.StringIO(text, newline=""),
        delimiter=separator,
        quoting=csv.QUOTE_MINIMAL if quoted else csv.QUOTE_NONE,
        skipinitialspace=_has_padded_quotes(text, separator),
        strict=True,
    )
    try:
        return from_grid(name, reader, no_header=no_header)
    except csv.Error as error:
        where = f"{name}, line {reader.line_num}"
        if "field limit" in str(error):
            raise InputError(
                f"{where}: a cell is over the limit of {limits.MAX_CELL:,} characters, "
                "or a quote above it is never closed."
            ) from error
        # Many programs write TSV with no quoting at all, so there a quote is part of the text.
        if quoted and separator in ("\t", _ONE_COLUMN):
            return _parse(name, text, separator, no_header, quoted=False)
        raise InputError(
            f"{where}: a quote here or above is not closed, or has text after it; "
            'write a quote inside quoted text as "".'
        ) from error


def _has_padded_quotes(text: str, separator: str) -> bool:
    """Whether spaces stand before an opening quote. Otherwise they are a cell's own."""
    if f"{separator} " not in text and "\n " not in text:
        return False
    # A quoted cell is passed over whole, since it may end in a comma and a space.
    cells = re.finditer(f'(?:^|[{separator}\n])(?:( +")|"[^"]*(?:""[^"]*)*")', text)
    return any(cell[1] for cell in cells)


def _separator(sample: str) -> str:
    """The one that gives a header with known names, and rows as wide as that header."""

    def score(separator: str) -> tuple[int, float, int]:
        reader = csv.reader(io.StringIO(sample, newline=None), delimiter=separator)
        top = list(itertools.islice(reader, HEADER_WITHIN)) or [[]]
        header, *below = top[header_row(top) :]
        if len(header) < 2:
            return 0, 0, 0
        fitting = sum(len(row) == len(header) for row in below) / (sum(map(bool, below)) or 1)
        return sum(map(headers.is_known, header)), fitting, len(header)

    best = max(_SEPARATORS, key=score)
    first_line = sample.lstrip().partition("\n")[0].strip()
    is_lone_header = headers.is_known(first_line) and not set(first_line) & set(_SEPARATORS)
    return _ONE_COLUMN if is_lone_header and not score(best)[0] else best
