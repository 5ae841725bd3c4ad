"""CSV and TSV, with whichever separator the spreadsheet program chose."""

import csv
import io
import itertools
import re
from collections.abc import Callable, Iterator
from contextlib import suppress
from functools import partial

from annotation.errors import InputError
from annotation.formats import headers, limits
from annotation.formats.files.cell_bytes import IrregularError, split_columns
from annotation.formats.files.header_rows import HEADER_WITHIN, header_row
from annotation.formats.files.source import Source
from annotation.formats.files.table import Table, from_grid

_SEPARATORS = ",\t;|"
_ONE_COLUMN = "\x1f"
_SAMPLE = 100_000
# With more columns, a piece has too few rows for NumPy to be of use.
_WIDEST_SPLIT = 300
# Most cells have a lower limit, which `table.tidy` checks.
csv.field_size_limit(limits.MAX_LIST_CELL)

# Gives the text from its start, in pieces that end with a line.
Pieces = Callable[[], Iterator[str]]


def read_delimited(source: Source, encoding: str = "", *, no_header: bool = False) -> Table:
    sample = next(source.pieces(encoding))[:_SAMPLE]
    # Excel's own hint. Its line stays, empty, so that rows keep their numbers.
    hint = re.match(r'"?sep=([,;|\t])"?(?=[\r\n])', sample)
    separator = hint[1] if hint else _separator(sample)

    def pieces() -> Iterator[str]:
        text = source.pieces(encoding, whole_lines=True)
        yield next(text)[hint.end() if hint else 0 :]
        yield from text

    is_narrow = sample.count(separator) < sample.count("\n") * _WIDEST_SPLIT
    is_large = len(sample) == _SAMPLE
    table = _split(source.name, pieces, separator, no_header) if is_large and is_narrow else None
    return table or _parse(source.name, pieces, separator, no_header)


def _lines(pieces: Pieces) -> Iterator[str]:
    return itertools.chain.from_iterable(io.StringIO(piece, newline="") for piece in pieces())


def _split(name: str, pieces: Pieces, separator: str, no_header: bool) -> Table | None:
    """Read a file without stray quotes or ragged rows, several times as fast as `csv` does."""
    top = csv.reader(_lines(pieces), delimiter=separator, strict=True)
    with suppress(IrregularError, csv.Error):
        quick = partial(split_columns, name, pieces(), separator)
        return from_grid(name, top, no_header=no_header, is_escaped=True, quick=quick)
    return None


def _parse(
    name: str, pieces: Pieces, separator: str, no_header: bool, *, quoted: bool = True
) -> Table:
    reader = csv.reader(
        _lines(pieces),
        delimiter=separator,
        quoting=csv.QUOTE_MINIMAL if quoted else csv.QUOTE_NONE,
        skipinitialspace=_has_padded_quotes(pieces, separator),
        strict=True,
    )
    try:
        return from_grid(name, reader, no_header=no_header, is_escaped=True)
    except csv.Error as error:
        where = f"{name}, line {reader.line_num}"
        if "field limit" in str(error):
            raise InputError(
                f"{where}: a cell is over the limit of {limits.MAX_CELL:,} characters, "
                "or a quote above it is never closed."
            ) from error
        # Many programs write TSV with no quoting at all, so there a quote is part of the text.
        if not quoted or separator not in ("\t", _ONE_COLUMN):
            raise InputError(
                f"{where}: a quote here or above is not closed, or has text after it; "
                'write a quote inside quoted text as "".'
            ) from error
    return _parse(name, pieces, separator, no_header, quoted=False)


def _has_padded_quotes(pieces: Pieces, separator: str) -> bool:
    """Whether spaces stand before an opening quote. Otherwise they are a cell's own."""
    # A quoted cell is passed over whole, since it may end in a comma and a space.
    pattern = re.compile(f'(?:^|[{separator}\n])(?:( +")|"[^"]*+(?:""[^"]*+)*+(?:"|(\\Z)))')
    is_open = False
    for piece in pieces():
        if '"' in piece:
            for cell in pattern.finditer('"' * is_open + piece):
                if cell[1]:
                    return True
                is_open = cell[2] is not None
    return False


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
