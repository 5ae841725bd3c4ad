"""The report as tables and charts, on pages that each answer one plain question."""

from collections.abc import Callable, Iterator, Sequence
from typing import NamedTuple

from annotation.errors import InputError
from reliability.report import Json
from reliability.report.questions import questions_table
from reliability.report.sections import labels, numbers, overall, passages, people
from reliability.report.tables import Section
from reliability.report.words import describe_disagreement
from reliability.trust import sections as models

# How much of a table a page shows. CSV and JSON have all of it.
PAGE_ROWS, PAGE_COLUMNS = 40, 13


class Page(NamedTuple):
    # Its address on the dashboard, and the name of that route.
    key: str
    tab: str
    question: str
    parts: Sequence[Callable[[Json], Iterator[Section]]]
    # Answers the question in a sentence or two. The summary repeats it, so it holds no α.
    finding: Callable[[Json], str]

    def sections(self, report: Json) -> Iterator[Section]:
        return (section for part in self.parts for section in part(report) if section.rows)


PAPER = Page(
    "paper",
    "For the paper",
    "What goes in the paper?",
    (
        overall.coefficients,
        passages.coefficients,
        overall.bases,
        overall.cannot_tell,
        labels.prevalence,
    ),
    overall.describe_paper,
)
# A report has those pages on which it has a table.
PAGES = (
    Page(
        "where",
        "Where or which",
        "Do people differ on where, or on which label?",
        (passages.kinds_of_disagreement, passages.where_and_which),
        lambda report: describe_disagreement(report) or "Everyone marked the same text alike.",
    ),
    Page(
        "labels",
        "Labels",
        "Which labels cause trouble?",
        (
            labels.contentious,
            passages.by_label,
            labels.merges,
            overall.disagreement_types,
            labels.confusions,
        ),
        labels.find_trouble,
    ),
    Page(
        "numbers",
        "Numbers",
        "How far apart are the numbers?",
        (numbers.differences, numbers.ranges),
        numbers.describe_differences,
    ),
    Page(
        "people",
        "People",
        "Who differs from the others?",
        (
            people.annotators,
            numbers.offsets,
            passages.habits,
            people.pairs,
            people.to_explain,
            people.comparisons,
            people.label_counts,
            people.suggestions,
        ),
        people.find_outlier,
    ),
    Page(
        "time",
        "Over time",
        "Is agreement getting better?",
        (overall.history, overall.progress),
        overall.describe_trend,
    ),
    Page(
        "models", "Models", "Can a model replace a person?", models.PARTS, models.name_the_passing
    ),
    PAPER,
)


def sections(report: Json) -> Iterator[Section]:
    return (section for page in PAGES for section in page.sections(report))


def findings(report: Json) -> dict[str, str]:
    """Return the finding of each page that this report has, by the page's key."""
    return {page.key: page.finding(report) for page in PAGES if any(page.sections(report))}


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
