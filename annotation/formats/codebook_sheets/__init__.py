"""A codebook as a spreadsheet: as researchers write one, and as Intercoder saves it."""

from annotation.formats.codebook_sheets.reader import SUFFIXES, read_sheet
from annotation.formats.codebook_sheets.workbook import as_workbook

__all__ = ["SUFFIXES", "as_workbook", "read_sheet"]
