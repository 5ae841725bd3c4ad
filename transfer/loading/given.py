"""A file's answers, one by one, as a load stores them."""

from functools import cache
from typing import NamedTuple

from annotation.codebook import LabelIds
from annotation.formats import Answers
from annotation.formats.provenance import Provenance


class Given(NamedTuple):
    labels: LabelIds
    # What reliability counts, if anything.
    measured: LabelIds | None
    assisted: bool
    imported: bool
    blind: bool
    tiebreak: bool


def as_given(answers: Answers, how: Provenance) -> list[Given]:
    sets = answers.label_sets

    # A million answers are only a few different ones.
    @cache
    def given(latest: int, measured: int, *flags: bool) -> Given:
        return Given(sets[latest], sets[measured] if measured >= 0 else None, *flags)

    columns = (answers.label_set, how.measured, how.assisted, how.imported, how.blind, how.tiebreak)
    return list(map(given, *(column.tolist() for column in columns)))
