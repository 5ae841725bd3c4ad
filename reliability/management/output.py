"""The forms in which both commands print a report."""

from argparse import ArgumentParser
from pathlib import Path
from typing import Any

import django
from django.apps import apps
from django.core.management.base import OutputWrapper

from reliability.report import Json, papers
from reliability.report.packed import json_texts
from reliability.report.sections import section
from reliability.report.text import as_text


def add_output_arguments(parser: ArgumentParser) -> None:
    forms = parser.add_mutually_exclusive_group()
    forms.add_argument("--json", action="store_true", help="print every figure as JSON")
    forms.add_argument("--html", action="store_true", help="print a self-contained page")
    forms.add_argument("--csv", metavar="TABLE", help="print one table, such as labels or pairs")
    forms.add_argument("--latex", action="store_true", help="print the table of questions as LaTeX")
    forms.add_argument("--word", metavar="FILE", help="write the table of questions for Word")


def print_report(report: Json, options: dict[str, Any], output: OutputWrapper) -> None:
    """Print a report in the form that was asked for, whether it is of one question or several."""
    if options["word"]:
        Path(options["word"]).write_bytes(papers.as_word(report))
    elif options["latex"]:
        output.write(papers.as_latex(report))
    elif options["json"]:
        for text in json_texts(report):
            output.write(text, ending="")
        output.write()
    elif options["csv"]:
        output.write(section(report, options["csv"]).csv())
    elif options["html"]:
        # Only templates need Django's apps, and `agreement` starts without them.
        if not apps.ready:
            django.setup()
        from reliability.dashboard.html import as_html

        output.write(as_html(report))
    else:
        output.write(as_text(report))
