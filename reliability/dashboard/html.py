"""The report as HTML: on the dashboard, for an uploaded file, and as a file that stands alone."""

import re
from base64 import b64encode
from collections.abc import Callable
from dataclasses import replace
from datetime import datetime
from functools import partial
from html import escape
from pathlib import Path

from django.contrib.staticfiles import finders
from django.template.loader import render_to_string
from django.utils.safestring import SafeString

from annotation.formats.files.formulas import BYTE_ORDER_MARK
from reliability.report import Json, papers, words
from reliability.report.charts import PHONE_WIDTH, Bars, Intervals, Timeline, gauge
from reliability.report.joint_verdict import joint_advice, joint_verdict
from reliability.report.methods import join_alike
from reliability.report.packed import overview
from reliability.report.questions import PRINTED_COLUMNS, questions_table
from reliability.report.sections import PAGE_COLUMNS, PAGE_ROWS, PAGES, PAPER, Page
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


def card(report: Json, *, link: Linker | None = None, queue: Linker | None = None) -> Json:
    """Return the `card` of templates/reliability/verdict.html: a verdict, an α, an n, three steps.

    `link` and `queue` lead from a step to its items and to their disputes.
    """
    if each := report.get("questions"):
        verdict, advice = joint_verdict(each), joint_advice(each)
    else:
        verdict, advice = report["verdict"], report["advice"]
    title, _, measure = verdict["text"].partition(": ")
    steps = [dict(step) for step in advice]
    for step in (step for step in steps if step["items"]):
        items = step["items"] | ({"question": step["question"]} if each else {})
        step["url"], step["queue_url"] = (
            link and link(items),
            queue and queue(items | {"state": None}),
        )
    return {
        "title": title,
        "measure": measure,
        "outlook": verdict["outlook"],
        "tone": _TONES.get(verdict["status"], ""),
        "gauge": verdict["status"] != "unknown" and SafeString(gauge(verdict)),
        "has_alpha": verdict["alpha"]["value"] is not None,
        "steps": steps,
    }


def summary_context(report: Json, *, link: Linker | None, queue: Linker | None = None) -> Json:
    """Return what templates/reliability/summary.html shows of a report or of its overview."""
    about = [] if "questions" in report else words.describe_basis(report)
    return {
        # A codebook may have no question that can be measured.
        "card": report.get("questions") != {} and card(report, link=link, queue=queue),
        "warnings": _warnings(report),
        "about": about + words.describe_meetings(report) + words.describe_blind_sample(report),
    }


def _warnings(report: Json) -> list[str]:
    if "questions" in report:
        return join_alike(report["questions"], lambda one: one["warnings"])
    return report["warnings"]


def list_pages(report: Json) -> list[Json]:
    """Return the pages that a report has, each with its finding.

    With several questions, `findings` has that of each question by name.
    """
    found = overview(report)
    if "questions" not in found:
        own = found["findings"]
        return [{"page": page, "finding": own[page.key]} for page in PAGES if page.key in own]
    each = {name: one["findings"] for name, one in found["questions"].items()}
    pages: list[Json] = [
        {"page": page, "findings": {n: own[page.key] for n, own in each.items() if page.key in own}}
        for page in PAGES
        if page is not PAPER
    ]
    return [one for one in pages if one["findings"]] + [{"page": PAPER}]


def page_context(report: Json, page: Page, link: Linker | None, download: Downloader) -> Json:
    """Return the tables and charts of one page, for templates/reliability/page.html."""
    sections = () if "questions" in report else page.sections(report)
    return {
        "is_paper": page is PAPER,
        "sections": [shown(section, link, download) for section in sections],
    }


def context(report: Json, *, link: Linker | None, download: Downloader) -> Json:
    """Return what templates/reliability/report.html shows: the summary and all pages at once."""
    found = summary_context(report, link=link) | {"report": report}
    pages = [one | page_context(report, one["page"], link, download) for one in list_pages(report)]
    return found | questions_context(report) | {"pages": pages}


def questions_context(
    report: Json, *, link: Linker | None = None, download: Downloader | None = None
) -> Json:
    """Return what templates/reliability/questions.html shows. By default, files are embedded."""
    table = questions_table(report)
    reasons = table.reasons(columns=PRINTED_COLUMNS)
    printed = replace(table, columns=table.columns[:PRINTED_COLUMNS])
    address = download or (lambda _, suffix: data_url(questions_file(report, suffix), suffix))
    return {
        "questions": {
            "section": table,
            "table": html_table(printed, len(table.rows), reasons, link),
            "reasons": reasons,
            # A template calls it, and so makes the files only where it offers them.
            "files": lambda: [
                (name, end, address(table, end)) for end, name in _PAPER_FORMS.items()
            ],
        }
    }


def questions_file(report: Json, suffix: str) -> str | bytes:
    if suffix == "csv":
        return section_file(questions_table(report), suffix)
    return papers.as_word(report) if suffix == "docx" else papers.as_latex(report)


def as_html(report: Json, *, whole_csv: str = "") -> str:
    """Return one file with its styles, charts and tables inside it.

    `whole_csv` is the address for a table of which an abridged report lacks rows.
    """
    download = partial(embedded_if_whole, otherwise=whole_csv)
    found = context(report, link=None, download=download) | {
        "styles": styles(),
        "open": True,
        "computed_at": datetime.fromisoformat(report["computed_at"]),
    }
    if each := report.get("questions"):
        numbers = {name: number for number, name in enumerate(each)}
        found["parts"] = [(n, _part(one, f"q{numbers[n]}-", download)) for n, one in each.items()]
        found |= questions_context(report, link=lambda row: f"#question-{numbers[row['question']]}")
    return render_to_string("reliability/alone.html", found)


def _part(report: Json, prefix: str, download: Downloader) -> SafeString:
    """Return one question's report, with ids of its own. Users' text has no bare quote to match."""
    found = context(report, link=None, download=download) | {"open": True}
    page = render_to_string(
        "reliability/report.html", found | {"about": words.describe_basis(report)}
    )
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


def embedded_if_whole(section: Section, suffix: str, otherwise: str = "#") -> str:
    """Embed a file, unless it needs rows that an abridged report lacks."""
    return otherwise if section.left_out and suffix == "csv" else embedded(section, suffix)


def data_url(content: str | bytes, suffix: str) -> str:
    kind = CONTENT_TYPES[suffix].replace(" ", "")
    data = content.encode() if isinstance(content, str) else content
    return f"data:{kind};base64,{b64encode(data).decode()}"


def shown(section: Section, link: Linker | None, download: Downloader) -> Json:
    """Return the `shown` of templates/reliability/section.html."""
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
