"""Sections about a question that takes a number, in place of those about labels."""

from collections.abc import Iterator

from reliability.report import Json
from reliability.report.charts import Bar, Bars
from reliability.report.tables import PAIRED, Column, Row, Section
from reliability.report.words import amount


def differences(report: Json) -> Iterator[Section]:
    if not (found := report.get("numbers")) or not found["differences"]:
        return
    rows = [
        Row(
            [
                f"More than {_exact(limit)}" if limit else "Any difference",
                count,
                count / found["pairs"],
            ],
            {"apart": limit},
        )
        for limit, count in ((one["apart"], one["count"]) for one in found["differences"])
    ]
    yield Section(
        "differences",
        "How far answers differ",
        f"Of {found['pairs']:,} pairs of answers to one item, those that differ by so much. The "
        f"mean difference is {amount(found['mean_difference'])}.",
        [Column("Difference"), Column("Pairs", "count"), Column("Share", "share")],
        rows,
        Bars([Bar(row.cells[0], row.cells[1], row.items) for row in rows]),
    )


def ranges(report: Json) -> Iterator[Section]:
    if not (found := report.get("numbers")):
        return
    rows = [
        Row(
            [_range_title(one, found), one["count"], one["count"] / report["answers"]],
            {"number_from": one["from"], "number_below": one["below"]},
        )
        for one in found["ranges"]
    ]
    low, median, high, mean = (amount(found[key]) for key in ("min", "median", "max", "mean"))
    spread = "" if found["sd"] is None else f" (standard deviation {amount(found['sd'])})"
    yield Section(
        "ranges",
        "The numbers given",
        f"They run from {low} to {high}, with a median of {median} and a mean of {mean}{spread}.",
        [Column("Range"), Column("Answers", "count"), Column("Share", "share")],
        rows,
        Bars([Bar(row.cells[0], row.cells[1], row.items) for row in rows]),
    )


def offsets(report: Json) -> Iterator[Section]:
    people = [person for person in report["by_annotator"] if person.get("mean") is not None]
    people.sort(key=lambda person: -abs(person["offset"] or 0))
    columns = [Column("Annotator"), Column("Answers", "count"), Column("Mean", "amount")]
    yield Section(
        "offsets",
        "Who answers higher or lower",
        "Each person's mean, and how far they are above the others on the items that they share.",
        [*columns, Column("Above the others", "amount", PAIRED)],
        [
            Row(
                [person[key] for key in ("name", "answers", "mean", "offset")],
                {"annotator": person.get("id")},
            )
            for person in people
        ],
    )


def describe_differences(report: Json) -> str:
    if (mean := report["numbers"]["mean_difference"]) is None:
        return "No item has two answers yet."
    return f"Two answers to one item differ by {amount(mean)} on average."


def _range_title(counted: Json, numbers: Json) -> str:
    start, end = counted["from"], counted["below"]
    if end is None:
        return _exact(start) + " or more" * (start < numbers["max"])
    if not numbers.get("is_whole"):
        return f"{_exact(start)} to below {_exact(end)}"
    return _exact(start) + f" to {_exact(end - 1)}" * (start < end - 1)


def _exact(number: float) -> str:
    return f"{number:,.12g}"
