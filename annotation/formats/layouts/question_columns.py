"""Which of a table's columns belong to which question of a codebook."""

import re
from collections import Counter
from collections.abc import Iterator
from dataclasses import dataclass, field

from annotation.codebook import Codebook, Question
from annotation.formats import export_columns, headers
from annotation.formats.files.table import Table
from annotation.formats.headers import simple
from annotation.formats.layouts.cells import LabelNames
from annotation.formats.layouts.draft import Draft
from annotation.formats.options import ReadOptions

# An export has the answers to a question with one of these names under `label.NAME`.
_RESERVED = ("item", "text", "document", "target", "date", "annotator", "model")
_BREAK = re.compile(r"[ _.:/(\[-]+|(?<=[^\W\d_])(?=\d)|(?<=[a-z])(?=[A-Z])")


@dataclass
class QuestionColumns:
    """The headers of one question's columns."""

    # By the name that each has in a table of one question, such as `label` or `confidence`.
    plain: dict[str, str] = field(default_factory=dict)
    # By annotator.
    wide: dict[str, str] = field(default_factory=dict)
    # 0/1 columns, by label.
    flags: dict[str, str] = field(default_factory=dict)
    # Such as where an analysis file's value came from.
    unread: list[str] = field(default_factory=list)

    @property
    def headers(self) -> list[str]:
        return [*self.plain.values(), *self.wide.values(), *self.flags.values(), *self.unread]


class QuestionNames:
    """Finds a question by its name, in any case or spelling, now or formerly."""

    def __init__(self, codebook: Codebook) -> None:
        self.codebook = codebook
        self._by_simple = {simple(one.name): one for one in codebook.questions}

    def find(self, name: str) -> Question | None:
        if self.codebook.has(name):
            return self.codebook.question(name)
        return self._by_simple.get(simple(name) or name)

    def splits(self, name: str) -> Iterator[tuple[Question, str]]:
        """Yield each question that begins or ends the name, with the rest. Longest first."""
        found = [
            (question, rest.strip(" )]"))
            for gap in _BREAK.finditer(name[:200])
            for first, last in [(name[: gap.start()], name[gap.end() :])]
            for half, rest in ((first, last), (last.rstrip(")]"), first))
            if half and rest.strip(" )]") and (question := self.find(half))
        ]
        return iter(sorted(found, key=lambda pair: len(pair[1])))


def find_question_columns(
    table: Table, names: QuestionNames, options: ReadOptions
) -> dict[Question, QuestionColumns]:
    """Return the columns of each question that the table has, in the codebook's order."""
    found = {question: QuestionColumns() for question in names.codebook.questions}
    if pairs := _pairs_in_order(table, names.codebook, options):
        return pairs
    given = [*options.metadata, *(getattr(options, role) for role in _RESERVED[:-1])]
    free = [h for h in table.columns if h not in {table.find(one) for one in given if one}]
    left = []
    # `label.NAME` comes first, since NAME alone then means something else.
    for header in sorted(free, key=lambda header: not header.startswith("label.")):
        role, _, name = header.partition(".")
        question = names.find(header)
        if role in export_columns.QUESTION_COLUMNS and (owner := names.find(name)):
            found[owner].plain[role] = header
        elif question and _holds_answers(table, options, header, question, found[question]):
            found[question].plain.setdefault("label", header)
        elif " by " in header and (owner := names.find(header.partition(" by ")[0])):
            found[owner].wide[header.partition(" by ")[2]] = header
        elif not header.startswith(export_columns.METADATA_PREFIX):
            left.append(header)
    _add_compound_headers(found, table, names, options, left)
    return {
        question: columns
        for question, columns in found.items()
        if "label" in columns.plain or columns.wide or columns.flags
    }


def _holds_answers(
    table: Table, options: ReadOptions, header: str, question: Question, known: QuestionColumns
) -> bool:
    """Whether the column named after a question is its own. `target` may be the item's."""
    if simple(header) not in _RESERVED:
        return True
    is_possible = simple(header) not in ("item", "annotator") and question.kind == "labels"
    draft = Draft(table, options, LabelNames(question, options.map), "anything")
    return is_possible and "label" not in known.plain and draft.holds_labels(header)


def _pairs_in_order(
    table: Table, codebook: Codebook, options: ReadOptions
) -> dict[Question, QuestionColumns]:
    """Return ReCal2's columns, which have no header: a pair for each question that is measured."""
    measured = [question for question in codebook.in_use if question.kind != "text"]
    numbered = [f"column {n + 1}" for n in range(2 * len(measured))]
    if len(measured) < 2 or list(table.columns) != numbered or options.layout not in ("", "pairs"):
        return {}
    return {
        question: QuestionColumns(wide={"first": first, "second": second})
        for question, first, second in zip(measured, numbered[::2], numbered[1::2], strict=True)
    }


def _add_compound_headers(
    found: dict[Question, QuestionColumns],
    table: Table,
    names: QuestionNames,
    options: ReadOptions,
    left: list[str],
) -> None:
    """Add those such as `frames_Economy`, `tone_confidence` and `tone_Ana`."""
    has_rater = bool(options.annotator or options.annotator_name) or any(
        headers.matching(role, left) for role in ("annotator", "model")
    )
    has_model = bool(headers.matching("model", left))
    people: dict[Question, dict[str, str]] = {}
    for header in left:
        for question, rest in names.splits(header):
            draft = Draft(table, options, LabelNames(question, options.map), "anything")
            columns = found[question]
            if (label := draft.label_in(rest)) and draft.is_yes_no(header) and question.multiple:
                columns.flags[label] = header
            elif simple(rest) == "source" and export_columns.marks_a_model(table.columns[header]):
                columns.plain[export_columns.LABEL_SOURCE] = header
            elif simple(rest) == "source":
                columns.unread.append(header)
            elif simple(rest) == "confidence":
                columns.plain["confidence"] = header
            elif has_model and simple(rest) in headers.SYNONYMS["reason"]:
                columns.plain["reason"] = header
            elif has_rater or not (
                draft.holds_labels(header) or not any(table.columns[header].values)
            ):
                continue
            elif headers.is_gold(rest):
                columns.plain.setdefault("label", header)
            elif not headers.is_no_coder(rest) and not headers.is_remark(rest):
                people.setdefault(question, {})[rest] = header
            break
    times = Counter(name for by_name in people.values() for name in by_name)
    for question, by_name in people.items():
        # Any column looks like a number or a text, so there the name must be known from another.
        is_sure = question.kind == "labels" and len(by_name) > 1
        is_alone = len(people) == 1 and len(by_name) > 1 and question.kind != "text"
        found[question].wide |= {
            name: header
            for name, header in by_name.items()
            if is_sure or is_alone or times[name] > 1
        }
