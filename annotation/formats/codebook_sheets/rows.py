"""A codebook sheet's rows, with each cell under the field that its header stands for."""

import re
from collections.abc import Iterable, Mapping
from dataclasses import dataclass

from annotation.errors import InputError
from annotation.formats.files.table import Table
from annotation.formats.layouts import cells


class Columns:
    """Hands out each of a table's columns once. Names are headers in lower case, unspaced."""

    def __init__(self, table: Table) -> None:
        self.table = table
        self.left = {re.sub(r"[\W_]", "", header.lower()): header for header in table.columns}

    def find(self, names: Iterable[str]) -> str | None:
        return next((self.left[name] for name in names if name in self.left), None)

    def claim(self, names: Iterable[str]) -> str | None:
        return next((self.left.pop(name) for name in names if name in self.left), None)

    def claim_all(self, names: Iterable[str]) -> list[str]:
        return [self.left.pop(name) for name in names if name in self.left]

    def claim_fields(self, fields: Mapping[str, Iterable[str]]) -> dict[str, str]:
        """Return the header of each of these fields that the table has."""
        return {field: header for field, names in fields.items() if (header := self.claim(names))}


@dataclass
class Row:
    # The file and the row's number, for errors.
    place: str
    # The cells that are not empty, by field.
    fields: dict[str, str]
    # A cell for each column of groups, outermost first.
    groups: list[str]

    def read_flag(self, field: str) -> bool:
        if (flag := cells.yes_or_no(self.fields[field])) is None:
            raise InputError(f'{self.place}: "{field.replace("_", " ")}" must be yes or no.')
        return flag


def read_rows(columns: Columns, fields: Mapping[str, str], groups: list[str]) -> list[Row]:
    """Return the table's rows. Columns that nobody claimed, such as notes, join the definition."""
    table, rows = columns.table, []
    by_header = {header: column.cells() for header, column in table.columns.items()}
    for number, line in enumerate(table.lines):
        cell = {header: column[number] for header, column in by_header.items()}
        found = {field: cell[header] for field, header in fields.items() if cell[header]}
        if notes := [f"{name}: {cell[name]}" for name in columns.left.values() if cell[name]]:
            found["definition"] = "\n".join([found.get("definition", ""), *notes]).strip()
        rows.append(Row(f"{table.name}, row {line}", found, [cell[header] for header in groups]))
    return rows
