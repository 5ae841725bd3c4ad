"""The five sources of evidence for a label, each trained on the same part of the gold."""

from dataclasses import dataclass
from functools import cached_property

import numpy as np

from classifier.learn import Flags, Floats, precise
from classifier.learn.features import FeatureRows, Features
from classifier.learn.lexical import Matrix
from classifier.learn.neighbours import Nearest
from classifier.learn.ridge import kernel


@dataclass(frozen=True, eq=False)
class Experts:
    features: Features
    gold: Flags
    # The examples that these experts never saw. Their duals are 0.
    unseen: Flags
    word_duals: np.ndarray
    context_duals: np.ndarray
    meaning_weights: Floats

    def scores(self, rows: FeatureRows, nearest: Nearest) -> Floats:
        """`blend.EXPERTS` × rows × labels: how far each label is above its share of gold."""
        seen = self.gold[~self.unseen]
        share = (seen.sum(axis=0) / max(len(seen), 1)).astype(np.float32)
        weights, bias = self.meaning_weights[:-1], self.meaning_weights[-1]
        # A few neighbours all have the labels of the first few examples, which says nothing.
        trust = np.float32(len(seen) / (len(seen) + 10))
        return np.stack(
            [
                rows.words @ self._words[0] - self._words[1],
                kernel(precise(rows.meaning), self.features.landmarks) @ weights + bias - share,
                trust * (nearest.votes(self.gold) - share),
                self.features.likeness(rows),
                rows.context @ self._context[0] - self._context[1],
            ],
            dtype=np.float32,
        )

    @cached_property
    def _words(self) -> tuple[Floats, Floats]:
        return self._primal(self.features.rows.words, self.word_duals)

    @cached_property
    def _context(self) -> tuple[Floats, Floats]:
        return self._primal(self.features.rows.context, self.context_duals)

    def _primal(self, vectors: Matrix, duals: Floats) -> tuple[Floats, Floats]:
        """The features' weights, and the score of the average example."""
        if not duals.size:
            duals = np.zeros(self.gold.shape, np.float32)
        weights = vectors.T @ duals.astype(np.float32)
        seen = (~self.unseen).astype(np.float32)
        return weights, (vectors.T @ seen) @ weights / max(seen.sum(), 1)
