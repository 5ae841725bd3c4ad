"""The report as tables and charts, in the order in which it is read."""

from collections.abc import Iterator

from reliability.report import Json
from reliability.report.sections import labels, overall, people
from reliability.report.tables import Section

_PARTS = {
    "Agreement": (overall.coefficients, overall.disagreement_types),
    "Labels": (labels.contentious, labels.merges, labels.confusions, labels.prevalence),
    "Annotators": (
        people.annotators,
        people.to_explain,
        people.comparisons,
        people.pairs,
        people.label_counts,
    ),
    "Progress": (overall.bases, people.suggestions, overall.history, overall.progress),
}


def chapters(report: Json) -> dict[str, list[Section]]:
    """Sections with nothing in them are left out, and so are chapters without sections."""
    found = {
        title: [section for part in parts for section in part(report) if section.rows]
        for title, parts in _PARTS.items()
    }
    return {title: sections for title, sections in found.items() if sections}


def sections(report: Json) -> Iterator[Section]:
    return (section for chapter in chapters(report).values() for section in chapter)
