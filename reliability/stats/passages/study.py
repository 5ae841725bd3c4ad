"""Answers to a question that takes passages."""

from collections.abc import Hashable, Iterable, Mapping, Sequence
from dataclasses import dataclass, replace
from functools import cached_property
from typing import Any

import numpy as np

from annotation.codebook import Question
from reliability.stats.answers import Answers
from reliability.stats.arrays import Ints, Mask, encode
from reliability.stats.intervals import Figure
from reliability.stats.passages.estimates import Estimates, Texts
from reliability.stats.passages.marks import Marks
from reliability.stats.passages.readings import Readings
from reliability.stats.study import Study


@dataclass(frozen=True, eq=False)
class PassageStudy(Study):
    """Answers that are marked passages. Make one with `from_passages`.

    Parameters
    ----------
    question : Question
        A question of the kind "passages".
    answers : Answers
        Each value code is an owner in `marks`.
    marks : Marks
        The passages of each value. A label is its position in the question.
    length : array of int
        By item code: how many characters its text has.
    pooled : bool, default=False
        Whether α is the pooled figure even if nobody's labels overlap.

    References
    ----------
    Krippendorff, Mathet, Bouvry and Widlöcher (2016), On the Reliability of Unitizing Textual
    Continua: Further Developments.

    Examples
    --------
    >>> from annotation.codebook.question_spec import question_from_spec
    >>> question = question_from_spec({"kind": "passages", "labels": ["Name", "Place"]})
    >>> rows = [("a", "ana", 0, 8, "Name"), ("a", "bo", 3, 8, "Name")]
    >>> rows += [("a", "cy", None, None, None)]
    >>> study = PassageStudy.from_passages(question, rows, {"a": 40})
    >>> round(study.alpha().value, 3), study.f1(exact=False).value
    (0.319, 0.5)
    """

    marks: Marks
    length: Ints
    pooled: bool = False

    @classmethod
    def from_passages(
        cls,
        question: Question,
        rows: Iterable[Sequence[Any]],
        lengths: Mapping[Any, int],
        *,
        documents: Mapping[Any, Hashable] | None = None,
        texts: Mapping[Any, Hashable] | None = None,
    ) -> "PassageStudy":
        """Make a study from a row for each passage.

        Parameters
        ----------
        question : Question
        rows : iterable of (item, rater, start, end, label name)
            Someone who marked nothing has one row whose `start` is None or NaN.
        lengths : mapping
            How many characters each item's text has.
        documents, texts : mapping, optional
            As for `Answers.from_rows`.
        """
        rows = list(rows)
        owner, readers = encode((row[0], row[1]) for row in rows)
        each = [(*reader, n) for n, reader in enumerate(readers)]
        answers = Answers.from_rows(each, documents=documents, texts=texts)
        length = np.array([lengths[item] for item in dict.fromkeys(r[0] for r in readers)], np.intp)
        given = [n for n, row in enumerate(rows) if row[2] is not None and row[2] == row[2]]
        start, end = (np.array([rows[n][side] for n in given], np.intp) for side in (2, 3))
        if ((start < 0) | (start >= end) | (end > length[answers.item[owner[given]]])).any():
            raise ValueError("A passage is empty, or lies outside its text.")
        label, names = encode(rows[n][4] for n in given)
        position = np.array([question.position[question.find(name).id] for name in names], np.intp)
        marks = Marks.of(owner[given], start, end, position[label], len(readers))
        return cls(question, answers, marks, length)

    def with_answers(self, answers: Answers) -> "PassageStudy":
        return replace(self, answers=answers)

    def where(self, keep: Mask | Ints) -> "PassageStudy":
        return self.with_answers(self.answers.where(keep))

    @cached_property
    def levels(self) -> dict[str, Study]:
        return {}

    @cached_property
    def paired(self) -> Answers:
        """The answers to items that have two or more."""
        return self.answers.where(self.answers.sizes[self.answers.item] > 1)

    @cached_property
    def readings(self) -> Readings:
        """One for each of the `paired` answers."""
        return Readings(self.paired.item, self.marks.take(self.paired.value))

    @cached_property
    def estimates(self) -> Estimates:
        return Estimates(self.readings, self._texts)

    @property
    def is_pooled(self) -> bool:
        """Whether α is pooled over the labels, since somebody gave a character two of them."""
        return self.pooled or self.readings.marks.has_overlaps

    def alpha(self) -> Figure:
        """uα over all labels, which is pooled if `is_pooled`."""
        return self._alpha

    def f1(self, *, exact: bool) -> Figure:
        """F1 between two people, of passages with one label and the same ends or any overlap."""
        return self.estimates.f1(exact=exact).figure()

    def percent(self) -> Figure:
        """Exact F1, which is what raw agreement comes to for passages."""
        return self.f1(exact=True)

    def alpha_without(self, rater: int) -> Figure:
        """α of the others' answers, pooled or not as that of all."""
        others = Estimates(self.readings, self._texts, absent=self.paired.rater == rater)
        return others.alpha(pooled=self.is_pooled).figure()

    def compare(self, sample: Ints, samples: int, item: Ints, one: Ints, other: Ints) -> Estimates:
        """Return the estimates of several samples, each made of pairs of values for an item."""
        values = np.column_stack([one, other]).ravel()
        readings = Readings(np.arange(values.size) // 2, self.marks.take(values))
        texts = Texts(self.length[item], sample, samples, **self.answers.grouping(item))
        return Estimates(readings, texts)

    @cached_property
    def _alpha(self) -> Figure:
        return self.estimates.alpha(pooled=self.is_pooled).figure()

    @property
    def _texts(self) -> Texts:
        grouping = self.answers.grouping(slice(None))
        return Texts(self.length, np.zeros_like(self.length), 1, **grouping)
