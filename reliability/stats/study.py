"""Answers under a codebook, which supplies their distance, their levels and their labels."""

from collections.abc import Hashable, Iterable, Mapping, Sequence
from dataclasses import dataclass, replace
from functools import cached_property, lru_cache
from math import lgamma
from typing import Any

import numpy as np

from annotation.codebook import LabelIds, Question, Value
from annotation.codebook.distance import SET_DISTANCES, label_distances
from annotation.codebook.levels import levels
from annotation.codebook.question_spec import scale_values
from reliability.stats import coefficients
from reliability.stats.answers import Answers
from reliability.stats.arrays import Ints, Mask
from reliability.stats.distances import NOMINAL, Distance, Interval, Ordinal, Ratio, Table
from reliability.stats.intervals import Figure
from reliability.stats.per_label import LabelFigures, per_label
from reliability.stats.sets import Members, Sets

# Past this many labels, the mean distance of all possible sets has stopped changing much.
_MAX_SET_LABELS = 100
NO_LABELS = "This figure needs a list of labels, and the question takes a number."


@dataclass(frozen=True, eq=False)
class Study:
    """Answers to one question of a codebook, which supplies their distance, levels and labels.

    The raters can be annotators, gold and models alike. Make one with `from_rows` or `of`.

    Parameters
    ----------
    question : Question
        A question that takes labels or a number.
    answers : Answers
        With single labels, its values are every label in the codebook's order, then "none
        applies". With sets or numbers, they are those that occur, sorted.

    References
    ----------
    Nuñez, Duchon and Duong (2019), Reliability and Agreement on Category-Valence Classifications
    of Headlines.

    Examples
    --------
    >>> from annotation.codebook.spec import builtin
    >>> question = builtin("headlines")
    >>> given = {"a": ["Sales - Positive", "Spam"], "b": ["Sales - Neutral", "Spam"]}
    >>> rows = [
    ...     (item, rater, question.answer([name]))
    ...     for rater in given
    ...     for item, name in enumerate(given[rater])
    ... ]
    >>> study = Study.from_rows(question, rows)
    >>> round(study.alpha().value, 3), study.levels["category"].alpha().value
    (0.857, 1.0)
    """

    question: Question
    answers: Answers

    @classmethod
    def of(cls, question: Question, answers: Answers) -> "Study":
        """Make a study of answers whose values are numbers, or tuples of label ids as stored."""
        if question.kind == "number":
            numbers, code = np.unique(np.array(answers.values, float), return_inverse=True)
            return cls(question, answers.recode(code, numbers.tolist()))
        resolved = [question.resolve(labels) for labels in answers.values]
        if any(len(labels) > 1 for labels in resolved) and not question.multiple:
            question = replace(question, multiple=True)
        return cls._coded(question, answers, resolved)

    @classmethod
    def from_rows(
        cls,
        question: Question,
        rows: Iterable[Sequence[Any]],
        *,
        documents: Mapping[Any, Hashable] | None = None,
        texts: Mapping[Any, Hashable] | None = None,
    ) -> "Study":
        """Make a study from a row for each answer.

        Parameters
        ----------
        question : Question
        rows : iterable of (item, rater, value)
            A value is a number, or the label ids that `question.answer(names)` gives.
        documents, texts : mapping, optional
            As for `Answers.from_rows`.
        """
        return cls.of(question, Answers.from_rows(rows, documents=documents, texts=texts))

    @classmethod
    def _coded(cls, question: Question, answers: Answers, meaning: list[LabelIds]) -> "Study":
        values: list[LabelIds] = sorted(set(meaning))
        if not question.multiple:
            none: list[LabelIds] = [()] if question.allow_none or () in values[:1] else []
            values = [*((label.id,) for label in question.labels), *none]
        position = {labels: code for code, labels in enumerate(values)}
        code = np.array([position[labels] for labels in meaning], np.intp)
        return cls(question, answers.recode(code, values))

    def codes(self, values: Iterable[Value]) -> Ints:
        """Return the code of each of these values, which were among those the study was made of."""
        position = {value: code for code, value in enumerate(self.answers.values)}
        resolved = (self.question.resolve(v) if isinstance(v, tuple) else v for v in values)
        return np.array([position[value] for value in resolved], np.intp)

    @property
    def has_numbers(self) -> bool:
        return self.question.kind == "number"

    def where(self, keep: Mask | Ints) -> "Study":
        return self.with_answers(self.answers.where(keep))

    def with_answers(self, answers: Answers) -> "Study":
        """A study of other answers that have the same values."""
        part = Study(self.question, answers)
        part.__dict__.update(distance=self.distance, members=self.members)
        return part

    @cached_property
    def levels(self) -> dict[str, "Study"]:
        """The same answers at each coarser level of a tree."""
        return {
            name: self._coded(
                level.question, self.answers, [*map(level.project, self.answers.values)]
            )
            for name, level in levels(self.question).items()
        }

    def codes_at(self, level: str) -> Ints:
        """The code that each value has at one of the `levels`."""
        return self.levels[level].codes(
            map(levels(self.question)[level].project, self.answers.values)
        )

    def alpha_under(self, question: Question) -> Figure:
        """α of the same answers under a codebook that has merged some labels."""
        # One answer for each value, to see what becomes of it.
        each = np.arange(len(self.answers.values))
        merged = Study.of(question, Answers(each, each, each, self.answers.values))
        tally = self.answers.tally.recode(merged.answers.value, len(merged.answers.values))
        return coefficients.alpha(tally, merged.distance).figure()

    @cached_property
    def members(self) -> Members:
        if self.has_numbers:
            return Members([()] * len(self.answers.values))
        position = self.question.position
        return Members([[position[id] for id in labels] for labels in self.answers.values])

    @cached_property
    def distance(self) -> Distance:
        if self.has_numbers:
            return _scale_distance(self.question.scale, self.answers.values)
        if self.question.multiple:
            kind = self.question.set_distance
            return NOMINAL if kind == "nominal" else Sets(self.answers.values, kind)
        return _label_distance(self.question, with_none=self.answers.values[-1] == ())

    def alpha(self) -> Figure:
        """α under the codebook's distance."""
        return self._alpha

    @cached_property
    def _alpha(self) -> Figure:
        return coefficients.alpha(self.answers, self.distance).figure()

    def percent(self) -> Figure:
        """Exact agreement, from 0 to 1."""
        return coefficients.percent(self.answers).figure()

    def pi(self) -> Figure:
        """Multi-π; for label sets, the mean of each label's."""
        if self.question.multiple:
            return self.labels.macro_pi
        return coefficients.multi_pi(self.answers).figure()

    def gwet(self, *, weighted: bool) -> Figure:
        """AC1, or AC2 under the codebook's distance. The scheme is every possible answer."""
        if self.has_numbers:
            return Figure(None, reason=NO_LABELS)
        distance = self.distance if weighted else NOMINAL
        weighted = distance is not NOMINAL
        scheme = _set_scheme(self.question, weighted) if self.question.multiple else None
        return coefficients.gwet(self.answers, distance, scheme=scheme).figure()

    @cached_property
    def labels(self) -> LabelFigures:
        if self.has_numbers:
            return LabelFigures({}, Figure(None, reason=NO_LABELS), 0)
        return per_label(self.answers.tally, self.members, len(self.question.labels))


