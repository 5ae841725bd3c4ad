"""The five sources of evidence for a label, each trained on the same part of the gold."""

from collections.abc import Callable
from dataclasses import dataclass
from functools import cached_property

import numpy as np

from classifier.learn import Flags, Floats, precise
from classifier.learn.emphasis import emphasis, scaled
from classifier.learn.features import FeatureRows, Features
from classifier.learn.lexical import Matrix
from classifier.learn.neighbours import Nearest
from classifier.learn.ridge import kernel

# A table of features × labels larger than this is not built if there are few examples.
LARGE_TABLE, EXAMPLES_FOR_A_LABEL = 25_000_000, 10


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
        share, seen_count = self._shares, np.count_nonzero(~self.unseen)
        weights, bias = self.meaning_weights[:-1], self.meaning_weights[-1]
        # A few neighbours all have the labels of the first few examples, which says nothing.
        trust = np.float32(seen_count / (seen_count + 10))
        return np.stack(
            [
                self._words(rows.words),
                kernel(precise(rows.meaning), self.features.landmarks) @ weights + bias - share,
                trust * (nearest.votes(self.gold) - share),
                self.features.likeness(rows),
                self._context(rows.context),
            ],
            dtype=np.float32,
        )

    @cached_property
    def _shares(self) -> Floats:
        seen = self.gold[~self.unseen]
        return (seen.sum(axis=0) / max(len(seen), 1)).astype(np.float32)

    @cached_property
    def _words(self) -> Callable[[Matrix], Floats]:
        words, seen = self.features.rows.words, np.flatnonzero(~self.unseen)
        factors = emphasis(words[seen], self.gold[seen]) if self.features.are_long else None
        return self._linear(words, self.word_duals, factors)

    @cached_property
    def _context(self) -> Callable[[Matrix], Floats]:
        return self._linear(self.features.rows.context, self.context_duals)

    def _linear(
        self, vectors: Matrix, duals: Floats, factors: Floats | None = None
    ) -> Callable[[Matrix], Floats]:
        """Return what gives rows their scores, less the score of the average example."""
        labels = self.gold.shape[1]
        if not duals.size:
            return lambda rows: np.zeros((rows.shape[0], labels), np.float32)
        seen = (~self.unseen).astype(np.float32)
        average = vectors.T @ seen / max(seen.sum(), 1)
        if factors is not None:
            # Once for the examples, and once for the rows that they will meet.
            vectors = scaled(vectors, factors**2)
        if vectors.shape[1] * labels > LARGE_TABLE and len(duals) < EXAMPLES_FOR_A_LABEL * labels:
            by_feature, usual = vectors.T.tocsr(), vectors @ average
            return lambda rows: precise((rows @ by_feature).toarray() - usual) @ precise(duals)
        weights = vectors.T @ duals.astype(np.float32)
        usual = average @ weights
        return lambda rows: rows @ weights - usual
