"""Sections about a question that takes passages, in place of those about labels."""

from collections.abc import Iterator

from reliability.report import Json
from reliability.report.charts import Bar, Bars, Intervals, Mark
from reliability.report.sections.labels import CHART_ROWS
from reliability.report.tables import PAIRED, Column, Row, Section
from reliability.report.words import F1_TITLES, alpha_name, count_answers, has_passages, number
from reliability.stats.passages.estimates import FEW_MARKED

_F1 = [Column(title, "figure") for title in F1_TITLES.values()]
_KINDS = {
    "alike": "Both marked it alike",
    "missed": "Where: one left out the whole passage",
    "ends": "Where: the passage's ends differ",
    "label": "Which label: both marked it, differently",
}


def coefficients(report: Json) -> Iterator[Section]:
    if not has_passages(report) or not report["paired_items"]:
        return
    names = {
        "alpha": f"Krippendorff's {alpha_name(report)}",
        "alpha_any_label": "uα of where, with any label",
        "f1_exact": "F1, same ends",
        "f1_overlap": "F1, any overlap",
    }
    lead = (
        f"From {count_answers(report)}, with {report['passages']:,} passages. The verdict goes by "
        f"{alpha_name(report)} alone, which counts characters and allows for chance. F1 counts the "
        "passages that another person marked with the same label, and ignores chance."
    )
    if report["pooled"]:
        lead += " uα is pooled over the labels, since someone gave the same words two labels."
    yield Section(
        "coefficients",
        "Coefficients",
        lead,
        [Column("Coefficient"), Column("Value", "figure")],
        [Row([name, report[key]], PAIRED) for key, name in names.items()],
        Intervals([Mark(name, report[key], PAIRED) for key, name in list(names.items())[:2]]),
        wide=True,
    )


def kinds_of_disagreement(report: Json) -> Iterator[Section]:
    if not (found := report.get("disagreement")):
        return
    bars = [
        Bar(title, found[kind], None, "grid" if kind == "alike" else "mark")
        for kind, title in _KINDS.items()
    ]
    yield Section(
        "where",
        "Where, or which label",
        "What became of the text that either of two people marked, by characters.",
        [Column("Marked text"), Column("Share", "share")],
        [Row([bar.name, bar.value]) for bar in bars],
        Bars(bars, shares=True),
    )


def where_and_which(report: Json) -> Iterator[Section]:
    if (
        not report.get("disagreement")
        or sum(bool(x["count"]) for x in report["labels"].values()) < 2
    ):
        return
    marks = [
        Mark("Where only", report["alpha_any_label"], PAIRED),
        Mark("Where and which label", report["alpha"], PAIRED),
    ]
    yield Section(
        "any-label",
        "If labels did not matter",
        "uα with all labels taken as one, and as it is. The gap is what the choice of label costs.",
        [Column("Agreement on"), Column("uα", "figure")],
        [Row([mark.name, mark.value], mark.items) for mark in marks],
        Intervals(marks),
    )


def by_label(report: Json) -> Iterator[Section]:
    if not has_passages(report):
        return
    used = [pair for pair in report["labels"].items() if pair[1]["f1_exact"]["value"] is not None]
    used.sort(key=lambda pair: _rank(pair[1]["alpha"]))
    keys = ("alpha", "f1_exact", "f1_overlap", "count", "share")
    yield Section(
        "labels",
        "Label by label",
        "uα of each label against all other text, lowest first. Those without an interval are "
        "faint, and the rarest come last.",
        [
            *(Column("Label"), Column("uα", "figure"), *_F1),
            *(Column("Passages", "count"), Column("Share of the text", "share")),
        ],
        [Row([name, *(one[key] for key in keys)], {"label": name}) for name, one in used],
        Intervals(
            [Mark(n, one["alpha"], {"label": n}, _context(one)) for n, one in used[:CHART_ROWS]]
        ),
    )


def habits(report: Json) -> Iterator[Section]:
    people = [one for one in report["by_annotator"] if "passages" in one and one["answers"]]
    people.sort(key=lambda person: -(person["marked_ratio"] or 0))
    keys = ("name", "answers", "passages", "mean_length", "marked_ratio")
    yield Section(
        "habits",
        "Who marks more, or longer",
        "The last column sets the characters that a person marked against those that the others "
        "marked in the same items.",
        [
            *(Column("Annotator"), Column("Answers", "count"), Column("Passages", "count")),
            *(Column("Mean characters", "amount"), Column("Against the others", "share", PAIRED)),
        ],
        [Row([one[key] for key in keys], {"annotator": one.get("id")}) for one in people],
    )


def _rank(alpha: Json) -> tuple[bool, float]:
    return alpha["reason"] == FEW_MARKED, alpha["value"] or 0


def _context(label: Json) -> str:
    exact, overlap = (number(label[key]["value"], 2) for key in ("f1_exact", "f1_overlap"))
    return f"{label['count']:,} marked, F1 {exact} exact and {overlap} overlapping"
