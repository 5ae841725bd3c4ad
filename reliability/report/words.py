"""How figures and bases are put in words, alike on every page and in every export."""

from annotation.codebook.levels import LEVEL_TITLES, in_group_word
from annotation.items.chances import MIN_BLIND_TEXTS
from annotation.words import counted
from reliability.report import Json

MISSING = "–"

BASIS_MEANINGS = {
    "blind": "independent answers on the blind sample, which never gets a suggestion",
    "unassisted": "all independent answers, given without sight of a suggestion or another answer",
    "assisted": "answers given with a suggestion on screen",
    "imported": "imported answers, which are not known to be independent",
    "file": "all answers in the file",
}
ITEMS_OF_BASIS = {
    "blind": "blind item",
    "unassisted": "item",
    "imported": "imported item",
    "file": "item",
}
F1_TITLES = {"f1_exact": "Exact F1", "f1_overlap": "Overlapping F1"}
_LANDIS_KOCH = ((0.2, "slight"), (0.4, "fair"), (0.6, "moderate"), (0.8, "substantial"))


def number(value: float | None, decimals: int = 3) -> str:
    return MISSING if value is None else f"{round(value, decimals) + 0.0:.{decimals}f}"


def amount(value: float) -> str:
    """Return an answer or a mean with no more digits than are of use, such as 1,250 or 0.0314."""
    return f"{value:,.0f}" if abs(value) >= 1000 else f"{value:.4g}"


def interval(figure: Json, decimals: int = 3) -> str:
    """Such as "0.72 (0.66 to 0.78)"."""
    value, low, high = (number(figure[part], decimals) for part in ("value", "low", "high"))
    return value if figure["low"] is None else f"{value} ({low} to {high})"


def has_passages(report: Json) -> bool:
    return bool(report["scale"] == "passages")


def alpha_name(report: Json) -> str:
    """Return "α", or for passages "uα" or "pooled uα"."""
    return "pooled " * report["pooled"] + "uα" if has_passages(report) else "α"


def describe_disagreement(report: Json) -> str:
    """Say whether people differ on where to mark or on which label to give, if they differ."""
    if not (found := report.get("disagreement")) or not found["mostly"]:
        return ""
    how = "whether to mark a passage at all"
    if found["ends"] > found["missed"]:
        how = "where a passage begins and ends"
    return {
        "where": f"People differ mostly on where to mark, above all on {how}.",
        "label": "People differ mostly on which label to give, not on where to mark.",
        "both": "People differ both on where to mark and on which label to give.",
    }[found["mostly"]]


def band(pi: float | None) -> str:
    """Landis and Koch's (1977) word for a π or κ."""
    if pi is None:
        return ""
    if pi < 0:
        return "poor"
    return next((word for top, word in _LANDIS_KOCH if pi <= top), "almost perfect")


def under_version(report: Json) -> str:
    """Words to follow "items", where a revised codebook narrows them."""
    if version := report.get("version"):
        return f" first answered under codebook version {version}"
    return " of all codebook versions" if len(report["versions"]) > 1 else ""


def full_title(report: Json) -> str:
    return ": ".join(filter(None, [report["title"], report.get("question")]))


def count_answers(report: Json) -> str:
    return (
        f"{counted(report['answers'], 'answer')} by {counted(report['annotators'], 'annotator')} "
        f"on {counted(report['items'], 'item')}{under_version(report)}"
    )


def describe_basis(report: Json) -> list[str]:
    """Say which answers one question's figures rest on. A file's rest on all that it has."""
    asked = [f"It is asked only if {report['asked_if']}."] if report.get("asked_if") else []
    basis = f"The figures rest on {BASIS_MEANINGS[report['basis']]}."
    return [basis] * (report["basis"] != "file") + asked


def describe_meetings(report: Json) -> list[str]:
    """Say why the figures rest on fewer items than were coded, after a pilot was discussed."""
    if not (items := sum(one["items"] for one in report.get("pilots", ()) if one.get("discussed"))):
        return []
    return [
        f"Answers to the {counted(items, 'pilot item')} were shown to the team, so later answers "
        "to them by those who saw them are left out of these figures."
    ]


def describe_blind_sample(report: Json) -> list[str]:
    """Give the sample's other name and its real size, which can be far above the blind share."""
    first: Json = next(iter(report.get("questions", {"": report}).values()), {})
    if not (progress := first.get("progress")) or not progress["blind"]:
        return []
    blind, items = progress["blind"], progress["items"]
    size = f"all {counted(items, 'item')}" if blind == items else blind_share(progress)
    if blind == min(items, MIN_BLIND_TEXTS):
        size += f", since a small project's sample is filled up to {MIN_BLIND_TEXTS} items"
    return [
        "The blind sample is what papers call the reliability sample: items drawn at random to "
        f"be answered by two people or more. Here it is {size}."
    ]


def blind_share(progress: Json) -> str:
    blind, items = progress["blind"], progress["items"]
    return f"{blind:,} of the {counted(items, 'item')} ({100 * blind / items:.3g}%)"


def in_own_words(report: Json, text: str) -> str:
    return in_group_word(text, report["method"]["group"])


def level_title(report: Json, level: str) -> str:
    return in_own_words(report, LEVEL_TITLES[level])


def pi_title(report: Json) -> str:
    if not report["method"]["multiple"]:
        return "Multi-π"
    return f"Macro multi-π, {report['labels_averaged']} of {len(report['labels'])} labels"
