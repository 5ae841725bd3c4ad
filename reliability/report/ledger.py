"""All the answers that a report may draw on, and the rules that sort them into bases."""

from dataclasses import dataclass
from functools import cached_property

import numpy as np

from reliability.stats import Study
from reliability.stats.arrays import Ints, Mask
from reliability.stats.bases import headline_basis


@dataclass(frozen=True)
class Exposure:
    """What the author of each answer had seen."""

    blind: Mask
    assisted: Mask
    imported: Mask
    # Whether a model has shown a suggestion or ordered the items.
    steered: bool
    accepted: Mask | None = None


@dataclass(frozen=True)
class Comparison:
    """Answers that each have a second value to be held against: gold, or an earlier answer."""

    item: Ints
    rater: Ints
    own: Ints
    other: Ints


@dataclass(frozen=True)
class History:
    """What a project knows and a file does not."""

    member_ids: list[int]
    # For each answer: the day that it was given, counted from 1970, and the codebook version.
    day: Ints
    version: Ints
    current_version: int
    # For each item: its gold value, or -1.
    gold: Ints
    comparisons: dict[str, Comparison]


@dataclass(frozen=True, eq=False)
class Ledger:
    """Each answer as it is measured, under today's codebook. Without exposure, all count."""

    study: Study
    exposure: Exposure | None = None
    history: History | None = None

    @cached_property
    def bases(self) -> dict[str, Mask]:
        if (seen := self.exposure) is None:
            return {"file": np.ones(len(self.study.answers), bool)}
        independent = ~(seen.assisted | seen.imported)
        return {
            "blind": independent & seen.blind,
            "unassisted": independent,
            "assisted": seen.assisted,
            "imported": seen.imported & ~seen.assisted,
        }

    @cached_property
    def studies(self) -> dict[str, Study]:
        study = self.study
        return {
            name: study if keep.all() else study.where(keep) for name, keep in self.bases.items()
        }

    @cached_property
    def headline(self) -> str:
        if self.exposure is None:
            return "file"
        return headline_basis(
            blind_done=int(np.count_nonzero(self.studies["blind"].answers.sizes > 1)),
            imported=int(np.count_nonzero(self.studies["imported"].answers.sizes)),
            steered=self.exposure.steered,
        )
