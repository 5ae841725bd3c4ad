"""The report for a terminal."""

import textwrap

from annotation.words import printable
from reliability.report import Json
from reliability.report.joint_verdict import joint_advice, joint_verdict
from reliability.report.questions import PRINTED_COLUMNS, questions_table
from reliability.report.sections import sections
from reliability.report.words import (
    count_answers,
    describe_basis,
    describe_blind_sample,
    full_title,
)
from reliability.trust.sections import name_the_passing
from reliability.trust.terminal import verdict_blocks

MAX_ROWS, MAX_COLUMNS, WIDTH = 12, 7, 100
# Tables with several figures to a row would wrap, so they keep their first columns.
_NARROWED = {"levels": 4}


def as_text(report: Json) -> str:
    if "questions" in report:
        return _questions_as_text(report)
    blocks = _opening(report, report["verdict"], report["advice"])
    about = [f"{count_answers(report)}.", *describe_basis(report), *describe_blind_sample(report)]
    blocks.append("\n".join(map(wrap, [" ".join(about), *report["warnings"]])))
    blocks += [
        section.text(max_rows=MAX_ROWS, max_columns=_NARROWED.get(section.key, MAX_COLUMNS))
        for section in sections(report)
    ]
    blocks += verdict_blocks(report, wrap)
    if report["methods"]:
        blocks.append(f"METHODS\n{wrap(report['methods'])}")
    return "\n\n".join(blocks)


def _questions_as_text(report: Json) -> str:
    table, each = questions_table(report), report["questions"]
    blocks = _opening(report, joint_verdict(each), joint_advice(each)) if each else []
    blocks.append(table.text(max_rows=len(table.rows), max_columns=PRINTED_COLUMNS))
    blocks.append(wrap(" ".join([table.lead, *describe_blind_sample(report)])))
    blocks += [wrap(f"{n}: {name_the_passing(one)}") for n, one in each.items() if "models" in one]
    blocks.append("--question NAME gives one question's whole report.")
    return "\n\n".join(blocks + [f"METHODS\n{wrap(report['methods'])}"] * bool(report["methods"]))


def _opening(report: Json, verdict: Json, advice: list[Json]) -> list[str]:
    blocks = ["\n".join(map(wrap, [full_title(report), verdict["text"], verdict["outlook"]]))]
    steps = []
    for n, step in enumerate(advice, 1):
        whose = f" ({step['question']})" if "question" in step else ""
        steps.append(wrap(f"{n}. {step['title']}{whose}. {step['text']}", indent="   "))
    return blocks + ["\n".join(["WHAT WOULD HELP MOST", *steps])] * bool(steps)


def wrap(text: str, indent: str = "") -> str:
    return textwrap.fill(printable(text), WIDTH, subsequent_indent=indent)
