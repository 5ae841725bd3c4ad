"""The report of several variables: `questions` has a whole report for each, by name."""

from statistics import fmean

from reliability.report import Json
from reliability.report.tables import Column, Row, Section


def holsti(report: Json) -> float | None:
    """Holsti's agreement: the share of items on which two annotators agree, over all pairs."""
    shares = [pair["percent"]["value"] for pair in report["pairs"]]
    shares = [share for share in shares if share is not None]
    return fmean(shares) if shares else report["percent"]["value"]


def questions_table(report: Json) -> Section:
    """A row for each variable, as a paper's appendix has it. A report of one gives one row."""
    columns = [
        Column("Variable"),
        Column("Krippendorff's α", "figure"),
        Column("Holsti", "share"),
        Column("Scale"),
        *(Column(title, "count") for title in ("Items", "Annotators", "Answers")),
        Column("Scott's or Fleiss' π", "figure"),
        Column("Cohen's κ", "figure"),
        Column("Gwet's AC1", "figure"),
    ]
    keys = ("alpha", "holsti", "scale", "items", "annotators", "answers", "pi", "kappa", "ac1")
    reports = report.get("questions") or {report["title"]: report}
    rows = [Row([name, *(one[key] for key in keys)]) for name, one in reports.items()]
    lead = "Holsti's agreement is the share of items on which two annotators agree, over all pairs."
    return Section("questions", "Variables", lead, columns, rows, wide=True)
