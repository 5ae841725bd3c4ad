"""The analysis file: one row for each item, with its final values, ready for R, SPSS or Stata."""

from collections.abc import Iterable, Iterator, Sequence
from dataclasses import replace
from functools import lru_cache
from typing import Any, NamedTuple

from annotation.codebook import CANNOT_TELL, Question
from annotation.codebook.question import LONE_NAME
from annotation.formats.export_columns import METADATA_PREFIX
from annotation.models import Project
from transfer.exporting.columns import ITEM_COLUMNS, Columns
from transfer.exporting.finals import Final, final_values
from transfer.exporting.labels import Predictions
from transfer.exporting.sheets import Metadata, Row, Sheet
from transfer.exporting.variables import Variable, cell_of, part_variables, value_variable

# Each question remembers the cells of so many values.
_REMEMBERED = 256


class Analysis(NamedTuple):
    """A table whose columns say what they hold. Its rows can be read once."""

    variables: list[Variable]
    rows: Iterable[Row]


def build_analysis(
    project: Project, question_name: str, predictions: Predictions | None
) -> Analysis:
    """Return the analysis file for the named question, or for all."""
    names = Names()
    item = Variable(names.take("item"), "The item's id")
    questions = Columns.of(project.codebook, question_name).questions
    # Questions and their sources come by their names first, and all else gives way.
    is_plain = project.codebook.is_plain
    own = [names.take(LONE_NAME if is_plain else question.name) for question in questions]
    sources = [names.take(f"{name}_source") for name in own]
    blocks = [_Block(*named, names) for named in zip(questions, own, sources, strict=True)]
    about, metadata = item_variables(project, names), Metadata.of(project)
    extra = metadata_variables(metadata, names)

    def rows() -> Iterator[Row]:
        for (*cells, stored), finals in final_values(project, predictions):
            row = [cells[0]]
            for block in blocks:
                row += block.cells(finals[block.question.id])
            yield (*row, *[cells[place] for place in about], *metadata.cells(stored))

    asked = [variable for block in blocks for variable in block.variables]
    return Analysis([item, *asked, *about.values(), *extra], rows())


def as_sheet(analysis: Analysis, *, codes: bool) -> Sheet:
    """Return it as a plain table, with labels as names or codes and "cannot tell" left empty."""
    variables = analysis.variables
    coded = [(n, one.codes) for n, one in enumerate(variables) if codes and one.kind == "labels"]

    def rows() -> Iterator[Row]:
        for found in analysis.rows:
            row = [None if cell is CANNOT_TELL else cell for cell in found]
            for number, by_name in coded:
                row[number] = by_name.get(row[number])  # type: ignore[arg-type]
            yield row

    return Sheet([variable.name for variable in variables], rows())


class Names:
    """Hands out names that differ from each other in more than case."""

    def __init__(self) -> None:
        self._taken: set[str] = set()

    def __contains__(self, name: str) -> bool:
        return name.casefold() in self._taken

    def take(self, wanted: str) -> str:
        name, number = wanted, 1
        while name in self:
            number += 1
            name = f"{wanted}_{number}"
        self._taken.add(name.casefold())
        return name


class _Block:
    """One question's columns: its value, its source, and the parts of the value."""

    def __init__(self, question: Question, name: str, source: str, names: Names) -> None:
        self.question = question
        self._value, self._parts = value_variable(question, name), part_variables(question, name)
        self.variables = [
            self._value[0],
            Variable(source, f"{name}: where the value came from, or why there is none"),
            *(replace(part, name=names.take(part.name)) for part, _ in self._parts),
        ]
        self.cells = lru_cache(_REMEMBERED)(self._cells)

    def _cells(self, final: Final) -> list[Any]:
        parts = (cell_of(part, final.value) for part in self._parts)
        return [cell_of(self._value, final.value), final.source, *parts]


def metadata_variables(metadata: Metadata, names: Names) -> list[Variable]:
    return [
        Variable(names.take(METADATA_PREFIX * (name in names) + name), name, "metadata")
        for name in metadata.names
    ]


def item_variables(
    project: Project, names: Names, *, only: Sequence[str] = ITEM_COLUMNS
) -> dict[int, Variable]:
    """Return, by place in `ITEM_COLUMNS`, the text and the other columns that any item fills."""
    items = project.items
    filled = {
        "document": items.exclude(document=None).exists(),
        "target": items.exclude(target="").exists(),
        "date": items.exclude(date=None).exists(),
        "text": True,
    }
    return {
        ITEM_COLUMNS.index(name): Variable(
            names.take("item_" * (name in names) + name),
            f"The item's {name}",
            "date" if name == "date" else "text",
        )
        for name, is_filled in filled.items()
        if is_filled and name in only
    }
