"""The report for a terminal."""

import textwrap

from annotation.words import printable
from reliability.report import Json
from reliability.report.sections import sections
from reliability.report.words import summary

MAX_ROWS, MAX_COLUMNS, WIDTH = 12, 7, 100
# Tables with several figures to a row would wrap, so they keep their first columns.
_NARROWED = {"levels": 4}


def as_text(report: Json) -> str:
    verdict = report["verdict"]
    opening = [report["title"], verdict["text"], verdict["outlook"], summary(report)]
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


def _wrap(text: str, indent: str = "") -> str:
    return textwrap.fill(printable(text), WIDTH, subsequent_indent=indent)