@lru_cache(maxsize=32)
def _label_distance(question: Question, *, with_none: bool) -> Distance:
    tabled = question.differences or question.is_nested or question.has_valence
    if question.scale == "nominal" and not tabled:
        return NOMINAL
    if question.scale == "nominal" or question.differences or with_none:
        table = label_distances(question)
        if with_none:
            table = np.pad(table, (0, 1), constant_values=max(table.max(), 1))
            table[-1, -1] = 0
        return NOMINAL if np.array_equal(table, 1 - np.eye(len(table))) else Table(table)
    is_ranked = question.scale == "ordinal"
    return _scale_distance(question.scale, () if is_ranked else scale_values(question))


def _scale_distance(scale: str, numbers: Sequence[float]) -> Distance:
    if scale in ("nominal", "ordinal"):
        return NOMINAL if scale == "nominal" else Ordinal()
    return (Ratio if scale == "ratio" else Interval)(numbers)


@lru_cache(maxsize=32)
def _set_scheme(question: Question, weighted: bool) -> tuple[float, float]:
    """Gwet's scheme over all subsets of the labels, summed by size and overlap."""
    labels = min(len(question.labels), _MAX_SET_LABELS)
    sets = 2.0**labels - (not question.allow_none)
    if not weighted or sets < 2:
        return 1.0, 1 / max(sets - 1, 1)
    parts = np.indices([labels + 1] * 3).reshape(3, -1)
    shared, only_a, only_b = parts = parts[:, parts.sum(0) <= labels]
    log_factorial = np.array([lgamma(n + 1) for n in range(labels + 1)])
    ways = np.exp(
        log_factorial[labels] - log_factorial[parts].sum(0) - log_factorial[labels - parts.sum(0)]
    )
    weight = 1 - SET_DISTANCES[question.set_distance](shared, shared + only_a, shared + only_b)
    return 1.0, float(ways @ weight - (not question.allow_none)) / (sets * (sets - 1))
