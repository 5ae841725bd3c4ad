"""The forms in which both commands print a report."""

from argparse import ArgumentParser
from typing import Any

from reliability.dashboard import html
from reliability.project.stored import dumps
from reliability.report import Json
from reliability.report.sections import section
from reliability.report.text import as_text


def add_output_arguments(parser: ArgumentParser) -> None:
    forms = parser.add_mutually_exclusive_group()
    forms.add_argument("--json", action="store_true", help="print every figure as JSON")
    forms.add_argument("--html", action="store_true", help="print a self-contained page")
    forms.add_argument("--csv", metavar="TABLE", help="print one table, such as labels or pairs")


def printed(report: Json, options: dict[str, Any]) -> str:
    if options["json"]:
        return dumps(report)
    if options["csv"]:
        return section(report, options["csv"]).csv()
    return html.as_html(report) if options["html"] else as_text(report)
