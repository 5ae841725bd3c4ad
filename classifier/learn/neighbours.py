"""Finds the nearest gold examples, by words, characters and meaning together."""

from dataclasses import dataclass

import numpy as np

from classifier.learn import Flags, Floats, Indices, Neighbour
from classifier.learn.features import FeatureRows
from classifier.learn.lexical import Matrix

CELLS = 8_000_000
ABSENT = -9.0
EXACT_STEPS = 2**11


@dataclass(frozen=True, eq=False)
class Nearest:
    """Tables of queries × neighbours, nearest first, padded with a similarity of ABSENT."""

    keys: np.ndarray  # of the queries
    indices: Indices
    similarities: Floats

    def votes(self, gold: Flags) -> Floats:
        """Each label's share of the neighbours, with the nearer ones counting more."""
        weights = np.exp(self.similarities / 0.1, dtype=float) * (self.similarities > ABSENT)
        weights /= np.maximum(weights.sum(axis=1, keepdims=True), 1e-9)
        return np.einsum("qn,qnl->ql", weights, gold[self.indices])

    def novelty(self) -> Floats:
        closest = np.clip(self.similarities[:, :3], 0, 1)
        return 1 - closest.sum(axis=1) / max(closest.shape[1], 1)

    def of(self, query: int, count: int, allowed: Flags | bool = True) -> tuple[Neighbour, ...]:
        shown = np.flatnonzero((self.similarities[query] > 0) & allowed)[:count]
        similarities = np.minimum(self.similarities[query, shown], 1).tolist()
        return tuple(map(Neighbour, self.indices[query, shown].tolist(), similarities))


class Index:
    def __init__(self, rows: FeatureRows, frequency: np.ndarray) -> None:
        self._keys, self._meaning = rows.keys, rounded(rows.topic)
        # The commonest words and characters would take nearly all the time, and say the least.
        self._common = int((frequency > max(200, len(rows) / 40)).sum())
        self._words = self._telling(rows.words).T.tocsr()
        self._meaning_share = 0.5 if rows.topic.shape[1] else 0.0

    def search(self, rows: FeatureRows, count: int, barred: Flags | None = None) -> Nearest:
        """Duplicates of a query, and the `barred` examples, are never its neighbours."""
        count = min(count, len(self._keys))
        shape = len(rows), count
        found = Nearest(rows.keys, np.zeros(shape, np.intp), np.zeros(shape, np.float32))
        step = max(1, CELLS // max(len(self._keys), 1))
        for start in range(0, len(rows) if count else 0, step):
            part = slice(start, start + step)
            some = rows[part]
            words = self._telling(some.words) * np.float32(1 - self._meaning_share)
            similar = (words @ self._words).toarray()
            if self._meaning_share:
                similar += (self._meaning_share * rounded(some.topic)) @ self._meaning.T
            excluded = some.keys[:, None] == self._keys
            np.putmask(similar, excluded if barred is None else excluded | barred, ABSENT)
            best = np.argpartition(similar, -count, axis=1)[:, -count:]
            values = np.take_along_axis(similar, best, axis=1)
            order = np.argsort(-values, axis=1, kind="stable")
            found.indices[part] = np.take_along_axis(best, order, axis=1)
            found.similarities[part] = np.take_along_axis(values, order, axis=1)
        return found

    def _telling(self, words: Matrix) -> Matrix:
        """Unit vectors without the common columns. Unknown words still count to the length."""
        length = np.sqrt(np.maximum(1 - words[:, : self._common].power(2).sum(axis=1), 0.05))
        telling = words[:, self._common :]
        telling.data /= np.repeat(length, np.diff(telling.indptr))
        return telling


def rounded(vectors: Floats) -> Floats:
    """Unit vectors whose dot products are exact in 32 bits, and so the same in any batch."""
    return (np.rint(vectors * EXACT_STEPS) / EXACT_STEPS).astype(vectors.dtype, copy=False)
