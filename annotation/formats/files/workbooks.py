"""Excel and OpenDocument workbooks."""

import datetime
import io
import re
import sys
import zipfile
import zlib
from typing import Any

from annotation.errors import InputError
from annotation.formats import headers, limits
from annotation.formats.files.isolation import isolated
from annotation.formats.files.records import cell
from annotation.formats.files.source import Source

SUFFIXES = (".xlsx", ".xlsm", ".xlsb", ".xls", ".ods")
SIGNATURES = (b"PK\3\4", b"\xd0\xcf\x11\xe0")


def sheets_of_tables(source: Source, only: str, notices: list[str]) -> dict[str, list[list[str]]]:
    """The named sheet, or all that hold a table."""
    sheets = read_sheets(source, only)
    if notes := sheets_of_notes(sheets):
        notices.append(f"Passed over as notes: {headers.listing(notes)}; --sheet reads one.")
    return {name: grid for name, grid in sheets.items() if name not in notes}


def sheets_of_notes(sheets: dict[str, list[list[str]]]) -> list[str]:
    notes = [name for name, grid in sheets.items() if _holds_notes(grid)]
    return notes if len(notes) < len(sheets) else []


def _holds_notes(grid: list[list[str]]) -> bool:
    """Whether it is a "Read me" sheet: a few lines of prose, under no column name."""
    lines = [cells for row in grid[:100] if (cells := list(filter(None, row)))]
    return len(grid) < 100 and all(len(c) == 1 and not headers.is_known(c[0]) for c in lines)


def read_sheets(source: Source, only: str = "") -> dict[str, list[list[str]]]:
    """The cells of each visible sheet that is not empty, as text."""
    return isolated(source.name, source.size, _read_sheets, source, only)


def _read_sheets(source: Source, only: str) -> dict[str, list[list[str]]]:
    from python_calamine import CalamineError, CalamineWorkbook, SheetVisibleEnum

    has_merges = b"opendocument" not in source.head and source.suffix != ".ods"
    try:
        if source.head.startswith(b"PK"):
            _check_extent(source)
        book = CalamineWorkbook.from_filelike(io.BytesIO(source.data))
        names = [s.name for s in book.sheets_metadata if s.visible == SheetVisibleEnum.Visible]
        if only:
            names = [n for n in book.sheet_names if n.strip().casefold() == only.strip().casefold()]
            if not names:
                raise InputError(
                    f'{source.name} has no sheet "{only}"; '
                    f"it has {headers.listing(book.sheet_names)}.",
                    field="sheet",
                )
        grids = {}
        for name in names:
            sheet = book.get_sheet_by_name(name, load_merged_cells=has_merges)
            if sheet.end is not None:
                limits.check_shape(source.name, sheet.end[0] + 1, sheet.end[1] + 1)
                if (area := (sheet.end[0] + 1) * (sheet.end[1] + 1)) > limits.MAX_PADDING:
                    held = sum(len(row) - row.count("") for row in sheet.iter_rows())
                    limits.check_padding(f'{source.name}, sheet "{name}",', area, held)
                rows = sheet.to_python(skip_empty_area=False)
                _fill_merged(source, rows, sheet.merged_cell_ranges if has_merges else [])
                grids[name] = [[cell_text(source.name, value) for value in row] for row in rows]
    except (CalamineError, zipfile.BadZipFile, zlib.error, RuntimeError) as error:
        raise InputError(
            f"{source.name} is damaged, has a password, or is no {source.suffix} workbook."
        ) from error
    return {name: grid for name, grid in grids.items() if any(map(any, grid))}


def _fill_merged(source: Source, rows: list[list[Any]], merges: Any) -> None:
    """Let a cell that is merged downwards, such as an item's id, stand for each of its rows."""
    unfilled = len(rows) * len(rows[0])
    for (top, left), (bottom, _) in merges:
        below = rows[top + 1 : bottom + 1] if left < len(rows[0]) else []
        if (unfilled := unfilled - len(below)) < 0:
            raise InputError(f"{source.name} is damaged: its merged cells overlap.")
        for row in below:
            row[left] = rows[top][left]


def _check_extent(source: Source) -> None:
    """Refuse a sheet with a stray cell far away, before the library allocates all up to it."""
    archive = source.unzip()
    for name in archive.namelist():
        if name.startswith("xl/worksheets/") and name.endswith(".xml"):
            with archive.open(name) as sheet:
                extent = re.search(rb'dimension ref="\w+:([A-Z]{1,3})(\d{1,9})"', sheet.read(4000))
            if extent:
                width = sum((letter - 64) * 26**n for n, letter in enumerate(extent[1][::-1]))
                limits.check_shape(source.name, int(extent[2]), width)


def cell_text(name: str, value: Any) -> str:
    if isinstance(value, str):
        if "\0" in value:
            raise InputError(f"{name} holds a NUL character in a cell: remove it.")
        # A workbook holds a repeated text once, and so should the process that asked for it.
        return sys.intern(value)
    if isinstance(value, datetime.date | datetime.time | datetime.timedelta):
        return str(value).removesuffix(" 00:00:00")
    return cell(value)
