"""Sections about annotators. Charts hold those who stand out; tables hold everyone."""

from collections.abc import Iterator

from reliability.report import Json
from reliability.report.advice import find_most_different
from reliability.report.charts import Bar, Bars, HeatMap, Intervals, Mark
from reliability.report.figures import MAX_PAIRED_ANNOTATORS
from reliability.report.sections.labels import CHART_ROWS, HEAT_MAP_LABELS
from reliability.report.tables import PAIRED, Column, Row, Section
from reliability.report.words import F1_TITLES, has_passages

_TENDENCIES = {
    "overuse": "Chooses it when others do not",
    "underuse": "Misses it when others choose it",
    "differ": "Differs both ways",
}
_OF_PAIRS = {"percent": "Agreement", "kappa": "κ", "alpha": "α"}
_OF_COMPARISONS = {"alpha": "α", "percent": "Agreement"}
_COMPARISONS = {
    "gold": ("Against gold", "α between each person and gold that was made without their answer."),
    "curated_gold": (
        "Against curated gold (not independent)",
        "α between each person and gold that someone else decided with their answer in view. "
        "These are mostly the disputed items, so it runs low.",
    ),
    "self": (
        "Against themselves",
        "α between each person's two answers to the items that they were served again.",
    ),
}


def annotators(report: Json) -> Iterator[Section]:
    people = [person for person in report["by_annotator"] if person["paired_items"]]
    known = [person for person in people if person["alpha_without"]["value"] is not None]
    known.sort(key=lambda person: -person["alpha_without"]["value"])
    people = known + [person for person in people if person["alpha_without"]["value"] is None]
    note = "agrees with the others {agreement:.0%} of the time, on {paired_items:,} items"
    heading = "Agrees with others"
    if has_passages(report):
        note = "overlapping F1 with the others {agreement:.0%}, on {paired_items:,} items"
        heading = "Overlapping F1 with others"
    notes = ["" if one["agreement"] is None else note.format_map(one) for one in known]
    marks = [
        Mark(one["name"], one["alpha_without"], _of(one) | PAIRED, own)
        for one, own in zip(known, notes, strict=True)
    ]
    columns = [
        Column("Annotator"),
        Column("Answers", "count"),
        Column("Shared items", "count", PAIRED),
    ]
    columns += [Column(heading, "share", PAIRED)]
    keys = ("name", "answers", "paired_items", "agreement", "alpha_without")
    lead = "α without each person's answers. Where it rises, they differ from the others."
    yield Section(
        "annotators",
        "Annotator by annotator",
        lead + _some(known, "whose absence would raise it most") if known else "",
        [*columns, Column("α without them", "figure", PAIRED)],
        [Row([person[key] for key in keys], _of(person)) for person in people],
        Intervals(marks[:CHART_ROWS], now=report["alpha"]["value"]) if known else None,
    )


def to_explain(report: Json) -> Iterator[Section]:
    topics = [(person, topic) for person in report["by_annotator"] for topic in person["explain"]]
    topics.sort(key=lambda pair: -pair[1]["excess"])
    yield Section(
        "explain",
        "To explain again",
        "Categories on which someone disagrees with the others clearly more than is usual.",
        [Column("Annotator"), Column("Category"), Column("Disagreed", "share"), Column("How")],
        [
            Row(
                [who["name"], topic["label"], topic["disagreed"], _TENDENCIES[topic["tends_to"]]],
                _of(who) | {"label": topic["label"], "level": "category", "label_is": "disputed"},
            )
            for who, topic in topics
        ],
    )


def comparisons(report: Json) -> Iterator[Section]:
    figures = {"alpha": "uα", **F1_TITLES} if has_passages(report) else _OF_COMPARISONS
    columns = [Column("Annotator"), Column("Items", "count"), *_figure_columns(figures)]
    for key, (title, lead) in _COMPARISONS.items():
        found = [(person, person[key]) for person in report["by_annotator"] if person.get(key)]
        found.sort(key=lambda pair: -pair[1]["items"])
        compared = {"basis": None, "compared": key}
        yield Section(
            key.replace("_", "-"),
            title,
            lead + _some(found, "with the most items"),
            columns,
            [
                Row([p["name"], one["items"], *map(one.get, figures)], _of(p) | compared)
                for p, one in found
            ],
            Intervals(
                [Mark(p["name"], one["alpha"], _of(p) | compared) for p, one in found[:CHART_ROWS]]
            ),
        )


