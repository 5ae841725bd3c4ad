"""Saving a codebook as a workbook, which loads back with every setting."""

import io
from collections.abc import Iterator
from dataclasses import asdict
from typing import Any

from annotation.codebook import SEPARATOR, Codebook, Question, spec
from annotation.codebook.question_spec import question_to_spec
from annotation.errors import InputError

_MAX_EXCEL_CELL = 32_000
# The headers of each sheet, with the widths of their columns.
_QUESTION = {"question": 18}
_LABELS = {"group": 22, "label": 28, "definition": 60, "examples": 60, "key": 6, "valence": 9}
_LABELS |= {"value": 7, "retired": 9, "merged into": 22, "former names": 22, "label id": 9}
_SETTINGS = {"setting": 24, "value": 110}
_DIFFERENCES = {"label": 34, "other label": 34, "distance": 10}
_WIDE_SETTINGS = {"question": 18, "prompt": 44, "help": 44, "ask if": 24}
_OF_A_LONE_QUESTION = (
    *("multiple", "allow_none", "cannot_tell", "scale", "set_distance", "prompt", "help"),
    "group_word",
)

Rows = list[list[Any]]


def as_workbook(codebook: Codebook) -> bytes:
    import xlsxwriter

    file = io.BytesIO()
    with xlsxwriter.Workbook(file, {"in_memory": True}) as book:
        # Cells are formatted as text, so that a label such as 010 or =A stays as it is typed.
        text = {"num_format": "@", "text_wrap": True, "valign": "top"}
        plain, bold = book.add_format(text), book.add_format(text | {"bold": True})
        for title, (widths, rows) in _sheets(codebook).items():
            sheet = book.add_worksheet(title)
            sheet.freeze_panes(1, 0)
            for column, width in enumerate(widths.values()):
                sheet.set_column(column, column, width, plain)
            for number, row in enumerate([[*widths], *rows]):
                for column, cell in enumerate(map(_to_text, row)):
                    if len(cell) > _MAX_EXCEL_CELL:
                        raise InputError(
                            f'Row {number + 1} of "{title}" is too long for Excel: save as YAML.'
                        )
                    sheet.write_string(number, column, cell, plain if number else bold)
    return file.getvalue()


def _sheets(codebook: Codebook) -> dict[str, tuple[dict[str, int], Rows]]:
    settings: dict[str, Any] = {"name": codebook.name, "guidelines": codebook.guidelines}
    if "questions" not in spec.to_spec(codebook):
        question = codebook.question()
        settings |= {name: getattr(question, name) for name in _OF_A_LONE_QUESTION}
        return {
            "Labels": (_LABELS, [*_label_rows(question)]),
            "Settings": (_SETTINGS, [*_setting_rows(settings | asdict(question.tree_distances))]),
            "Differences": (_DIFFERENCES, _difference_rows(question)),
        }
    questions = codebook.questions
    described = [_describe_question(codebook, question) for question in questions]
    widths = {header: _WIDE_SETTINGS.get(header, 11) for header in described[0]}
    labels = [[one.name, *row] for one in questions for row in _label_rows(one)]
    differences = [[one.name, *row] for one in questions for row in _difference_rows(one)]
    return {
        "Questions": (widths, [[*one.values()] for one in described]),
        "Labels": (_QUESTION | _LABELS, labels),
        "Settings": (_SETTINGS, [*_setting_rows(settings)]),
        "Differences": (_QUESTION | _DIFFERENCES, differences),
    }


def _describe_question(codebook: Codebook, question: Question) -> dict[str, Any]:
    """Return the question's row by header. Settings that its kind does not have are empty."""
    own = question_to_spec(question)
    conditions = (
        f"{codebook.by_id[one.question].name} = {SEPARATOR.join(one.names)}"
        for one in question.ask_if
    )
    row = {
        "question": question.name,
        "prompt": question.prompt,
        "help": question.help,
        "ask_if": "\n".join(conditions),
        "kind": question.kind,
        **{name: own.get(name) for name in ("multiple", "allow_none", "scale", "min", "max")},
        **{name: getattr(question, name) for name in ("required", "cannot_tell", "retired")},
        "overlap": own.get("overlap"),
        "set_distance": own.get("set_distance"),
        "group_word": own.get("group_word"),
        **{key: own.get("tree_distances", {}).get(key) for key in asdict(question.tree_distances)},
        "former_names": "\n".join(question.former_names),
        "question_id": question.id,
    }
    return {name.replace("_", " "): cell for name, cell in row.items()}


def _label_rows(question: Question) -> Iterator[list[Any]]:
    for groups, node in question.walk():
        target = question.categories.get(node.merged_into or 0)
        yield [
            SEPARATOR.join([*groups, node.name] if node.children else groups),
            "" if node.children else node.name,
            node.definition,
            "\n".join(" ".join(example.split("\n")) for example in node.examples),
            node.key,
            "yes" * node.valence,
            node.value,
            "yes" * node.retired,
            target.name if target else "",
            "\n".join(node.former_names),
            node.id,
        ]


def _difference_rows(question: Question) -> Rows:
    return question_to_spec(question).get("differences", [])


def _setting_rows(settings: dict[str, Any]) -> Iterator[list[Any]]:
    """Yield a row for each setting. Long guidelines go on over several."""
    for name, value in settings.items():
        text = _to_text(value)
        for start in range(0, len(text) or 1, _MAX_EXCEL_CELL):
            yield [name, text[start : start + _MAX_EXCEL_CELL]]


def _to_text(cell: Any) -> str:
    if isinstance(cell, bool):
        return "yes" if cell else "no"
    return "" if cell is None else str(cell).removesuffix(".0" if isinstance(cell, float) else "")
