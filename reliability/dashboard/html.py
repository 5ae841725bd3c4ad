"""The report as HTML: on the dashboard, for an uploaded file, and as a file that stands alone."""

import re
from base64 import b64encode
from collections.abc import Callable
from dataclasses import replace
from datetime import datetime
from html import escape
from pathlib import Path
from typing import Any

from django.contrib.staticfiles import finders
from django.template.loader import render_to_string
from django.utils.safestring import SafeString

from annotation.formats.files.formulas import BYTE_ORDER_MARK
from reliability.report import Json, papers, words
from reliability.report.charts import PHONE_WIDTH, Bars, Intervals, Timeline
from reliability.report.questions import PRINTED_COLUMNS, questions_table
from reliability.report.sections import PAGE_COLUMNS, PAGE_ROWS, chapters
from reliability.report.tables import Column, Linker, Row, Section

# From a section and "csv" or "svg" to the address of that download.
Downloader = Callable[[Section, str], str]

CONTENT_TYPES = {
    "csv": "text/csv; charset=utf-8",
    "svg": "image/svg+xml",
    "html": "text/html; charset=utf-8",
    "json": "application/json",
    "tex": "application/x-tex; charset=utf-8",
    "docx": "application/vnd.openxmlformats-officedocument.wordprocessingml.document",
}
# The forms of the table of questions.
_PAPER_FORMS = {"csv": "CSV", "docx": "Word", "tex": "LaTeX"}
_PLACE_IN_A_PAGE = re.compile(r'( id="| href="#| aria-labelledby="|="url\(#)')
_TONES = {
    "reliable": "success",
    "tentative": "accent",
    "undecided": "warning",
    "unreliable": "error",
}
# Every annotator has a row, in a team up to this size.
_ROWS_OF = {"annotators": 200, "labels": 100}


def context(report: Json, *, link: Linker | None, download: Downloader) -> dict[str, Any]:
    """Return what templates/reliability/report.html shows."""
    return {
        "report": report,
        "computed_at": datetime.fromisoformat(report["computed_at"]),
        "tone": _TONES.get(report["verdict"]["status"], ""),
        "summary": words.summary(report),
        "headline": _headline(report),
        "advice": report["advice"],
        "chapters": {
            title: [_shown(section, link, download) for section in sections]
            for title, sections in chapters(report).items()
        },
    }


def questions_context(
    report: Json, *, link: Linker | None = None, download: Downloader | None = None
) -> dict[str, Any]:
    """Return what templates/reliability/questions.html shows. By default, files are embedded."""
    table = questions_table(report)
    reasons = table.reasons(columns=PRINTED_COLUMNS)
    printed = replace(table, columns=table.columns[:PRINTED_COLUMNS])
    return {
        "report": report,
        "computed_at": datetime.fromisoformat(report["computed_at"]),
        "section": table,
        "table": html_table(printed, len(table.rows), reasons, link),
        "reasons": reasons,
        "paper_files": paper_files(report, download),
    }


def paper_files(report: Json, download: Downloader | None = None) -> list[tuple[str, str, str]]:
    """Return the title, suffix and address of each download of the table of questions."""
    table = questions_table(report)
    address = download or (lambda _, suffix: data_url(questions_file(report, suffix), suffix))
    return [(title, suffix, address(table, suffix)) for suffix, title in _PAPER_FORMS.items()]


def questions_file(report: Json, suffix: str) -> str | bytes:
    if suffix == "csv":
        return section_file(questions_table(report), suffix)
    return papers.as_word(report) if suffix == "docx" else papers.as_latex(report)


def as_html(report: Json) -> str:
    """Return one file with its styles, charts and tables inside it."""
    alone = {"styles": styles(), "open": True}
    if "questions" not in report:
        shown = context(report, link=None, download=embedded)
        return render_to_string("reliability/alone.html", shown | alone)
    numbers = {name: number for number, name in enumerate(report["questions"])}
    parts = [(name, _part(one, f"q{numbers[name]}-")) for name, one in report["questions"].items()]
    shown = questions_context(report, link=lambda row: f"#question-{numbers[row['question']]}")
    return render_to_string("reliability/questions_alone.html", shown | alone | {"parts": parts})


