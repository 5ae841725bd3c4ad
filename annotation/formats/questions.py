"""Tables for a codebook of several questions, each split into a plain table for each question."""

from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import replace
from pathlib import PurePosixPath

import numpy as np

from annotation.codebook import Codebook, Question
from annotation.errors import ChoiceError, InputError
from annotation.formats import export_columns, headers, limits
from annotation.formats.files.column import Mask
from annotation.formats.files.table import Table
from annotation.formats.layouts.annotator_tables import rater_headers, with_annotators
from annotation.formats.layouts.draft import Need
from annotation.formats.layouts.question_columns import (
    QuestionColumns,
    QuestionNames,
    find_question_columns,
)
from annotation.formats.layouts.question_tables import (
    QuestionTable,
    for_question,
    from_columns,
    with_unasked,
)
from annotation.formats.options import ReadOptions
from annotation.formats.passages.claims import beside_passages, claim_lists, question_for
from annotation.formats.passages.columns import passage_roles
from annotation.formats.variables import Variable, naming, only_variable, variables_of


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
            if self._passage_roles(table) and not self.question_column(table):
                groups.setdefault(self._question_of_passages(table), []).append(table)
            elif self.columns(table) or self.question_column(table):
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
                others += [self._marked(table, question, group) for table in joined]
        return others

    def _marked(self, table: Table, question: Question | None, group: list[Table]) -> Table:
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
        unlabelled = []
        for table in self.join_annotators(name, tables):
            variables = self.variables(table, self.options)
            unlabelled += [] if variables else [table]
            for key, variable in variables.items():
                found[key].parts += variable.parts
        options = replace(self.options, texts_only=True, label="")
        for question in self.codebook.with_passages:
            found[question.name].parts += [
                part
                for table in unlabelled
                if found[question.name].parts and _has_texts(table, options)
                for variable in variables_of(name, [table], options, None).values()
                for part in variable.parts
            ]
        if answered := {key: variable for key, variable in found.items() if variable.parts}:
            return answered
        raise self.nothing_in(name)

    def nothing_in(self, name: str) -> InputError:
        wanted = [one.name for one in ([self.chosen] if self.chosen else self.codebook.in_use)]
        return InputError(f"{name} has no column for {headers.listing(wanted)}.", field="question")

    def columns(self, table: Table) -> dict[Question, QuestionColumns]:
        found = find_question_columns(table, self.names, self.options)
        if not self.codebook.with_passages:
            return found
        named = (
            self.chosen,
            self.names.find(table.question or " "),
            self._question_in_name(table.name),
        )
        owner = next((one for one in named if one and one.kind == "passages"), None)
        open_to = [q for q in self.codebook.in_use if q.kind != "passages" or owner in (None, q)]
        return claim_lists(table, self.options, found, open_to)

    def _passage_roles(self, table: Table) -> dict[str, str]:
        """Return the columns of a table with a row for each passage, or else nothing."""
        if not self.codebook.with_passages:
            return {}
        named = [h for h in table.columns if self.names.find(h) in self.codebook.with_passages]
        options = replace(self.options, label=self.options.label or next(iter(named), ""))
        return passage_roles(table, options, is_expected=True)

    def _question_of_passages(self, table: Table) -> Question:
        header = self._passage_roles(table)["label"]
        named = (self.names.find(table.question or " "), self.names.find(header), self.chosen)
        for question in (*named, self._question_in_name(table.name)):
            if question and question.kind == "passages":
                return question
        return question_for(table, header, self.codebook.with_passages)

    def _with_passages(
        self, table: Table, options: ReadOptions, roles: dict[str, str]
    ) -> dict[Question, QuestionTable]:
        """Split a table of passages, whose rows may repeat the answers to other questions."""
        question = self._question_of_passages(table)
        beside = {
            one: found
            for one, found in self.columns(table).items()
            if set(roles.values()).isdisjoint(found.headers)
        }
        answers = [header for found in beside.values() for header in found.headers]
        kept = {h: column for h, column in table.columns.items() if h not in answers}
        if any("label" in found.plain for found in beside.values()):
            label = roles["label"]
            kept[label] = with_unasked(kept[label], table, options, question, beside)
        own = replace(options, label=roles["label"], layout="passages")
        parts = {question: for_question(replace(table, columns=kept), own, question)}
        rest = beside_passages(table, roles, answers) if beside else table
        return {one: from_columns(rest, options, one, beside) for one in beside} | parts

    def variables(self, table: Table, options: ReadOptions) -> dict[str, Variable]:
        """Return each question that the table answers, by name. With none, it holds texts."""
        if not len(table):
            raise InputError(f"{table.name} has a header but no rows.")
        found = {}
        options = replace(options, question="", label=options.label and self.options.label)
        for question, part in self._split(export_columns.without_remarks(table), options).items():
            with naming(question.name):
                plain = part.table.with_labels_of(question)
                one = variables_of(table.name, [plain], part.options, question, self.need)
                found[question.name] = only_variable(one)
        return found

    def _split(self, table: Table, options: ReadOptions) -> dict[Question, QuestionTable]:
        if options.texts_only:
            return {}
        columns, chosen = self.columns(table), self.chosen
        by_row = self._by_row(table)
        says_where = options.label or options.wide or options.label_columns
        if by_row:
            parts = {one: for_question(rows, options, one) for one, rows in by_row.items()}
        elif roles := self._passage_roles(table):
            parts = self._with_passages(table, options, roles)
        elif columns and not (chosen and says_where):
            parts = {one: from_columns(table, options, one, columns) for one in columns}
        elif question := self.names.find(table.question or " ") or self._only_question(table):
            others = {h for one in columns.values() for h in one.headers}
            others -= {table.find(h) for h in (options.label, *options.wide) if h}
            kept = {h: column for h, column in table.columns.items() if h not in others}
            parts = {question: for_question(replace(table, columns=kept), options, question)}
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
        if self.chosen and self.chosen.kind == "passages":
            return None
        return self.chosen if is_bare or self.need == "answers" else None

    def _question_in_name(self, name: str) -> Question | None:
        """Return the question in a name such as `tone.csv`, `tone_Ana.csv` or `tone/Ana.csv`."""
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
            has_label = table.columns[label].where(
                lambda cell: cell not in ("", export_columns.SKIPPED)
            )
            if (rows := np.flatnonzero(is_unnamed & has_label)).size:
                with _in_row(table, int(rows[0])):
                    raise InputError(f'it has a label, but "{header}" is empty.')


@contextmanager
def _in_row(table: Table, row: int) -> Iterator[None]:
    try:
        yield
    except InputError as error:
        raise InputError(f"{table.name}, row {table.lines[row]}: {error}") from None


def _has_texts(table: Table, options: ReadOptions) -> bool:
    return bool(headers.matching("text", [*table.columns]) or table.find(options.text or " "))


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
        or any(header.startswith(export_columns.WIDE_PREFIX) for header in names)
    )
