"""Which questions an exported table holds, and how their columns are headed.

A table of one question has a column `label`, and others such as `basis`. With several, these are
`NAME` and `basis.NAME` for each question.
"""

from collections.abc import Iterable, Sequence
from dataclasses import dataclass

from annotation.codebook import Codebook, Question
from annotation.formats import export_columns
from annotation.formats.headers import simple

ITEM_COLUMNS = ("item", "text", "document", "target", "date")
_PREFIXES = (
    *(f"{column}." for column in export_columns.QUESTION_COLUMNS),
    export_columns.METADATA_PREFIX,
)
# The reader takes these for whose answers a table holds, also in a table that has neither.
_RATER_COLUMNS = ("annotator", "model")
_BY = " by "


@dataclass(frozen=True)
class Columns:
    codebook: Codebook
    questions: tuple[Question, ...]
    # Whether it is the table of one question, whose columns name none.
    is_alone: bool

    @classmethod
    def of(cls, codebook: Codebook, name: str = "") -> "Columns":
        """Return the columns for the question with this name, or else for every question."""
        if name:
            return cls(codebook, (codebook.question(name),), is_alone=True)
        return cls(codebook, codebook.questions, codebook.is_plain)

    def for_each(self, *columns: str) -> list[str]:
        """Return the headers of these columns, for every question."""
        if self.is_alone:
            return list(columns)
        return [f"{column}.{one.name}" for column in columns for one in self.questions]

    def for_values(self, before: Sequence[str], after: Sequence[str]) -> list[str]:
        """Return a table's own headers, with the questions' values between these others."""
        if self.is_alone:
            return [*before, "label", *after]
        taken = {simple(header) for header in (*before, *after, *_RATER_COLUMNS)}
        names = (
            f"label.{name}" if simple(name) in taken or name.startswith(_PREFIXES) else name
            for name in (question.name for question in self.questions)
        )
        return [*before, *names, *after]

    def for_people(self, names: Sequence[str]) -> list[str]:
        """Return the headers of a wide table: each question by each person."""
        if self.is_alone:
            return [export_columns.WIDE_PREFIX + name for name in names]
        # The reader splits a header at its first " by ".
        starts = (f"{one.name} ".replace(_BY, "_by_").rstrip() for one in self.questions)
        return [f"{start}{_BY}{name}" for start in starts for name in names]

    def for_metadata(self, names: Iterable[str], own_headers: Sequence[str]) -> list[str]:
        """Return headers under which these names are read back as metadata."""
        questions = () if self.codebook.is_plain else self.codebook.questions
        taken = set(map(simple, [*own_headers, *(question.name for question in questions)]))
        return [
            export_columns.METADATA_PREFIX + name
            if not self.is_alone and (_BY in name or name.startswith(_PREFIXES))
            else export_columns.metadata_header(name, taken)
            for name in names
        ]
