"""Tables for a codebook of several questions, each split into a plain table for each question."""

from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import replace
from pathlib import PurePosixPath
from typing import NamedTuple

import numpy as np

from annotation.codebook import NONE_APPLIES, Codebook, Question
from annotation.errors import ChoiceError, InputError
from annotation.formats import headers, limits, own
from annotation.formats.cells import LabelNames, split_labels
from annotation.formats.column import Column, Mask
from annotation.formats.files.table import Table
from annotation.formats.layouts.annotator_tables import rater_headers, with_annotators
from annotation.formats.layouts.draft import Need
from annotation.formats.layouts.question_columns import (
    QuestionColumns,
    QuestionNames,
    find_question_columns,
)
from annotation.formats.options import ReadOptions
from annotation.formats.variables import Variable, only_variable, variables_of

_NOT_ASKED = "(not asked)"


class Part(NamedTuple):
    """One question's share of a table, and how to read it."""

    table: Table
    options: ReadOptions


class QuestionReader:
    def __init__(self, codebook: Codebook, options: ReadOptions, need: Need = "anything") -> None:
        self.codebook, self.names, self.need = codebook, QuestionNames(codebook), need
        self.chosen = self.names.find(options.question or options.label or " ")
        if options.question and not self.chosen:
            codebook.question(options.question)
        is_name = self.chosen is self.names.find(options.label or " ")
        self.options = replace(options, question="", label="" if is_name else options.label)

    def join_annotators(self, name: str, tables: list[Table]) -> list[Table]:
        """Return the tables, with those that are one annotator's each made into one."""
        groups: dict[Question | None, list[Table]] = {}
        others = []
        for table in tables:
            if self.columns(table) or self.question_column(table):
                groups.setdefault(None, []).append(table)
            elif question := self._question_in_name(table.name) or self._only_question(table):
                groups.setdefault(question, []).append(table)
            else:
                others.append(table)
        for question, group in groups.items():
            found = [set(self.columns(table)) for table in group]
            # Files that hold a different question each are no team.
            is_apart = sum(map(len, found)) == len(set[Question]().union(*found)) > 1
            if is_apart and self.options.annotator_name:
                others += [t for one in group for t in with_annotators(name, [one], self.options)]
            elif is_apart:
                others += group
            else:
                joined = with_annotators(name, group, self.options, question)
                others += [self._for_question(table, question, group) for table in joined]
        return others

    def _for_question(self, table: Table, question: Question | None, group: list[Table]) -> Table:
        """Mark a table as this question's. The file `tone_Ana` is Ana's."""
        if question is None:
            return table
        if table.files is not None and len(group) > 1:
            people = table.columns["annotator"].map(
                lambda name: next((rest for _, rest in self.names.splits(name)), name)
            )
            table = replace(table, columns=table.columns | {"annotator": people})
        return replace(table, question=question.name)

    def all_variables(
        self, name: str, tables: list[Table], notices: list[str]
    ) -> dict[str, Variable]:
        """Return each question that any of the tables answers, in the codebook's order."""
        found = {
            one.name: Variable(name, self.need, list(notices)) for one in self.codebook.questions
        }
        for table in self.join_annotators(name, tables):
            for key, variable in self.variables(table, self.options).items():
                found[key].parts += variable.parts
        if answered := {key: variable for key, variable in found.items() if variable.parts}:
            return answered
        raise self.nothing_in(name)

    def nothing_in(self, name: str) -> InputError:
        wanted = [one.name for one in ([self.chosen] if self.chosen else self.codebook.in_use)]
        return InputError(f"{name} has no column for {headers.listing(wanted)}.", field="question")

    def columns(self, table: Table) -> dict[Question, QuestionColumns]:
        return find_question_columns(table, self.names, self.options)

    def variables(self, table: Table, options: ReadOptions) -> dict[str, Variable]:
        """Return each question that the table answers, by name. With none, it holds texts."""
        found = {}
        options = replace(options, question="", label=options.label and self.options.label)
        for question, part in self._split(own.without_remarks(table), options).items():
            with naming(question.name):
                plain = part.table.with_labels_of(question)
                one = variables_of(table.name, [plain], part.options, question, self.need)
                found[question.name] = only_variable(one)
        return found

    def _split(self, table: Table, options: ReadOptions) -> dict[Question, Part]:
        if options.texts_only:
            return {}
        columns, chosen = self.columns(table), self.chosen
        by_row = self._by_row(table)
        says_where = options.label or options.wide or options.label_columns
        if by_row:
            parts = {one: _part(rows, options, one) for one, rows in by_row.items()}
        elif columns and not (chosen and says_where):
            parts = {one: _own_columns(table, options, one, columns) for one in columns}
        elif question := self.names.find(table.question or " ") or self._only_question(table):
            others = {h for one in columns.values() for h in one.headers}
            others -= {table.find(h) for h in (options.label, *options.wide) if h}
            kept = {h: column for h, column in table.columns.items() if h not in others}
            parts = {question: _part(replace(table, columns=kept), options, question)}
        elif _has_labels(table, options):
            names = [one.name for one in self.codebook.in_use]
            doubt = ChoiceError(
                f"{table.name} does not say which of {headers.listing(names)} it answers: name its "
                "columns or the file after them, or choose one with --question.",
                field="question",
                choices=names,
            )
            doubt.preview = table.preview()
            raise doubt
        else:
            return {}
        return {one: part for one, part in parts.items() if chosen in (None, one)}

    def _only_question(self, table: Table) -> Question | None:
        """Return the question of a table that has labels and names none, if there is no doubt."""
        lone = self.codebook.in_use[0] if len(self.codebook.in_use) == 1 else None
        is_bare = not any(headers.matching(role, [*table.columns]) for role in ("text", "date"))
        if _has_labels(table, self.options):
            return self.chosen or lone
        return self.chosen if is_bare or self.need == "answers" else None

    def _question_in_name(self, name: str) -> Question | None:
        """Such as in `tone.csv`, `tone_Ana.csv` or `tone/Ana.csv`."""
        path = PurePosixPath(name)
        for part in (name, path.stem, path.parent.name):
            if part and (question := self.names.find(part)):
                return question
        return next((question for question, _ in self.names.splits(path.stem)), None)

    def question_column(self, table: Table) -> str:
        """Return the header of the column that names each row's question, if there is one."""
        for header in headers.variable_columns([*table.columns]):
            cells = table.columns[header].filled[: limits.MAX_VARIABLES]
            if not self.names.find(header) and any(map(self.names.find, cells)):
                return header
        return ""

    def _by_row(self, table: Table) -> dict[Question, Table]:
        if not (header := self.question_column(table)):
            return {}
        column = table.columns[header]
        cells: dict[Question | None, set[str]] = {}
        for name in column.filled:
            cells.setdefault(question := self.names.find(name), set()).add(name)
            if not question and not self.chosen:
                with _in_row(table, column.first_row(name)):
                    self.codebook.question(name)
        rest = replace(table, columns={h: c for h, c in table.columns.items() if h != header})
        self._check_unnamed(rest, ~column.where(bool), header)
        present = [one for one in self.codebook.questions if one in cells]
        # A row that names no question lists an item or a skip, and goes with the first.
        cells[present[0]].add("")
        return {one: rest.take(column.where(cells[one].__contains__)) for one in present}

    def _check_unnamed(self, table: Table, is_unnamed: Mask, header: str) -> None:
        for label in headers.matching("label", [*table.columns])[:1]:
            has_label = table.columns[label].where(lambda cell: cell not in ("", own.SKIPPED))
            if (rows := np.flatnonzero(is_unnamed & has_label)).size:
                with _in_row(table, int(rows[0])):
                    raise InputError(f'it has a label, but "{header}" is empty.')


