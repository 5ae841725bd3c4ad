"""Answers from before their label took a valence. They count at the levels without valence only."""

from dataclasses import replace
from typing import NamedTuple

import numpy as np

from annotation.codebook import Question
from annotation.codebook.levels import levels
from reliability.report.ledger import Exposure, Ledger
from reliability.stats import Answers, Study
from reliability.stats.arrays import Mask


class Coding(NamedTuple):
    # Only where `known` is true does an answer have its real value in `study`.
    study: Study
    known: Mask
    # Every answer at the level of categories, or None if all valences are known.
    by_category: Study | None


def code(question: Question, answers: Answers) -> Coding:
    """Code answers whose values are tuples of label ids, as stored."""
    lacking = [question.lacks_valence(question.resolve(value)) for value in answers.values]
    known = ~np.array(lacking, bool)[answers.value]
    stand_in = (question.labels[0].id,)
    values = [stand_in if no else value for value, no in zip(answers.values, lacking, strict=True)]
    by_category = None if known.all() else Study.of(levels(question)["category"].question, answers)
    return Coding(Study.of(question, replace(answers, values=values)), known, by_category)


def ledgers(
    question: Question, answers: Answers, exposure: Exposure | None
) -> tuple[Ledger, Ledger | None]:
    """Return the `ledger` and `by_category` that `build_report` takes for a file's answers."""
    study, known, by_category = code(question, answers)
    if by_category is None:
        return Ledger(study, exposure), None
    seen = exposure and replace(
        exposure,
        blind=exposure.blind[known],
        assisted=exposure.assisted[known],
        imported=exposure.imported[known],
    )
    return Ledger(study.where(known), seen), Ledger(by_category, exposure)
