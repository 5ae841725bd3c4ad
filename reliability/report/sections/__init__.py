"""The report as tables and charts, in the order in which it is read."""

from collections.abc import Iterator

from annotation.errors import InputError
from reliability.report import Json
from reliability.report.questions import TABLE_KEYS, questions_table
from reliability.report.sections import labels, numbers, overall, people
from reliability.report.tables import Section

# How much of a table a page shows. CSV and JSON have all of it.
PAGE_ROWS, PAGE_COLUMNS = 40, 13

_PARTS = {
    "Agreement": (overall.coefficients, overall.disagreement_types, overall.cannot_tell),
    "Labels": (labels.contentious, labels.merges, labels.confusions, labels.prevalence),
    "Numbers": (numbers.differences, numbers.ranges),
    "Annotators": (
        people.annotators,
        numbers.offsets,
        people.to_explain,
        people.comparisons,
        people.pairs,
        people.label_counts,
    ),
    "Progress": (overall.bases, people.suggestions, overall.history, overall.progress),
}


def chapters(report: Json) -> dict[str, list[Section]]:
    """Return the sections by chapter title, less the sections and chapters that are empty."""
    found = {
        title: [section for part in parts for section in part(report) if section.rows]
        for title, parts in _PARTS.items()
    }
    return {title: sections for title, sections in found.items() if sections}


def sections(report: Json) -> Iterator[Section]:
    return (section for chapter in chapters(report).values() for section in chapter)


def section(report: Json, key: str) -> Section:
    """Return the table with this key. A report of several questions has only "questions"."""
    if key == "questions":
        return questions_table(report)
    if "questions" in report:
        raise InputError(
            f'With several questions, the one table is "questions"; for "{key[:40]}", name one '
            "with --question.",
            field="question",
        )
    found = {one.key: one for one in sections(report)}
    if key not in found:
        known = f"there are: {', '.join(found)}" if found else "it has none yet"
        raise InputError(f'This report has no table "{key[:40]}"; {known}.')
    return found[key]


def abridged(report: Json) -> Json:
    """Return the report without the parts that grow large and that its page does not show."""
    if "questions" in report:
        kept = (*TABLE_KEYS, "bases")
        rows = {name: {key: one[key] for key in kept} for name, one in report["questions"].items()}
        return report | {"questions": rows}
    levels = {name: level | {"pairs": []} for name, level in report["levels"].items()}
    pairs = people.busiest_pairs(report)
    cut = {"pairs": pairs[:PAGE_ROWS], "pairs_left_out": max(len(pairs) - PAGE_ROWS, 0)}
    return report | cut | {"levels": levels, "assisted": None}
