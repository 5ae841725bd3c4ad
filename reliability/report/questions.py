"""The report of several questions, for a project or a file, and the table that papers print."""

from datetime import UTC, datetime
from statistics import fmean

from reliability.report import Json
from reliability.report.methods import join_alike, joint_paragraph, list_cannot_tell, report_f1
from reliability.report.tables import Column, Row, Section
from reliability.report.verdict import STATUS_WORDS
from reliability.report.words import BASIS_MEANINGS, alpha_name, has_passages, under_version

# Pages, terminals and papers show this many of the table's columns. CSV has all.
PRINTED_COLUMNS = 8
_COLUMNS = [
    *(Column("Question"), Column("Scale"), Column("Items", "count"), Column("Annotators", "count")),
    *(Column("Agreement", "share"), Column("Holsti", "share")),
    *(Column("Krippendorff's α", "figure"), Column("Verdict"), Column("Basis")),
    *(Column(title, "count") for title in ("Codebook version", "Answers", "Cannot tell")),
    *(Column(title, "figure") for title in ("Scott's or Fleiss' π", "Cohen's κ", "Gwet's AC1")),
]
_FURTHER_KEYS = ("version", "answers", "cannot_tell", "pi", "kappa", "ac1")
# All that the table reads of a question's report.
TABLE_KEYS = (
    *("scale", "method", "paired_items", "annotators", "percent", "holsti", "alpha", "verdict"),
    *("basis", "versions", "shortfall", "pooled", "f1_exact", "f1_overlap", *_FURTHER_KEYS),
)
_VERDICTS = STATUS_WORDS | {"tentative": "tentative"}


def join_reports(title: str, reports: dict[str, Json], **more: object) -> Json:
    """Return the report of several questions, from the whole report of each by name."""
    return {
        "title": title,
        "computed_at": datetime.now(UTC).isoformat(timespec="seconds"),
        **more,
        "methods": joint_paragraph(reports),
        "questions": reports,
    }


def holsti(report: Json) -> float | None:
    """Return the share of their items on which two annotators agree, averaged over all pairs."""
    shares = [pair["percent"]["value"] for pair in report["pairs"]]
    shares = [share for share in shares if share is not None]
    return fmean(shares) if shares else report["percent"]["value"]


def questions_table(report: Json) -> Section:
    """Return the table with a row for each question. The report of one question gives one row."""
    reports = report.get("questions", {report.get("question") or report["title"]: report})
    rows = [Row([name, *_cells(one)], {"question": name}) for name, one in reports.items()]
    lead = " ".join(_notes(reports) + [f"Selection: {s}." for s in [report.get("selection")] if s])
    return Section("questions", "Reliability by question", lead, _COLUMNS, rows, wide=True)


def _cells(report: Json) -> list[object]:
    return [
        report["scale"] + " (sets)" * report["method"]["multiple"],
        *(report["paired_items"], report["annotators"], report["percent"]["value"]),
        *(report["holsti"], report["alpha"], _VERDICTS[report["verdict"]["status"]]),
        *(report[key] for key in ("basis", *_FURTHER_KEYS)),
    ]


def _notes(reports: dict[str, Json]) -> list[str]:
    """Say what the columns mean, and which answers each row rests on."""
    notes = [
        "Items are those with two answers or more. Agreement is the share of an item's pairs of "
        "answers that are equal, averaged over items; Holsti's is averaged over pairs of "
        "annotators. α is followed by its 95% interval, which the verdict reads against 0.667 "
        "and 0.800."
    ]
    notes += [
        f"For {name}, which takes passages, α is {alpha_name(one)} and agreement is exact F1."
        + f" Its {report_f1(one)}." * (one["f1_exact"]["value"] is not None)
        for name, one in reports.items()
        if has_passages(one)
    ]
    return notes + join_alike(reports, _describe_basis) + list_cannot_tell(reports)


def _describe_basis(report: Json) -> list[str]:
    version = under_version(report)
    basis = f"The figures rest on {BASIS_MEANINGS[report['basis']]}"
    basis += f", for items{version}." if version else "."
    return [basis] * (report["basis"] != "file") + [report["shortfall"]] * bool(report["shortfall"])
