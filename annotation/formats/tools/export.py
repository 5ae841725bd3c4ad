"""What the readers of all tools collect: items, and each person's answers to each question."""

from collections import Counter
from collections.abc import Callable
from typing import Any

from annotation.errors import InputError
from annotation.formats import headers, limits
from annotation.formats.export_columns import SKIPPED
from annotation.formats.files.records import Record, Records, cell, from_records, label_cell
from annotation.formats.files.table import Table
from annotation.formats.layouts.cells import LabelNames
from annotation.formats.options import ReadOptions


class Export:
    def __init__(self, name: str, tool: str, names: LabelNames, options: ReadOptions) -> None:
        self.name, self.tool, self.names, self.options = name, tool, names, options
        self.row = 0
        self.left_out: Counter[str] = Counter()
        self.notices: dict[str, None] = {}
        self.holds_gold = False
        # What the tool does not mark as a question is found among the columns, as in any table.
        self.marks_questions = True
        self._items: dict[str, tuple[int, Record]] = {}
        self._skips: dict[str, dict[str, tuple[int, Record]]] = {}
        self._answers: dict[str, dict[str, tuple[Any, int, Record]]] = {}

    def read(self, read: Callable[["Export", Record], None], records: Records) -> None:
        for self.row, record in records:
            try:
                read(self, record)
            except InputError:
                raise
            except (AttributeError, LookupError, TypeError, ValueError, SyntaxError) as error:
                raise InputError(
                    f"{self.name}, row {self.row} is not as {self.tool} exports it."
                ) from error

    def item(self, id: Any, fields: Record) -> str:
        own = {key: value for key, value in fields.items() if key not in ("item", "annotator")}
        self._items.setdefault(cell(id), (self.row, own))
        return cell(id)

    def wants_another(self, question: str) -> bool:
        """Whether the user has chosen a question, and it is not this one."""
        wanted = self.options.question or self.options.label
        return bool(wanted) and headers.find(wanted, [question]) is None

    def passages(self, listed: list[Any]) -> list[Any] | None:
        """Return an answer's passages, or None if they are not wanted."""
        if self.names.question and self.names.question.kind != "passages":
            if listed:
                self.left_out["spans, since the codebook asks for no passages"] += len(listed)
            return None
        return listed

    def has_item(self, id: Any) -> bool:
        return cell(id) in self._items

    def answer(self, item: str, annotator: Any, answers: Record, order: Any = 0) -> None:
        """Record an answer. Of one person's two, the higher order or the later one stands."""
        given = self._answers.setdefault(item, {})
        name = cell(annotator) or "unknown"
        if not cell(annotator) and not self.holds_gold:
            self.notices['Answers that name no annotator are read as those of "unknown".'] = None
        if name in given:
            self.left_out["replaced by a later one"] += 1
        if name not in given or order >= given[name][0]:
            given[name] = order, self.row, answers

    def skip(self, item: str, annotator: Any, fields: Record | None = None) -> None:
        """Record a skip, which stands only if the person gave no answer."""
        self.left_out["skipped"] += 1
        self._skips.setdefault(item, {})[cell(annotator) or "unknown"] = self.row, fields or {}

    def has_answer(self, item: str, annotator: Any) -> bool:
        return (cell(annotator) or "unknown") in self._answers.get(item, {})

    def answers_of(self, item: str, annotator: Any) -> Record:
        """Return a person's answer so far, for tools that write it over several lines."""
        if not self.has_answer(item, annotator):
            self.answer(item, annotator, {})
        return self._answers[item][cell(annotator) or "unknown"][2]

    def _check_size(self) -> None:
        cells = held = 0
        for item, (_, fields) in self._items.items():
            rows = len(self._answers.get(item, ())) + len(self._skips.get(item, ()))
            # Each row holds at least an item, an annotator and an answer.
            cells, held = cells + rows * len(fields), held + len(fields) + 3 * rows
        limits.check_repeats(self.name, cells, held)

    def table(self) -> Table:
        self._check_size()
        records: Records = []
        questions: dict[str, None] = {}
        for item, (first_row, fields) in self._items.items():
            if item not in self._answers and item not in self._skips:
                records.append((first_row, {"item": item, **fields}))
            for name, (_, row, answers) in self._answers.get(item, {}).items():
                who = {} if self.holds_gold else {"annotator": name}
                cells = {question.strip(): label_cell(value) for question, value in answers.items()}
                records.append((row, {"item": item, **who, **fields, **cells}))
                questions.update(dict.fromkeys(cells))
            for name, (row, more) in self._skips.get(item, {}).items():
                if name not in self._answers.get(item, {}):
                    records.append(
                        (row, {"item": item, "annotator": name, **fields, **more, SKIPPED: 1})
                    )
        if not records:
            raise InputError(f"{self.name} holds no items.")
        table = from_records(self.name, records)
        table.tool = self.tool
        table.questions = [q for q in questions if q in table.columns and self.marks_questions]
        table.notices += self.notices
        table.notices += [
            f"{self.name}: {count:,} left out as {reason}."
            for reason, count in self.left_out.items()
        ]
        return table
