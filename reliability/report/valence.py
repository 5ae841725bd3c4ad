"""Which answers count in full. "Cannot tell" counts nowhere, and an answer from before its label
took a valence counts only at the levels without valence.
"""

from dataclasses import replace
from typing import NamedTuple

import numpy as np

from annotation.codebook import CANNOT_TELL, Question, Value
from annotation.codebook.levels import levels
from reliability.report.ledger import Exposure, Ledger
from reliability.stats import Answers, Study
from reliability.stats.arrays import Mask


class Coding(NamedTuple):
    # Only where `known` is true does an answer have its real value in `study`.
    study: Study
    known: Mask
    # True of every answer but "cannot tell".
    told: Mask
    # Those answers at the level of categories, or None if all valences are known.
    by_category: Study | None


def counts_in_full(question: Question, value: Value) -> bool:
    if not isinstance(value, tuple):
        return True
    return value != CANNOT_TELL and not question.lacks_valence(question.resolve(value))


def code_answers(question: Question, answers: Answers) -> Coding:
    """Code answers whose values are numbers, or tuples of label ids as stored."""
    is_known = [counts_in_full(question, value) for value in answers.values]
    is_told = [value != CANNOT_TELL for value in answers.values]
    known, told = (np.array(flags, bool)[answers.value] for flags in (is_known, is_told))
    real = (value for value, keep in zip(answers.values, is_known, strict=True) if keep)
    stand_in = (question.labels[0].id,) if question.labels else next(real, 0.0)

    def keeping(flags: list[bool]) -> Answers:
        pairs = zip(answers.values, flags, strict=True)
        return replace(answers, values=[value if keep else stand_in for value, keep in pairs])

    by_category = None
    if (told & ~known).any():
        by_category = Study.of(levels(question)["category"].question, keeping(is_told))
    return Coding(Study.of(question, keeping(is_known)), known, told, by_category)


def ledgers(
    question: Question, answers: Answers, exposure: Exposure | None
) -> tuple[Ledger, Ledger | None]:
    """Return the `ledger` and `by_category` that `build_report` takes for a file's answers."""
    study, known, told, by_category = code_answers(question, answers)
    ledger = without_cannot_tell(study, exposure, known, told)
    return ledger, _part(by_category, exposure, told) if by_category else None


def without_cannot_tell(study: Study, exposure: Exposure | None, known: Mask, told: Mask) -> Ledger:
    """Return the ledger of the `known` answers, which counts those of "cannot tell" apart."""
    if known.all():
        return Ledger(study, exposure)
    return replace(_part(study, exposure, known), cannot_tell=_part(study, exposure, ~told))


def _part(study: Study, exposure: Exposure | None, keep: Mask) -> Ledger:
    return Ledger(study.where(keep), exposure and exposure.where(keep))