@contextmanager
def naming(name: str) -> Iterator[None]:
    """Say in an error which question or variable it is about, if that has a name."""
    try:
        yield
    except InputError as error:
        if name:
            error.args = (f'In "{name}": {error}',)
        raise


@contextmanager
def _in_row(table: Table, row: int) -> Iterator[None]:
    try:
        yield
    except InputError as error:
        raise InputError(f"{table.name}, row {table.lines[row]}: {error}") from None


def _has_labels(table: Table, options: ReadOptions) -> bool:
    names = [header for header in table.columns if not headers.find(header, options.metadata)]
    return bool(
        table.questions
        or options.label
        or options.wide
        or options.label_columns
        or options.annotator
        or set(rater_headers(table)) & set(names)
        or headers.coder_columns(names)
        or any(headers.simple(header) in headers.SURE_LABELS for header in names)
        or any(header.startswith(own.WIDE_PREFIX) for header in names)
    )


def _part(table: Table, options: ReadOptions, question: Question) -> Part:
    """Return a table to be read for one question, whose empty cells mean what it allows."""
    says_none = NONE_APPLIES in table.columns.get("label", Column.repeat("", 0)).values
    if not question.allow_none and options.empty_means_none:
        options = replace(options, empty="", empty_is_none=False)
    if not options.empty_means_none and (
        not question.required or says_none or "basis" in table.columns
    ):
        options = replace(options, empty="missing")
    if options.layout == "file-per-variable":
        options = replace(options, layout="")
    return Part(table, replace(options, missing=(*options.missing, _NOT_ASKED)))


