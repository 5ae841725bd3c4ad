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
MAX_CELL = 100_000
MAX_ANNOTATORS = 10_000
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
