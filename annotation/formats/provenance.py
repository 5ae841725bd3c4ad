"""How a file's answers came about. A file that says so, as an export does, is believed."""

from typing import NamedTuple

import numpy as np

from annotation.formats.answers import Answers
from annotation.formats.column import Ints, Mask
from annotation.formats.own import UNMEASURED, Basis


class Provenance(NamedTuple):
    """One entry in each array for every answer."""

    # The label set that reliability counts, or -1.
    measured: Ints
    blind: Mask
    assisted: Mask
    imported: Mask
    tiebreak: Mask
    # Whether a model had shown a suggestion or ordered the items.
    steered: bool


def is_stated(answers: Answers) -> bool:
    return any(one is not None for one in (answers.blind, answers.assisted, answers.independent))


def provenance(answers: Answers) -> Provenance:
    """Where the file says nothing, every answer is imported."""
    no, basis = np.zeros(len(answers), bool), answers.basis

    def on_basis(*names: Basis) -> Mask:
        return no if basis is None else basis.where(lambda cell: cell in names)

    blind, assisted = (
        no if flags is None else flags for flags in (answers.blind, answers.assisted)
    )
    imported = on_basis(Basis.IMPORTED) if is_stated(answers) else ~no
    measured = answers.label_set if answers.independent is None else answers.independent
    measured = np.where((measured < 0) & (assisted | imported), answers.label_set, measured)
    measured[on_basis(*UNMEASURED)] = -1
    steered = answers.steered or bool(assisted.any())
    return Provenance(measured, blind, assisted, imported, on_basis(Basis.TIEBREAK), steered)
