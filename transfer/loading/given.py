"""How a loaded answer came about. A file that says so, as an export does, is believed."""

from functools import cache
from typing import NamedTuple

from annotation.codebook import LabelIds
from annotation.formats import Answers
from annotation.formats.column import Mask
from annotation.formats.own import UNMEASURED, Basis


class Given(NamedTuple):
    labels: LabelIds
    # What reliability counts, if anything.
    measured: LabelIds | None
    assisted: bool
    imported: bool
    blind: bool
    tiebreak: bool


def as_given(answers: Answers) -> list[Given]:
    sets = answers.label_sets
    says_nothing = all(c is None for c in (answers.blind, answers.assisted, answers.independent))

    def flags(mask: Mask | None) -> list[bool]:
        return [False] * len(answers) if mask is None else mask.tolist()

    @cache
    def given(latest: int, independent: int, assisted: bool, blind: bool, basis: str) -> Given:
        imported = says_nothing or basis == Basis.IMPORTED
        if independent < 0 and (assisted or imported) and basis not in UNMEASURED:
            independent = latest
        measured = sets[independent] if independent >= 0 else None
        return Given(sets[latest], measured, assisted, imported, blind, basis == Basis.TIEBREAK)

    independent = answers.label_set if answers.independent is None else answers.independent
    return list(
        map(
            given,
            answers.label_set.tolist(),
            independent.tolist(),
            flags(answers.assisted),
            flags(answers.blind),
            [""] * len(answers) if answers.basis is None else answers.basis.cells(),
        )
    )
