"""One question's columns as a plain table, which the detectors then read like any other."""

from collections.abc import Collection
from dataclasses import replace
from typing import NamedTuple

import numpy as np

from annotation.codebook import NONE_APPLIES, Question
from annotation.formats import export_columns, headers
from annotation.formats.export_columns import NOT_ASKED
from annotation.formats.files.column import Column, Mask
from annotation.formats.files.table import Table
from annotation.formats.layouts.cells import LabelNames, split_labels
from annotation.formats.layouts.question_columns import QuestionColumns
from annotation.formats.options import ReadOptions


class QuestionTable(NamedTuple):
    """One question's share of a table, and how to read it."""

    table: Table
    options: ReadOptions


def for_question(
    table: Table, options: ReadOptions, question: Question, beside: Collection[int] = ()
) -> QuestionTable:
    """Return a table to be read for one question, whose empty cells mean what it allows.

    `beside` are the ids of the questions whose answers the same rows held.
    """
    may_be_unasked = any(one.question not in beside for one in question.ask_if)
    says_none = NONE_APPLIES in table.columns.get("label", Column.repeat("", 0)).values
    if not question.allow_none and options.empty_means_none:
        options = replace(options, empty="", empty_is_none=False)
    if not options.empty_means_none and (
        not question.required or may_be_unasked or says_none or "basis" in table.columns
    ):
        options = replace(options, empty="missing")
    if options.layout == "file-per-variable":
        options = replace(options, layout="")
    missing, renames = (*options.missing, NOT_ASKED), _renames_for(question, options)
    return QuestionTable(table, replace(options, missing=missing, map=renames))


def _renames_for(question: Question, options: ReadOptions) -> tuple[str, ...]:
    """Return those of `--map` that fit the question: `1=Yes` leaves a scale's 1 alone."""
    names = LabelNames(question)
    return tuple(
        rename
        for rename in options.map
        for old, _, new in [rename.rpartition("=")]
        if not names.is_answer(old) or (new and names.is_answer(new))
    )


def from_columns(
    table: Table, options: ReadOptions, question: Question, found: dict[Question, QuestionColumns]
) -> QuestionTable:
    """Return the table with this question's columns under their plain names, and no other's."""
    mine = found[question]
    taken = {header for one in found.values() for header in one.headers}
    notices = list(table.notices)
    if unknown := [header for header in table.questions if header not in taken]:
        notices.append(f"The codebook has no question for {headers.listing(unknown)}: left out.")
    renamed = {name: h for name, h in mine.plain.items() if name not in export_columns.GOLD_COLUMNS}
    options = replace(options, label="", wide=(), label_columns=())
    if mine.wide:
        renamed = {"gold" if name == "label" else name: h for name, h in renamed.items()}
        renamed |= mine.wide
        options = replace(options, wide=tuple(mine.wide))
        # In an export, a column that only ever says "Yes" is no column of ticks.
        if all(" by " in h for h in mine.wide.values()) and not options.empty_means_none:
            options = replace(options, empty="missing")
    elif "label" in renamed:
        options = replace(options, label="label")
    else:
        renamed |= mine.flags
        options = replace(options, label_columns=tuple(mine.flags))
    columns = {
        export_columns.METADATA_PREFIX * (header in renamed) + header: column
        for header, column in table.columns.items()
        if header not in taken and header not in table.questions
    }
    columns |= {name: table.columns[header] for name, header in renamed.items()}
    if "label" in renamed and "" in columns["label"].values:
        columns["label"] = with_unasked(columns["label"], table, options, question, found)
    value_labels = {h: names for h, names in table.value_labels.items() if h in columns}
    value_labels |= {
        n: table.value_labels[h] for n, h in renamed.items() if h in table.value_labels
    }
    plain = replace(
        table, columns=columns, notices=notices, questions=[], value_labels=value_labels
    )
    return for_question(plain, options, question, [one.id for one in found])


def with_unasked(
    labels: Column,
    table: Table,
    options: ReadOptions,
    question: Question,
    found: dict[Question, QuestionColumns],
) -> Column:
    """Return a question's labels, with "(not asked)" in the empty cells that mean that."""
    asked = Column(["", "1"], _is_asked(table, options, question, found).astype(np.int32))
    return Column.combine(
        [labels, asked], lambda cell, is_asked: cell or ("" if is_asked else NOT_ASKED)
    )


def _is_asked(
    table: Table, options: ReadOptions, question: Question, found: dict[Question, QuestionColumns]
) -> Mask:
    """Return the rows that answer any question, and whose earlier answers lead to this one."""
    cells = {
        q: table.columns[one.plain["label"]] for q, one in found.items() if "label" in one.plain
    }
    asked = np.logical_or.reduce([column.where(bool) for column in cells.values()])
    asked |= len(cells) == 1
    for earlier, column in cells.items():
        names = LabelNames(earlier, _renames_for(earlier, options))
        for condition in (one for one in question.ask_if if one.question == earlier.id):
            leading = {
                cell
                for cell in filter(names.is_answer, column.values)
                for given in [[n for n in split_labels(names.tidy(cell)) if names.knows(n)]]
                if condition.is_met(tuple(earlier.find(name).id for name in given))
            }
            asked &= column.where(leading.__contains__)
    return asked