def _own_columns(
    table: Table, options: ReadOptions, question: Question, found: dict[Question, QuestionColumns]
) -> Part:
    """Return the table with this question's columns under their plain names, and no other's."""
    mine = found[question]
    taken = {header for one in found.values() for header in one.headers}
    notices = list(table.notices)
    if unknown := [header for header in table.questions if header not in taken]:
        notices.append(f"The codebook has no question for {headers.listing(unknown)}: left out.")
    renamed = {name: h for name, h in mine.plain.items() if name not in own.GOLD_COLUMNS}
    options = replace(options, label="", wide=(), label_columns=())
    if mine.wide:
        renamed = {"gold" if name == "label" else name: h for name, h in renamed.items()}
        renamed |= mine.wide
        options = replace(options, wide=tuple(mine.wide))
    elif "label" in renamed:
        options = replace(options, label="label")
    else:
        renamed |= mine.flags
        options = replace(options, label_columns=tuple(mine.flags))
    columns = {
        own.METADATA_PREFIX * (header in renamed) + header: column
        for header, column in table.columns.items()
        if header not in taken and header not in table.questions
    }
    columns |= {name: table.columns[header] for name, header in renamed.items()}
    if "label" in renamed and "" in columns["label"].values:
        asked = Column(["", "1"], _is_asked(table, options, question, found).astype(np.int32))
        columns["label"] = Column.combine(
            [columns["label"], asked],
            lambda cell, is_asked: cell or ("" if is_asked else _NOT_ASKED),
        )
    value_labels = {h: names for h, names in table.value_labels.items() if h in columns}
    value_labels |= {
        n: table.value_labels[h] for n, h in renamed.items() if h in table.value_labels
    }
    plain = replace(
        table, columns=columns, notices=notices, questions=[], value_labels=value_labels
    )
    return _part(plain, options, question)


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
        names = LabelNames(earlier, options.map)
        for condition in (one for one in question.ask_if if one.question == earlier.id):
            leading = {
                cell
                for cell in filter(names.is_answer, column.values)
                for given in [[n for n in split_labels(names.tidy(cell)) if names.knows(n)]]
                if condition.is_met(tuple(earlier.find(name).id for name in given))
            }
            asked &= column.where(leading.__contains__)
    return asked
