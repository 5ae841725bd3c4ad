"""The variables that one question gives the analysis file, and their cells for a value."""

from collections.abc import Callable, Mapping
from dataclasses import dataclass, field, replace
from typing import Any, Literal

from annotation.codebook import CANNOT_TELL, SEPARATOR, Label, LabelIds, Passages, Question, Value
from annotation.codebook.codes import label_codes
from annotation.codebook.levels import levels, title_of_level
from annotation.codebook.question import NONE_APPLIES, category_id
from transfer.exporting.sheets import value_cell

_MEASURES = {"nominal": "nominal", "ordinal": "ordinal", "interval": "scale", "ratio": "scale"}
_TICKS = {"No": 0, "Yes": 1}


@dataclass(frozen=True)
class Variable:
    """A column of the analysis file."""

    name: str
    title: str
    # The cells of labels are their names. Those of metadata are text, which may spell numbers.
    kind: Literal["text", "labels", "number", "date", "metadata"] = "text"
    # The number that stands for each label.
    codes: Mapping[str, float] = field(default_factory=dict)
    measure: str = "nominal"
    # Whether a cell can be `CANNOT_TELL`.
    cannot_tell: bool = False


# A variable, and what gives its cell for a value.
Derived = tuple[Variable, Callable[[Any], Any]]


def value_variable(question: Question, name: str) -> Derived:
    """Return the variable that holds the question's whole value."""
    title = question.prompt or question.name

    def cell(value: Value) -> Any:
        return value_cell(question, value)

    if question.kind == "text":
        return Variable(name, title), cell
    if question.kind == "passages":
        return _count(question, name, f"{name}: the number of passages", set(question.position))
    if question.kind == "number":
        return Variable(name, title, "number", {}, "scale", question.cannot_tell), cell
    return _labelled(question, name, title, _codes(question), _MEASURES[question.scale]), cell


def part_variables(question: Question, name: str) -> list[Derived]:
    """Return a variable for each level of a tree, and a 0/1 variable for each label of a set.

    Passages give the count of each label.
    """
    if question.kind == "passages":
        return [
            _count(question, f"{name}_{one.name}", f"{name}: passages of {one.name}", {one.id})
            for one in question.labels
        ]
    if question.kind != "labels":
        return []
    depth = max(len(label.groups) for label in question.labels)
    return [
        *(_level(question, name, level) for level in levels(question)),
        *(_subgroup(question, name, number) for number in range(1, depth)),
        *(_tick(question, name, label) for label in question.labels if question.multiple),
    ]


def _labelled(
    question: Question, name: str, title: str, codes: Mapping[str, float], measure: str = "nominal"
) -> Variable:
    if question.multiple:
        return Variable(name, title)
    return Variable(name, title, "labels", codes, measure, question.cannot_tell)


def _codes(question: Question) -> dict[str, float]:
    """Return the code for each cell that a single choice can have."""
    found = label_codes(question).items()
    return {question.format(labels): code for labels, code in found if labels != CANNOT_TELL}


def _level(question: Question, name: str, key: str) -> Derived:
    level, title = levels(question)[key], f"{name}: {title_of_level(question, key).lower()}"

    def cell(labels: LabelIds) -> str | None:
        is_known = all(id in level.coarse_id for id in labels)
        return level.question.format(level.project(labels)) if is_known else None

    return _labelled(question, f"{name}_{key}", title, _codes(level.question)), cell


def _subgroup(question: Question, name: str, depth: int) -> Derived:
    """Return the variable for the groups that lie this far below the factors."""

    def group_of(label: Label) -> str:
        return (*label.groups, label.node.name)[min(depth, len(label.groups))]

    def cell(labels: LabelIds) -> str:
        names = {group_of(question.label(id)) for id in labels}
        return SEPARATOR.join(sorted(names, key=codes.__getitem__)) or NONE_APPLIES

    names = dict.fromkeys([NONE_APPLIES, *map(group_of, question.labels)])
    codes = {group: code for code, group in enumerate(names)}
    title = f"{name}: level {depth + 1}"
    return _labelled(question, f"{name}_level{depth + 1}", title, codes), cell


def _count(question: Question, name: str, title: str, labels: set[int]) -> Derived:
    def cell(passages: Passages) -> int:
        return sum(one.label in labels for one in passages)

    return Variable(name, title, "number", {}, "scale", question.cannot_tell), cell


def _tick(question: Question, name: str, label: Label) -> Derived:
    def cell(labels: LabelIds) -> int | None:
        # With its valence unknown, a category may or may not be this label.
        unknown = (id for id in labels if id in question.unknown_labels)
        return None if label.node.id in map(category_id, unknown) else int(label.id in labels)

    title = f"{name}: {label.name}"
    variable = Variable(f"{name}_{label.name}", title, "number", _TICKS)
    return replace(variable, cannot_tell=question.cannot_tell), cell


def cell_of(derived: Derived, value: Value | None) -> Any:
    """Return the variable's cell. "Cannot tell" stays `CANNOT_TELL`, for the writer to mark."""
    variable, cell = derived
    if value == CANNOT_TELL:
        return None if variable.kind == "text" else CANNOT_TELL
    return None if value is None else cell(value)
