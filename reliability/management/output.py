"""The forms in which both commands print a report."""

from argparse import ArgumentParser
from pathlib import Path
from typing import Any

from reliability.dashboard import html
from reliability.report import Json, papers
from reliability.report.packed import dumps
from reliability.report.sections import section
from reliability.report.text import as_text


def add_output_arguments(parser: ArgumentParser) -> None:
    forms = parser.add_mutually_exclusive_group()
    forms.add_argument("--json", action="store_true", help="print every figure as JSON")
    forms.add_argument("--html", action="store_true", help="print a self-contained page")
    forms.add_argument("--csv", metavar="TABLE", help="print one table, such as labels or pairs")
    forms.add_argument("--latex", action="store_true", help="print the table of questions as LaTeX")
    forms.add_argument("--word", metavar="FILE", help="write the table of questions for Word")


def printed(report: Json, options: dict[str, Any]) -> str:
    """Return what to print of a report, whether it is of one question or of several."""
    if options["word"]:
        Path(options["word"]).write_bytes(papers.as_word(report))
        return ""
    if options["latex"]:
        return papers.as_latex(report)
    if options["json"]:
        return dumps(report)
    if options["csv"]:
        return section(report, options["csv"]).csv()
    return html.as_html(report) if options["html"] else as_text(report)
