"""Sections about all the answers: levels, types of disagreement, bases, time and progress."""

from collections.abc import Iterator

from annotation.answers.bases import BASIS_TITLES
from annotation.codebook import CANNOT_TELL_NAME
from annotation.codebook.distance import DISAGREEMENT_TYPES, SERIOUS_TYPES
from annotation.words import counted
from reliability.report import Json
from reliability.report.charts import Bar, Bars, Intervals, Mark, Timeline
from reliability.report.tables import PAIRED, Column, Row, Section, in_state
from reliability.report.words import (
    BASIS_MEANINGS,
    F1_TITLES,
    band,
    count_answers,
    has_passages,
    in_own_words,
    level_title,
    pi_title,
)

_STATES = {
    "open": "Open",
    "disputed": "Disputed",
    "gold": "With gold",
    "model": "Model-labelled",
    "excluded": "Excluded",
}


def coefficients(report: Json) -> Iterator[Section]:
    parts = report, *report["levels"].values()
    if has_passages(report) or not any(part["paired_items"] for part in parts):
        return
    how = report["method"]
    names = {"alpha": "Krippendorff's α", "alpha_nominal": "α, exact match", "pi": "Multi-π"}
    names |= {"kappa": "Cohen's κ", "kappa_weighted": "Weighted κ", "ac1": "Gwet's AC1"}
    names |= {"ac2": "Gwet's AC2", "percent": "Raw agreement"}
    names["pi"] = pi_title(report)
    hidden = {"kappa", "kappa_weighted"} if report["annotators"] != 2 else set()
    if report["alpha"] == report["alpha_nominal"]:
        hidden |= {"alpha_nominal", "kappa_weighted", "ac2"}
    if "numbers" in report:
        hidden |= {"ac1", "ac2"}
    names = {key: name for key, name in names.items() if key not in hidden}
    lead = f"From {count_answers(report)}. The verdict goes by α, with {how['distance']}, alone."
    if report["labels"] and (word := band(report["pi"]["value"])):
        lead += (
            " Some fields ask for Landis and Koch's word for π, which is no verdict, since their "
            f"scale is far more lenient. It would be “{word}”."
        )
    yield Section(
        "coefficients",
        "Coefficients",
        lead,
        [Column("Coefficient"), Column("Value", "figure")],
        [Row([name, report[key]], PAIRED) for key, name in names.items()],
        Intervals([Mark(name, report[key], PAIRED) for key, name in names.items()]),
        wide=True,
    )
    if report["levels"]:
        levels = [
            (level_title(report, name), level, PAIRED | {"level": name})
            for name, level in report["levels"].items()
        ]
        levels.append(("Full label", report, PAIRED))
        names["pi"] = "Multi-π"
        yield Section(
            "levels",
            "Levels",
            "α for the same answers, read at each level of the codebook.",
            [Column("Level"), *(Column(name, "figure") for name in names.values())],
            [Row([title, *(level[key] for key in names)], items) for title, level, items in levels],
            Intervals([Mark(title, level["alpha"], items) for title, level, items in levels]),
        )


def disagreement_types(report: Json) -> Iterator[Section]:
    if not (types := report["disagreement_types"]) or not (total := sum(types.values())):
        return
    rows, bars = [], []
    for kind, words in DISAGREEMENT_TYPES.items():
        name = in_own_words(report, words)
        count, serious = types[str(kind)], kind in SERIOUS_TYPES
        note = "serious" if serious else "agreement" if kind == 3 else ""
        rows.append(Row([f"{kind}. {name}", count, count / total, note], {"type": kind}))
        tone = "serious" if serious else "grid" if kind == 3 else "mark"
        bars.append(Bar(f"{kind}{' ▲' if serious else '.'} {name}", count, {"type": kind}, tone))
    yield Section(
        "types",
        "Types of disagreement",
        "Pairs of answers to one item. Type 3 is agreement; 1, 4 and 7 (▲) are the serious ones.",
        [Column("Type"), Column("Pairs", "count"), Column("Share", "share"), Column("Note")],
        rows,
        Bars(bars),
    )


def cannot_tell(report: Json) -> Iterator[Section]:
    if count := report["cannot_tell"]:
        cells = [CANNOT_TELL_NAME, count, count / (count + report["answers"])]
        yield Section(
            "cannot-tell",
            "Cannot tell",
            "These answers are missing in every other figure.",
            [Column("Answer"), Column("Answers", "count"), Column("Share of all", "share")],
            [Row(cells, {"label": CANNOT_TELL_NAME})],
        )