def _part(report: Json, prefix: str) -> SafeString:
    """Return one question's report, with ids of its own. Users' text has no bare quote to match."""
    shown = context(report, link=None, download=embedded) | {"open": True}
    page = render_to_string("reliability/report.html", shown)
    return SafeString(_PLACE_IN_A_PAGE.sub(rf"\1{prefix}", page))


def styles() -> SafeString:
    sheets = (Path(str(finders.find(f"css/{name}.css"))) for name in ("base", "reliability"))
    return SafeString("\n".join(sheet.read_text("utf-8") for sheet in sheets))


def section_file(section: Section, suffix: str) -> str:
    if suffix == "svg" and section.chart:
        return section.chart.svg(section.title, None)
    return BYTE_ORDER_MARK + section.csv()


def embedded(section: Section, suffix: str) -> str:
    return data_url(section_file(section, suffix), suffix)


def data_url(content: str | bytes, suffix: str) -> str:
    kind = CONTENT_TYPES[suffix].replace(" ", "")
    data = content.encode() if isinstance(content, str) else content
    return f"data:{kind};base64,{b64encode(data).decode()}"


def _headline(report: Json) -> list[tuple[str, str, str]]:
    figures = {"Krippendorff's α": "alpha"}
    figures |= {words.pi_title(report): "pi"} if report["labels"] else {}
    return [
        (title, *words.interval(report[key]).partition(" ")[::2])
        for title, key in figures.items()
        if report[key]["value"] is not None
    ]


def _shown(section: Section, link: Linker | None, download: Downloader) -> dict[str, Any]:
    rows = _ROWS_OF.get(section.key, PAGE_ROWS)
    reasons = section.reasons(rows)
    return {
        "section": section,
        "svg": section.chart and SafeString(section.chart.svg(section.title, link)),
        "phone_svg": _for_phones(section, link),
        "table": html_table(section, rows, reasons, link),
        "reasons": reasons,
        "cut": section.cut(rows, PAGE_COLUMNS),
        "csv_url": download(section, "csv"),
        "svg_url": section.chart and download(section, "svg"),
    }


def _for_phones(section: Section, link: Linker | None) -> SafeString | None:
    """Draw the chart narrower, since shrinking it would shrink its text. A heat map scrolls."""
    if not isinstance(section.chart, Bars | Intervals | Timeline):
        return None
    return SafeString(section.chart.svg(section.title, link, PHONE_WIDTH))


def html_table(section: Section, rows: int, reasons: list[str], link: Linker | None) -> SafeString:
    """Return the first rows as HTML. A template would take ten times as long over them."""
    columns = section.columns[:PAGE_COLUMNS]
    head = "".join(f'<th scope="col"{_side(one)}>{escape(one.title)}</th>' for one in columns)
    body = "".join(_row(row, columns, reasons, link) for row in section.rows[:rows])
    return SafeString(f"<table><thead><tr>{head}</tr></thead><tbody>{body}</tbody></table>")


def _row(row: Row, columns: list[Column], reasons: list[str], link: Linker | None) -> str:
    cells = []
    own = link(row.items) if link and row.items is not None else ""
    for n, (column, value) in enumerate(zip(columns, row.cells, strict=False)):
        text = escape(column.show(value))
        if column.kind == "figure" and value:
            number, _, ends = text.partition(" ")
            note = f"<sup>{reasons.index(value['reason']) + 1}</sup>" if value["reason"] else ""
            text = f"{number}{note} <small>{ends}</small>"
        url = link((row.items or {}) | column.items) if link and column.items else own
        if url and (n == 0 or column.kind != "text") and value:
            # One stop for the Tab key is enough where a row's cells all lead to one place.
            skipped = ' tabindex="-1"' if n and not column.items else ""
            text = f'<a href="{escape(url)}"{skipped}>{text}</a>'
        cells.append(f"<td{_side(column)}>{text}</td>" if n else f'<th scope="row">{text}</th>')
    return f"<tr>{''.join(cells)}</tr>"


def _side(column: Column) -> str:
    return {"text": "", "figure": ' class="figure"'}.get(column.kind, ' class="number"')
