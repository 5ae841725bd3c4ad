"""Which of a codebook's questions a table's passages answer."""

from collections.abc import Sequence
from dataclasses import replace

from annotation.codebook import Question
from annotation.errors import ChoiceError
from annotation.formats import export_columns, headers
from annotation.formats.files.column import group
from annotation.formats.files.table import Table
from annotation.formats.layouts.cells import LabelNames, split_labels
from annotation.formats.layouts.draft import Draft
from annotation.formats.layouts.question_columns import QuestionColumns
from annotation.formats.options import ReadOptions
from annotation.formats.passages.columns import LIST_HEADERS
from annotation.formats.passages.lists import holds_answers, is_list_cell, read_list

_SAMPLE = 200


def question_for(table: Table, header: str, questions: Sequence[Question]) -> Question:
    """Return the one of these questions that has most of the column's labels. Or it asks."""
    cells = table.columns[header].filled[:_SAMPLE]
    cells = [one.label for c in cells if is_list_cell(c) for one in read_list(c)] or cells
    names = {name for cell in cells for name in split_labels(cell)}
    known = [sum(map(question.has, names)) for question in questions]
    if known.count(max(known)) == 1:
        return questions[known.index(max(known))]
    choices = [question.name for question in questions]
    doubt = ChoiceError(
        f"{table.name} does not say which of {headers.listing(choices)} its passages answer: "
        "name the file after it, or choose one with --question.",
        field="question",
        choices=choices,
    )
    doubt.preview = table.preview()
    raise doubt


def claim_lists(
    table: Table,
    options: ReadOptions,
    found: dict[Question, QuestionColumns],
    questions: Sequence[Question],
) -> dict[Question, QuestionColumns]:
    """Return `found` with the lists of passages that no question is named for, such as `spans`.

    Tools call the labels beside them what they like too, so those go to the question that has them.
    """
    # An analysis file has only the number of passages under the question's name.
    found = {
        question: columns
        for question, columns in found.items()
        if question.kind != "passages" or not columns.unread
    }
    taken = {header for one in found.values() for header in one.headers}
    free = [h for h in table.columns if h not in taken and not headers.find(h, options.metadata)]
    named = [h for h in free if table.tool or headers.simple(h) in ("label", *LIST_HEADERS)]
    lists = [h for h in named if holds_answers(table.columns[h].filled)]
    for header in lists:
        if left := [one for one in questions if one.kind == "passages" and one not in found]:
            found[question_for(table, header, left)] = columns = QuestionColumns({"label": header})
            if export_columns.INDEPENDENT_SPANS in table.columns:
                columns.plain["independent_label"] = export_columns.INDEPENDENT_SPANS
    if any(one.kind == "passages" for one in found):
        for header in (h for h in table.questions if h in free and h not in lists):
            fitting = [
                one
                for one in questions
                if one.kind == "labels" and one not in found
                if Draft(table, options, LabelNames(one), "anything").holds_labels(header)
            ]
            if len(fitting) == 1:
                found[fitting[0]] = QuestionColumns({"label": header})
    return found


def beside_passages(table: Table, roles: dict[str, str], answers: list[str]) -> Table:
    """Return a table of passages less those, with one row for each of its other answers."""
    columns = {h: column for h, column in table.columns.items() if h not in roles.values()}
    keys = [columns[h].codes for h in columns if h in answers or headers.is_known(h)]
    return replace(table, columns=columns).take(group(*keys)[1])