def bases(report: Json) -> Iterator[Section]:
    if len(found := report["bases"]) > 1 and any(part["paired_items"] for part in found.values()):
        lead = "A basis is the kind of answers that a figure rests on. "
        lead += " ".join(f"{BASIS_TITLES[name]}: {BASIS_MEANINGS[name]}." for name in found)
        parts = [(BASIS_TITLES[name], part, {"basis": name}) for name, part in found.items()]
        yield _side_by_side("bases", "α on other answers", "Basis", lead, parts)


def history(report: Json) -> Iterator[Section]:
    periods = [
        (period["from"], period, {"answered_from": period["from"], "answered_to": period["to"]})
        for period in report["over_time"]
    ]
    lead = "α of the items that got their last answer in each period."
    yield _side_by_side("time", "Over time", "Period from", lead, periods, chart=Timeline)
    if len(report["versions"]) > 1:
        versions = [
            (f"Version {v['version']}", v, {"version": v["version"]})
            for v in report["versions"]
            # Answers that came from a file as those of an earlier version have no number here.
            if v["version"]
        ]
        lead = "α of the items first answered under each version, with today's merges applied."
        yield _side_by_side("versions", "By codebook version", "Version", lead, versions)
    rounds = [
        (
            one["name"],
            one,
            {"round": one["round"], "basis": "unassisted", "version": one.get("version")},
        )
        for one in report.get("rounds", ())
    ]
    lead = "α of the independent answers in each pilot or round of coding again, never pooled."
    yield _side_by_side("rounds", "Rounds", "Round", lead, rounds)


def progress(report: Json) -> Iterator[Section]:
    if not (found := report["progress"]) or not found["items"]:
        return
    bars = [
        Bar(title, found[state], in_state(state))
        for state, title in _STATES.items()
        if state in found
    ]
    skips = counted(found["skips"], "time")
    lead = f"Annotators have skipped an item {skips}." if found["skips"] else "No item was skipped."
    if found["blind"]:
        lead += f" Of {found['blind']:,} blind items, {found['blind_done']:,} have two independent"
        lead += " answers."
    yield Section(
        "progress",
        "Items by state",
        lead,
        [Column("State"), Column("Items", "count"), Column("Share", "share")],
        [Row([bar.name, bar.value, bar.value / found["items"]], bar.items) for bar in bars],
        Bars(bars),
    )


def describe_trend(report: Json) -> str:
    """Set the first period that has an interval against the last, or else the first version."""
    for noun, key in (("period", "over_time"), ("codebook version", "versions")):
        alphas = [one["alpha"] for one in report[key] if one["alpha"]["low"] is not None]
        if len(alphas) < 2:
            continue
        if alphas[-1]["low"] > alphas[0]["high"]:
            return f"Yes. It is clearly higher in the latest {noun} than in the first."
        if alphas[-1]["high"] < alphas[0]["low"]:
            return f"No, it has fallen since the first {noun}. Go through the guidelines again."
        return f"There is no clear change between the first {noun} and the latest."
    return "It is too early to tell: that takes enough answers on two different days."


def describe_paper(report: Json) -> str:
    if not report["methods"]:
        return "A methods paragraph and a table will be here once there is an α."
    return "A methods paragraph to copy, a table for Word or LaTeX, and the other coefficients."


def _side_by_side(
    key: str,
    title: str,
    heading: str,
    lead: str,
    parts: list[tuple[str, Json, Json]],
    chart: type[Intervals] | type[Timeline] = Intervals,
) -> Section:
    figures = {"alpha": "α", "percent": "Agreement"}
    if any("pooled" in part for _, part, _ in parts):
        figures = {"alpha": "uα", **F1_TITLES}
        if len({part["pooled"] for _, part, _ in parts}) > 1:
            parts = [(name + " (pooled)" * one["pooled"], one, items) for name, one, items in parts]
    columns = [Column(heading), Column("Items", "count")]
    columns += [Column(title, "figure") for title in figures.values()]
    rows = [
        Row([name, part["paired_items"], *(part[key] for key in figures)], items | PAIRED)
        for name, part, items in parts
    ]
    marks = [Mark(name, part["alpha"], items | PAIRED) for name, part, items in parts]
    return Section(key, title, lead, columns, rows, chart(marks))
