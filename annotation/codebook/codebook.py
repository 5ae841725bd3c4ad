"""A codebook: the questions that are asked of each item, in order, and the guidelines."""

import difflib
from collections.abc import Collection, Mapping
from dataclasses import dataclass
from functools import cached_property
from typing import Any

from annotation.codebook.question import Question, Value, fold
from annotation.codebook.values import parse_value
from annotation.errors import InputError

# One person's answers to an item, or its gold, by question id.
Values = dict[int, Value]


@dataclass(frozen=True, eq=False)
class Codebook:
    """One version of a project's questions. Build one with `spec`, which checks it."""

    name: str
    # Retired questions are among them, since their answers are kept.
    questions: tuple[Question, ...]
    guidelines: str = ""

    @cached_property
    def by_id(self) -> dict[int, Question]:
        return {question.id: question for question in self.questions}

    @cached_property
    def in_use(self) -> tuple[Question, ...]:
        return tuple(question for question in self.questions if not question.retired)

    @cached_property
    def with_labels(self) -> tuple[Question, ...]:
        """The questions in use that are answered with labels, and so can have a model."""
        return tuple(question for question in self.in_use if question.kind == "labels")

    @cached_property
    def with_passages(self) -> tuple[Question, ...]:
        """The questions in use that are answered by marking passages."""
        return tuple(question for question in self.in_use if question.kind == "passages")

    @cached_property
    def essential(self) -> frozenset[Question]:
        """The questions that keep an item open until they have gold: not notes or optional ones."""
        measurable = [question for question in self.in_use if question.kind != "text"]
        return frozenset([question for question in measurable if question.required] or measurable)

    @cached_property
    def is_plain(self) -> bool:
        """Whether it is one question with labels. Tables, reports and calls then name none."""
        return len(self.questions) == 1 and bool(self.with_labels)

    @property
    def answer_field(self) -> str:
        """What the API calls one person's answers to an item."""
        return "labels" if self.is_plain else "answers"

    def question(self, name: str | None = None) -> Question:
        """Return the question with this name, now or formerly. A lone question needs no name."""
        if not name and len(self.in_use) == 1:
            return self.in_use[0]
        if found := self._by_name.get(name or "") or self._by_name.get(fold(name or "")):
            return found
        names = [question.name for question in self.questions]
        if not name:
            listed = ", ".join(question.name for question in self.in_use)
            raise InputError(f"Name one of the questions: {listed}.", field="question")
        (closest,) = difflib.get_close_matches(name[:200], names, n=1, cutoff=0)
        raise InputError(
            f'"{name[:80]}" is not a question of this codebook; the closest is "{closest}".',
            field="question",
        )

    def has(self, name: str) -> bool:
        return fold(name) in self._by_name

    def asks(self, question: Question, values: Mapping[int, Value | None]) -> bool:
        """Whether someone who gave these values to the earlier questions is asked this one."""
        conditions = question.ask_if
        return not conditions or all(one.is_met(values.get(one.question)) for one in conditions)

    def parse(
        self, sent: Mapping[str, Any], *, text: str | None = None, allow_retired: bool = False
    ) -> Values:
        """Return the values that a caller gave by question name, less those left empty.

        `text` is the item's, which passages are checked against.
        """
        values: Values = {}
        for name, given in sent.items():
            try:
                question = self.question(name or " ")
                value = parse_value(question, given, text=text, allow_retired=allow_retired)
            except InputError as error:
                named = "" if self.is_plain or error.field == "question" else f"{name[:80]}: "
                field = error.field if self.is_plain else "answers"
                raise InputError(f"{named}{error}", field=field) from None
            if value is None:
                continue
            if question.retired and not allow_retired:
                raise InputError(f'The question "{question.name}" is retired.', field="answers")
            if question.id in values:
                raise InputError(f'"{question.name}" is answered twice.', field="answers")
            values[question.id] = value
        return values

    def check_answers(self, values: Values, *, due: Collection[int] | None = None) -> None:
        """Refuse an answer to a question that is not asked, and a missing required one.

        `due` narrows the required questions to those with these ids.
        """
        for question in self.in_use:
            asked = self.asks(question, values)
            if question.id in values and not asked:
                raise InputError(
                    f'"{question.name}" is asked only if {self.condition_in_words(question)}.',
                    field="answers",
                )
            is_due = asked and question.required and (due is None or question.id in due)
            if is_due and question.id not in values:
                raise InputError(f'"{question.name}" needs an answer.', field="answers")

    def condition_in_words(self, question: Question) -> str:
        """Say when the question is asked, such as "relevant is Yes and topic is Health or Work"."""
        clauses = []
        for condition in question.ask_if:
            earlier = self.by_id[condition.question]
            names = (earlier.find(n).name if earlier.has(n) else n for n in condition.names)
            clauses.append(f"{earlier.name} is {' or '.join(dict.fromkeys(names))}")
        return " and ".join(clauses)

    @cached_property
    def _by_name(self) -> dict[str, Question]:
        former = {fold(name): one for one in self.questions for name in one.former_names}
        return former | {fold(question.name): question for question in self.questions}
