"""Sections about labels: the contentious ones, their confusions, and their prevalence."""

import re
from collections import defaultdict
from collections.abc import Iterator

from reliability.report import Json
from reliability.report.advice import find_weakest_label
from reliability.report.charts import HeatMap, Intervals, Mark
from reliability.report.tables import Column, Row, Section
from reliability.report.words import band, has_passages, in_own_words

CHART_ROWS, CONTENTIOUS_ROWS = 12, 8
# A heat map holds the labels that are confused most; more than this could not be read.
HEAT_MAP_LABELS = 24
_NOUNS = {"label": "labels", "category": "categories", "factor": "factors"}


def contentious(report: Json) -> Iterator[Section]:
    if has_passages(report):
        return
    for noun, level in _levels(report):
        word = in_own_words(report, noun)
        partners = defaultdict(list)
        for pair in level.get("confusions", ()):
            partners[pair["a"]].append(f"{pair['b']} ({pair['count']:,})")
            partners[pair["b"]].append(f"{pair['a']} ({pair['count']:,})")
        used = [pair for pair in level["labels"].items() if pair[1]["alpha"]["value"] is not None]
        used.sort(key=lambda pair: _rank(pair[1]))
        columns = [Column(word.capitalize()), Column("α", "figure"), Column("π", "figure")]
        columns += [Column("π band"), Column("Answers", "count"), Column("Prevalence", "share")]
        columns += [Column("Raw agreement", "share")]
        columns += [Column("Confused with")] if partners else []
        rows = []
        for name, label in used:
            cells = [name, label["alpha"], label["pi"], band(label["pi"]["value"]), label["count"]]
            cells += [
                label["share"],
                label["percent"]["value"],
                ", ".join(partners.get(name, [])[:2]),
            ]
            rows.append(Row(cells[: len(columns)], {"label": name, "level": noun}))
        marks = [
            Mark(name, label["alpha"], row.items, _context(label, partners.get(name, [])))
            for (name, label), row in zip(used[:CONTENTIOUS_ROWS], rows, strict=False)
        ]
        lead = f"α of each {word} as a yes or no question, lowest first."
        if level is report:
            lead += (
                " Rare ones score low by nature; those without an interval are faint and come "
                "last. The table's π band is Landis and Koch's lenient word for π, and no verdict."
            )
        title = f"Most contentious {_plural(word)}"
        yield Section(_NOUNS[noun], title, lead, columns, rows, Intervals(marks))


def merges(report: Json) -> Iterator[Section]:
    found = [(f"{one['a']} + {one['b']}", one, _pair(one, "category")) for one in report["merges"]]
    yield Section(
        "merges",
        "If two were merged",
        "α if the codebook did not tell apart the two that are confused.",
        [Column("Merged"), Column("Confusions", "count"), Column("α if merged", "figure")],
        [Row([name, one["count"], one["alpha"]], items) for name, one, items in found],
        Intervals(
            [Mark(name, one["alpha"], items) for name, one, items in found],
            now=report["alpha"]["value"],
        ),
    )


def confusions(report: Json) -> Iterator[Section]:
    for noun, level in _levels(report):
        if not (pairs := level.get("confusions")):
            continue
        confused = {pair[side] for pair in pairs for side in "ab"}
        shown: set[str] = set()
        for pair in pairs:
            if len(grown := shown | {pair["a"], pair["b"]}) <= HEAT_MAP_LABELS:
                shown = grown
        mapped = [pair for pair in pairs if pair["a"] in shown and pair["b"] in shown]
        sides = ({pair[side] for pair in mapped} for side in "ba")
        down, across = ([name for name in level["labels"] if name in side] for side in sides)
        cells: dict[tuple[int, int], tuple[int, Json | None]] = {
            (down.index(pair["b"]), across.index(pair["a"])): (pair["count"], _pair(pair, noun))
            for pair in mapped
        }
        lead = "Pairs of answers in which one person chose the row, and another the column."
        if has_passages(report):
            lead = "Overlapping passages that one person gave the row, and another the column."
        if len(confused) > len(shown):
            lead += f" The map shows the {len(shown)} of {len(confused)} that are confused most."
        yield Section(
            f"confused-{_NOUNS[noun]}",
            f"Confused {_plural(in_own_words(report, noun))}",
            lead,
            [Column("One answer"), Column("The other"), Column("Pairs", "count")],
            [Row([pair["a"], pair["b"], pair["count"]], _pair(pair, noun)) for pair in pairs],
            HeatMap(down, across, cells, "pair"),
            wide=len(across) > 10,
        )


def prevalence(report: Json) -> Iterator[Section]:
    shares = report.get("prevalence") or {}
    known = [name for name, share in shares.items() if share["value"] is not None]
    known.sort(key=lambda name: -shares[name]["value"])
    among = (
        f"the items where {report['asked_if']}" if report.get("asked_if") else "the whole corpus"
    )
    # An estimate counts no items, so it leads to none.
    marks = [Mark(name, shares[name], None) for name in known]
    yield Section(
        "prevalence",
        "Prevalence",
        f"Each label's estimated share of {among}, commonest first.",
        [Column("Label"), Column("Share of the corpus", "figure")],
        [Row([mark.name, mark.value], mark.items) for mark in marks],
        Intervals(marks[:CHART_ROWS], shares=True),
    )


def find_trouble(report: Json) -> str:
    confused = report["levels"].get("category", report)["confusions"]
    found = [f"“{name}” gets the least agreement." for name in [find_weakest_label(report)] if name]
    found += [
        f"The commonest confusion is of “{pair['a']}” with “{pair['b']}”."
        for pair in confused[:1]
        if pair["count"] > 1
    ]
    return " ".join(found) or "No label stands out so far."


def _plural(word: str) -> str:
    return re.sub("(?<=[^aeiou])y$", "ie", word) + ("es" if word.endswith(("s", "x")) else "s")


def _rank(label: Json) -> tuple[bool, float]:
    """Order labels by α. Those too rare for an interval follow, by their disagreement."""
    unsure = label["alpha"]["low"] is None
    return unsure, label["percent" if unsure else "alpha"]["value"]


def _context(label: Json, partners: list[str]) -> str:
    figures = f"in {label['share']:.1%} of answers, raw agreement {label['percent']['value']:.1%}"
    return figures + (f", confused with {partners[0]}" if partners else "")


def _levels(report: Json) -> list[tuple[str, Json]]:
    coarser = [(noun, report["levels"].get(noun)) for noun in ("category", "factor")]
    return [("label", report), *((noun, level) for noun, level in coarser if level)]


def _pair(pair: Json, level: str) -> Json:
    return {"pair": [pair["a"], pair["b"]], "level": level}
