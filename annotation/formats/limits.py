"""How much one file may hold. Each limit is far above real use, and is stated in the docs."""

from annotation.errors import InputError

MEGABYTE = 1_000_000
MAX_FILE_BYTES = 500 * MEGABYTE
MAX_UNPACKED_BYTES = 1_000 * MEGABYTE
MAX_WORD_BYTES = 200 * MEGABYTE
MAX_PAGES = 5_000
MAX_FILES = 20_000
MAX_ROWS = 5_000_000
MAX_COLUMNS = 20_000
MAX_CELLS = 100_000_000
# Cells that a file does not hold, but that its shape implies.
MAX_PADDING = 5_000_000
MAX_CELL = 100_000
# A text in which passages are marked, and a cell that lists an answer's passages with their notes.
MAX_MARKED_TEXT = 5_000_000
MAX_LIST_CELL = 25_000_000
MAX_ANNOTATORS = 10_000
# The report counts each annotator's use of each label.
MAX_ANNOTATORS_BY_LABELS = 10_000_000
MAX_VARIABLES = 500
MAX_NAME = 150
MAX_ID = 255


def check_limit(what: str, amount: int, limit: int, unit: str) -> None:
    if amount > limit:
        raise InputError(f"{what} is over the limit of {limit:,} {unit}.")


def check_size(what: str, size: int, limit: int = MAX_FILE_BYTES) -> None:
    check_limit(what, -(-size // MEGABYTE), limit // MEGABYTE, "MB")


def check_shape(name: str, rows: int, columns: int) -> None:
    check_limit(name, rows, MAX_ROWS, "rows")
    check_limit(name, columns, MAX_COLUMNS, "columns")
    check_limit(name, rows * columns, MAX_CELLS, "cells")


def check_padding(name: str, cells: int, held: int) -> None:
    """Refuse a huge, nearly empty table, which a tiny file can describe."""
    if _is_mostly_implied(cells, held):
        raise InputError(
            f"{name} is over the limit of {MAX_PADDING:,} empty cells in a nearly empty table: "
            "delete any stray cell far from the rest."
        )


def check_repeats(name: str, cells: int, held: int) -> None:
    """Refuse an export whose items' fields, repeated for each answer, make a huge table."""
    if _is_mostly_implied(cells, held):
        raise InputError(
            f"{name} is over the limit of {MAX_PADDING:,} cells that only repeat an item's fields: "
            "export fewer fields."
        )


def _is_mostly_implied(cells: int, held: int) -> bool:
    return cells - held > max(MAX_PADDING, 50 * held)


def reading_memory(size: int) -> int:
    return 1_000 * MEGABYTE + 60 * size


def reading_seconds(size: int) -> int:
    return 120 + 20 * size // MEGABYTE
