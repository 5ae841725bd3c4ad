"""How a file's answers came about. A file that says so, as an export does, is believed."""

from typing import NamedTuple

import numpy as np

from annotation.formats.export_columns import UNMEASURED, Basis
from annotation.formats.files.column import Ints, Mask
from annotation.formats.plain.answers import CodedAnswers


class Provenance(NamedTuple):
    """One entry in each array for every answer."""

    # The value that reliability counts, or -1.
    measured: Ints
    blind: Mask
    assisted: Mask
    imported: Mask
    tiebreak: Mask
    # Given under an earlier version of the codebook.
    is_earlier: Mask
    # Whether a model had shown a suggestion or ordered the items.
    model_influenced: bool


def is_stated(answers: CodedAnswers) -> bool:
    return any(one is not None for one in (answers.blind, answers.assisted, answers.independent))


def provenance(answers: CodedAnswers) -> Provenance:
    """Return how each answer came about. Where the file says nothing, it is imported."""
    no, basis = np.zeros(len(answers), bool), answers.basis

    def on_basis(*names: Basis) -> Mask:
        return no if basis is None else basis.where(lambda cell: cell in names)

    blind, assisted = (
        no if flags is None else flags for flags in (answers.blind, answers.assisted)
    )
    imported = on_basis(Basis.IMPORTED, Basis.EARLIER_IMPORT) if is_stated(answers) else ~no
    measured = answers.value if answers.independent is None else answers.independent
    measured = np.where((measured < 0) & (assisted | imported), answers.value, measured)
    measured[on_basis(*UNMEASURED)] = -1
    influenced = answers.model_influenced or bool(assisted.any())
    tiebreak = on_basis(Basis.TIEBREAK)
    is_earlier = on_basis(Basis.EARLIER_VERSION, Basis.EARLIER_IMPORT)
    return Provenance(measured, blind, assisted, imported, tiebreak, is_earlier, influenced)
