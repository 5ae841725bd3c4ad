"""A table as the bytes of a file, a piece at a time."""

import json
import tempfile
from collections.abc import Iterator
from contextlib import ExitStack
from datetime import datetime
from itertools import chain, islice
from typing import IO, Any

from annotation.errors import InputError
from annotation.formats.files.formulas import BYTE_ORDER_MARK, csv_text
from transfer.exporting.sheets import Row, Sheet

_ROWS_PER_PIECE = 500
# Some programs end a line at these, though JSON lets them stand.
_LINE_BREAKS = ("\x85", "\u2028", "\u2029")
EXCEL_ROWS, EXCEL_COLUMNS, EXCEL_CHARACTERS = 1_048_576, 16_384, 32_767


def csv_pieces(sheet: Sheet, *, bom: bool) -> Iterator[bytes]:
    if bom:
        yield BYTE_ORDER_MARK.encode()
    for rows in _in_pieces(chain([sheet.columns], sheet.rows)):
        yield csv_text(rows).encode()


def jsonl_pieces(sheet: Sheet) -> Iterator[bytes]:
    encode = json.JSONEncoder(ensure_ascii=False).encode
    for rows in _in_pieces(iter(sheet.rows)):
        records = (
            {name: None if c == "" else c for name, c in zip(sheet.columns, row, strict=True)}
            for row in rows
        )
        text = "\n".join(map(encode, records)) + "\n"
        for character in _LINE_BREAKS:
            text = text.replace(character, f"\\u{ord(character):04x}")
        yield text.encode()


def workbook(sheet: Sheet, *, title: str) -> IO[bytes]:
    """A temporary file: a workbook is a zip, which is put together on disk."""
    from xlsxwriter import Workbook

    with tempfile.TemporaryDirectory() as scratch, ExitStack() as on_failure:
        file = on_failure.enter_context(tempfile.TemporaryFile())
        options = {"constant_memory": True, "tmpdir": scratch, "use_zip64": True}
        with Workbook(file, options) as book:
            # The same rows give the same bytes.
            book.set_properties({"created": datetime(2000, 1, 1)})
            _fill(book.add_worksheet(title), sheet, book.add_format({"bold": True}))
        on_failure.pop_all()
    file.seek(0)
    return file


def file_pieces(file: IO[bytes]) -> Iterator[bytes]:
    with file:
        yield from iter(lambda: file.read(1 << 16), b"")


def _fill(page: Any, sheet: Sheet, bold: Any) -> None:
    _check_fits(len(sheet.columns), EXCEL_COLUMNS, "columns")
    page.freeze_panes(1, 0)
    page.set_row(0, None, bold)
    for number, name in enumerate(sheet.columns):
        page.set_column(number, number, 70 if name == "text" else 26 if "label" in name else 13)
    for line, row in enumerate(chain([sheet.columns], sheet.rows)):
        _check_fits(line + 1, EXCEL_ROWS, "rows")
        for number, value in enumerate(row):
            if not isinstance(value, str):
                if value is not None:
                    page.write_number(line, number, value)
            elif value:
                _check_fits(len(value), EXCEL_CHARACTERS, "characters in a cell")
                if value.startswith("<r>") and value.endswith("</r>"):
                    # XlsxWriter would take this for markup of its own.
                    page.write_rich_string(line, number, value[0], value[1], value[2:])
                else:
                    page.write_string(line, number, value)


def _check_fits(amount: int, limit: int, unit: str) -> None:
    if amount > limit:
        raise InputError(
            f"This export is over Excel's limit of {limit:,} {unit}: choose CSV or JSON Lines.",
            field="format",
        )


def _in_pieces(rows: Iterator[Row]) -> Iterator[list[Row]]:
    return iter(lambda: list(islice(rows, _ROWS_PER_PIECE)), [])
