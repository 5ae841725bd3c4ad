"""A file's report as text, CSV or HTML, whether it is of one variable or of several."""

import re
from typing import Any

from django.template.loader import render_to_string
from django.utils.safestring import SafeString

from annotation.errors import InputError
from reliability.dashboard import html
from reliability.report import Json
from reliability.report.questions import questions_table
from reliability.report.sections import section
from reliability.report.tables import Section, printable
from reliability.report.text import as_text

_COLUMNS_IN_A_TERMINAL = 7
_PLACE_IN_A_PAGE = re.compile(r'( id="| href="#| aria-labelledby="|="url\(#)')


def file_text(report: Json) -> str:
    if "questions" not in report:
        return as_text(report)
    table = questions_table(report)
    rows = table.text(max_rows=len(table.rows), max_columns=_COLUMNS_IN_A_TERMINAL)
    hint = "--question NAME gives one variable's whole report, and --scale NAME=ordinal its scale."
    return f"{printable(report['title'])}\n\n{rows}\n\n{hint}"


def file_table(report: Json, key: str) -> Section:
    if key == "questions":
        return questions_table(report)
    if "questions" in report:
        raise InputError(
            f'With several variables, the one table is "questions"; for "{key}", give --question.'
        )
    return section(report, key)


def file_html(report: Json) -> str:
    """One file with its styles, charts and tables inside it."""
    if "questions" not in report:
        return html.as_html(report)
    parts = [
        (name, _part(one, f"q{number}-"))
        for number, (name, one) in enumerate(report["questions"].items())
    ]
    context = questions_context(report) | {"parts": parts, "styles": html.styles()}
    return render_to_string("reliability/questions_alone.html", context)


def questions_context(report: Json) -> dict[str, Any]:
    """What templates/reliability/questions.html shows."""
    table = questions_table(report)
    rows = len(table.rows)
    reasons = table.reasons(rows)
    return {
        "report": report,
        "section": table,
        "table": html.html_table(table, rows, reasons, None),
        "reasons": reasons,
        "csv_url": html.embedded(table, "csv"),
    }


def _part(report: Json, prefix: str) -> SafeString:
    """One variable's report, with ids of its own. Users' text has no bare quote to match."""
    context = html.context(report, link=None, download=html.embedded) | {"open": True}
    page = render_to_string("reliability/report.html", context)
    return SafeString(_PLACE_IN_A_PAGE.sub(rf"\1{prefix}", page))
