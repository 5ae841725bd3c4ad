"""All the answers that a report may draw on, sorted into bases."""

from collections.abc import Callable
from dataclasses import dataclass, replace
from functools import cached_property

import numpy as np

from annotation.answers.bases import on_each_basis
from annotation.items.chances import chance_by_copies
from reliability.stats import Study
from reliability.stats.arrays import Floats, Ints, Mask
from reliability.stats.bases import headline_basis
from reliability.stats.samples import UNEVEN, Frame, copy_weights, speaks_for


@dataclass(frozen=True)
class Exposure:
    """What the author of each answer had seen."""

    blind: Mask
    assisted: Mask
    imported: Mask
    # Whether a model has shown a suggestion or ordered the items.
    model_influenced: bool
    accepted: Mask | None = None

    def where(self, keep: Mask) -> "Exposure":
        accepted = None if self.accepted is None else self.accepted[keep]
        flags = (self.blind[keep], self.assisted[keep], self.imported[keep])
        return Exposure(*flags, self.model_influenced, accepted)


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
    # For each answer: the day on which its item got its last answer, counted from 1970.
    day: Ints
    # For each item: its gold value, or -1.
    gold: Ints
    comparisons: dict[str, Comparison]


@dataclass(frozen=True)
class Corpus:
    """How a project's answered items stand to all of its items."""

    # For each answered item: its place in the corpus, and its weight among the blind ones.
    place: Ints
    blind_weight: Floats | None
    # Reads the blind items, or all. It gives None where there are no documents.
    read_frame: Callable[[bool], Frame | None]
    # Why the blind sample could not speak for the corpus even if it were finished.
    blind_shortfall: str | None


@dataclass(frozen=True, eq=False)
class Ledger:
    """Each answer as it is measured, under today's codebook. Without exposure, all count."""

    study: Study
    exposure: Exposure | None = None
    history: History | None = None
    corpus: Corpus | None = None
    # The answers of "cannot tell", which are missing from `study`. Their values mean nothing.
    cannot_tell: "Ledger | None" = None

    @cached_property
    def bases(self) -> dict[str, Mask]:
        if (seen := self.exposure) is None:
            return {"file": np.ones(len(self.study.answers), bool)}
        return on_each_basis(blind=seen.blind, assisted=seen.assisted, imported=seen.imported)

    @cached_property
    def studies(self) -> dict[str, Study]:
        study = self.study
        found = {
            name: study if keep.all() else study.where(keep) for name, keep in self.bases.items()
        }
        if (weight := self._blind_weight()) is not None:
            found["blind"] = study.with_answers(replace(found["blind"].answers, weight=weight))
        return found

    def count_cannot_tell(self, basis: str) -> int:
        return int(np.count_nonzero(self.cannot_tell.bases[basis])) if self.cannot_tell else 0

    def shortfall(self, basis: str) -> str | None:
        """Say why the answers of this basis cannot speak for the corpus, if they cannot."""
        if self.corpus is None:
            return None
        done = self.corpus.place[self.studies[basis].answers.sizes > 1]
        if not done.size:
            return None
        if basis == "blind" and self.corpus.blind_shortfall:
            return self.corpus.blind_shortfall
        frame = self.corpus.read_frame(basis == "blind")
        if frame is None or speaks_for(done, frame):
            return None
        has_blind_pairs = (self.studies["blind"].answers.sizes > 1).any()
        if basis != "blind" and has_blind_pairs and not self.shortfall("blind"):
            return f"{UNEVEN} The blind answers are spread over it, so their α does speak for it."
        return UNEVEN

    def _blind_weight(self) -> Floats | None:
        """A file does not hold the chances, so they are worked out from its copies."""
        answers = self.study.answers
        if self.corpus or self.exposure is None or answers.text is None:
            return self.corpus.blind_weight if self.corpus else None
        blind = np.zeros(answers.sizes.size, bool)
        blind[answers.item[self.exposure.blind]] = True
        alone = blind[(answers.text < 0) & (answers.sizes > 0)]
        if not alone.any():
            return None
        # Items without copies are counted first, and have no chance of their own.
        copies = np.bincount(answers.text + 1).tolist()
        chance = np.array([0, *(chance_by_copies(count, blind.size) for count in copies[1:])])
        return copy_weights(chance[answers.text + 1] * blind, alone.mean().item())

    @cached_property
    def headline(self) -> str:
        if self.exposure is None:
            return "file"
        return headline_basis(
            blind_done=int(np.count_nonzero(self.studies["blind"].answers.sizes > 1)),
            imported=int(np.count_nonzero(self.studies["imported"].answers.sizes)),
            model_influenced=self.exposure.model_influenced,
        )
