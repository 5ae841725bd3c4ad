"""The report for a terminal."""

import textwrap

from annotation.words import printable
from reliability.report import Json
from reliability.report.questions import PRINTED_COLUMNS, questions_table
from reliability.report.sections import sections
from reliability.report.words import full_title, summary

MAX_ROWS, MAX_COLUMNS, WIDTH = 12, 7, 100
# Tables with several figures to a row would wrap, so they keep their first columns.
_NARROWED = {"levels": 4}


def as_text(report: Json) -> str:
    if "questions" in report:
        return _questions_as_text(report)
    verdict = report["verdict"]
    opening = [full_title(report), verdict["text"], verdict["outlook"], summary(report)]
    blocks = ["\n".join(map(_wrap, opening + report["warnings"]))]
    if report["advice"]:
        steps = (
            _wrap(f"{n}. {step['title']}. {step['text']}", indent="   ")
            for n, step in enumerate(report["advice"], 1)
        )
        blocks.append("\n".join(["WHAT WOULD HELP MOST", *steps]))
    blocks += [
        section.text(max_rows=MAX_ROWS, max_columns=_NARROWED.get(section.key, MAX_COLUMNS))
        for section in sections(report)
    ]
    if report["methods"]:
        blocks.append(f"METHODS\n{_wrap(report['methods'])}")
    return "\n\n".join(blocks)


def _questions_as_text(report: Json) -> str:
    table = questions_table(report)
    blocks = [
        _wrap(report["title"]),
        table.text(max_rows=len(table.rows), max_columns=PRINTED_COLUMNS),
    ]
    blocks += [_wrap(table.lead), "--question NAME gives one question's whole report."]
    return "\n\n".join(blocks + [f"METHODS\n{_wrap(report['methods'])}"] * bool(report["methods"]))


def _wrap(text: str, indent: str = "") -> str:
    return textwrap.fill(printable(text), WIDTH, subsequent_indent=indent)