def pairs(report: Json) -> Iterator[Section]:
    ids = {person["name"]: person.get("id") for person in report["by_annotator"]}
    found = busiest_pairs(report)
    behind = [{"annotator": [ids[pair["a"]], ids[pair["b"]]]} for pair in found]
    figures = F1_TITLES | {"alpha": "uα"} if has_passages(report) else _OF_PAIRS
    keys = ("a", "b", "items", *figures)
    columns = [Column("Annotator"), Column("With"), Column("Items", "count")]
    lead = "α of each two people on the items that both answered." + _some(found, "who share most")
    if report["annotators"] > (among := report.get("annotators_paired", MAX_PAIRED_ANNOTATORS)):
        lead += f" Pairs are listed among the {among} most active annotators."
    yield Section(
        "pairs",
        "Pair by pair",
        lead,
        [*columns, *_figure_columns(figures)],
        [
            Row([pair[key] for key in keys], items)
            for pair, items in zip(found, behind, strict=True)
        ],
        Intervals(
            [
                Mark(f"{pair['a']} and {pair['b']}", pair["alpha"], items)
                for pair, items in zip(found[:CHART_ROWS], behind, strict=False)
            ]
        ),
        left_out=report.get("pairs_left_out", 0),
    )


def busiest_pairs(report: Json) -> list[Json]:
    return sorted(report["pairs"], key=lambda pair: -pair["items"])


def label_counts(report: Json) -> Iterator[Section]:
    people = sorted(report["by_annotator"], key=lambda person: -person["answers"])
    raters = [
        (person["name"], person["labels"], _of(person)) for person in people if person["labels"]
    ]
    if gold := report.get("gold_labels"):
        raters.insert(0, ("Gold", gold, {"label_is": "gold"}))
    if not raters:
        return
    used = [name for name, label in report["labels"].items() if label["count"]]
    commonest = sorted(used, key=lambda name: -report["labels"][name]["count"])[:HEAT_MAP_LABELS]
    names, shown = [name for name in used if name in commonest], raters[:HEAT_MAP_LABELS]
    cells: dict[tuple[int, int], tuple[int, Json | None]] = {
        (row, column): (counts[name], items | {"label": name})
        for row, name in enumerate(names)
        for column, (_, counts, items) in enumerate(shown)
        if name in counts
    }
    lead = "How often each person chose each label."
    if len(names) < len(used) or len(shown) < len(raters):
        lead += " The map shows the commonest labels and the most active people."
    yield Section(
        "label-counts",
        "Label counts",
        lead,
        [Column("Label"), *(Column(name, "count", items) for name, _, items in raters)],
        [
            Row([name, *(one.get(name, 0) for _, one, _ in raters)], {"label": name})
            for name in used
        ],
        HeatMap(
            names,
            [name for name, _, _ in shown],
            cells,
            "passage" if has_passages(report) else "answer",
        ),
        wide=len(shown) > 7,
    )


def suggestions(report: Json) -> Iterator[Section]:
    rows = [
        Row(
            [person["name"], person["assisted"], person["accepted"] / person["assisted"]],
            _of(person) | {"basis": "assisted"},
        )
        for person in report["by_annotator"]
        if person.get("assisted")
    ]
    rows.sort(key=lambda row: -row.cells[2])
    yield Section(
        "suggestions",
        "Suggestions accepted",
        "How often each person's answer was just what was suggested." + _some(rows, "highest"),
        [Column("Annotator"), Column("Shown", "count"), Column("Accepted", "share")],
        rows,
        Bars(
            [Bar(row.cells[0], row.cells[2], row.items) for row in rows[:CHART_ROWS]], shares=True
        ),
    )


def find_outlier(report: Json) -> str:
    if found := find_most_different(report):
        return f"{found[0]['name']} differs most: the others agree better without them."
    sharing = sum(bool(person["paired_items"]) for person in report["by_annotator"])
    if sharing == 2:
        return "With two annotators, neither can be singled out."
    return "Nobody stands out." if sharing else "No two people have answered the same item yet."


def _figure_columns(titles: dict[str, str]) -> list[Column]:
    return [Column(title, "figure") for title in titles.values()]


def _of(person: Json) -> Json:
    return {"annotator": person.get("id")}


def _some(found: list[Json] | list[Row] | list[tuple[Json, Json]], which: str) -> str:
    return f" The chart shows the {CHART_ROWS} {which}." if len(found) > CHART_ROWS else ""
