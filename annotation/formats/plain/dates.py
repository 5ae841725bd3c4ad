"""Publication dates, however they were typed."""

import datetime
import re
import warnings

from dateutil import parser

from annotation.errors import ChoiceError, InputError
from annotation.formats.layouts.cells import NOT_AVAILABLE
from annotation.formats.plain.rows import Rows

_DAY_AND_MONTH = re.compile(r"(\d\d?)([/.-]) ?(\d\d?)\2 ?(?:\d\d){1,2}(?!\d)")
_EXCEL_DAY_ZERO = datetime.date(1899, 12, 30)


def read_dates(rows: Rows, order: str = "") -> list[datetime.date | None]:
    """The date for each of `rows.date.values`. A year or month alone is read as its first day."""
    if rows.date is None:
        return []
    day_first = _is_day_first(rows, rows.date.values, order.lower())
    dates = []
    for cell in rows.date.values:
        try:
            dates.append(_parse(cell, day_first))
        except (ValueError, OverflowError) as error:
            problem = (
                f'"{cell[:40]}" is not a date like 2024-01-31; --metadata keeps a column as it is.'
            )
            raise rows.error(rows.date.first_row(cell), problem) from error
    return dates


def _is_day_first(rows: Rows, cells: list[str], order: str) -> bool:
    if order not in ("", "dmy", "mdy"):
        raise InputError("--date-order must be dmy or mdy.", field="date_order")
    found = list(filter(None, map(_DAY_AND_MONTH.match, cells)))
    day_first = any(int(match[1]) > 12 for match in found)
    month_first = any(int(match[3]) > 12 for match in found)
    unclear = [match[0] for match in found if int(match[1]) != int(match[3])]
    if day_first and month_first:
        raise InputError(f"{rows.name} has dates with the day first and with the month first.")
    if day_first or month_first or not unclear:
        return day_first
    if order or all(match[2] == "." for match in found):
        return order != "mdy"
    raise ChoiceError(
        f'{rows.name} has dates such as "{unclear[0]}", which can be read two ways: '
        "give --date-order dmy or mdy.",
        field="date_order",
        choices=["dmy", "mdy"],
    )


def _parse(cell: str, day_first: bool) -> datetime.date | None:
    if not cell or cell.casefold() in NOT_AVAILABLE:
        return None
    if re.match(r"\d{4}-\d\d-\d\d", cell):
        return datetime.date.fromisoformat(cell[:10])
    if re.fullmatch(r"[2-6]\d{4}(\.\d+)?", cell):
        return _EXCEL_DAY_ZERO + datetime.timedelta(days=int(cell[:5]))
    if re.fullmatch(r"1\d{9}(\d{3})?", cell):
        return datetime.datetime.fromtimestamp(int(cell[:10]), datetime.UTC).date()
    with warnings.catch_warnings(action="ignore"):
        date = parser.parse(
            cell[:100],
            dayfirst=day_first and bool(_DAY_AND_MONTH.match(cell)),
            default=datetime.datetime(4, 1, 1),
            ignoretz=True,
        ).date()
    if date.year == 4:
        raise ValueError("no year")
    return date
