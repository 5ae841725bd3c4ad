"""Finds nearest examples among very many, by comparing a text with a shortlist of them.

The shortlist holds the examples that share most of the text's rarest words, and the closest in
meaning from the few clusters that are nearest to it. It rests on that text alone.
"""

from itertools import pairwise

import numpy as np
from scipy import sparse

from classifier.learn import Flags, Floats, Indices
from classifier.learn.embeddings import unit
from classifier.learn.features import FeatureRows, Features
from classifier.learn.lexical import Matrix
from classifier.learn.neighbours import ABSENT, Index, Nearest, rounded

# Up to this many examples, comparing a text with all of them is as quick.
MOST_COMPARED = 15_000
CLUSTER_SIZE, CLUSTERS_SEARCHED = 250, 8
CLUSTERING_ROUNDS, SAMPLED_FOR_A_CLUSTER = 4, 40
# A text's rarest words are looked up until they have led to this many examples, with repeats.
WORD_MATCHES = 4_000
# How many examples join the shortlist by words, and how many by meaning.
LISTED = 36
# So many texts are searched for at once, and the shortlists of so many read at once.
STEP, COMPARED_TOGETHER = 1_000, 16


def index_of(features: Features) -> Index:
    is_large = features.edition > 1 and len(features.rows) > MOST_COMPARED
    return (ShortlistIndex if is_large else Index)(features.rows, features.frequency)


class ShortlistIndex(Index):
    def __init__(self, rows: FeatureRows, frequency: np.ndarray) -> None:
        super().__init__(rows, frequency)
        self._by_example = self._words.T.tocsr()
        self._matches = np.diff(self._words.indptr)
        if self._meaning_share:
            self._centres = _cluster(self._meaning[np.argsort(self._keys, kind="stable")])
            home = _nearest_centre(self._meaning, self._centres)
            self._clusters = [np.flatnonzero(home == n) for n in range(len(self._centres))]

    def search(self, rows: FeatureRows, count: int, barred: Flags | None = None) -> Nearest:
        shape = len(rows), count
        found = Nearest(rows.keys, np.zeros(shape, np.intp), np.full(shape, ABSENT, np.float32))
        allowed = np.ones(len(self._keys), bool) if barred is None else ~barred
        for start in range(0, len(rows), STEP):
            some = rows[start : start + STEP]
            words, topics = self._telling(some.words), rounded(some.topic)
            words.sort_indices()
            by_words = self._by_words(words, some.keys, allowed)
            by_meaning, closeness = self._by_meaning(topics, some.keys, allowed)
            listed = np.hstack([by_words, by_meaning])
            closeness = np.hstack([self._closeness(topics, by_words), closeness])
            # In the examples' order, which settles ties, and each example once.
            order = np.argsort(listed, axis=1)
            listed, closeness = (np.take_along_axis(one, order, 1) for one in (listed, closeness))
            listed[:, 1:][listed[:, 1:] == listed[:, :-1]] = -1
            similar = (1 - self._meaning_share) * self._shared_words(words, listed)
            similar += self._meaning_share * closeness
            similar[listed < 0] = ABSENT
            best = np.argsort(-similar, axis=1, kind="stable")[:, :count]
            part = slice(start, start + STEP), slice(best.shape[1])
            found.indices[part] = np.take_along_axis(listed, best, 1).clip(0)
            found.similarities[part] = np.take_along_axis(similar, best, 1)
        return found

    def _by_words(self, words: Matrix, keys: np.ndarray, allowed: Flags) -> Indices:
        """Rows × the examples that share most of their rarest words, padded with -1."""
        shared, listed = self._rarest(words) @ self._words, np.full((len(keys), LISTED), -1)
        for row, key in enumerate(keys):
            sharing, scores = _row(shared, row)
            usable = allowed.take(sharing) & (self._keys.take(sharing) != key)
            best = sharing[usable][_best(scores[usable], LISTED)]
            listed[row, : len(best)] = best
        return listed

    def _closeness(self, topics: Floats, listed: Indices) -> Floats:
        """Each row's likeness in meaning to each example on its list."""
        pairs = zip(listed, topics, strict=True)
        return np.array([self._meaning.take(own, axis=0) @ topic for own, topic in pairs])

    def _shared_words(self, words: Matrix, listed: Indices) -> Floats:
        """Each row's likeness in words to each example on its list."""
        found, spread = np.zeros(listed.shape, np.float32), np.zeros(words.shape[1], np.float32)
        ones = np.ones_like(spread)
        for start in range(0, len(listed), COMPARED_TOGETHER):
            some = slice(start, start + COMPARED_TOGETHER)
            is_listed = listed[some] >= 0
            products = self._by_example[listed[some][is_listed]]
            ends = products.indptr[np.r_[0, is_listed.sum(axis=1).cumsum()]].tolist()
            for row, (first, last) in enumerate(pairwise(ends), start):
                columns, weights = _row(words, row)
                spread[columns] = weights
                products.data[first:last] *= spread.take(products.indices[first:last])
                spread[columns] = 0
            found[some][is_listed] = products @ ones
        return found

    def _rarest(self, words: Matrix) -> Matrix:
        """Keep each row's last columns, which are its rarest, as far as WORD_MATCHES allows."""
        so_far = np.r_[0, np.cumsum(self._matches[words.indices])]
        to_come = np.repeat(so_far[words.indptr[1:]], np.diff(words.indptr)) - so_far[1:]
        rarest = words.copy()
        rarest.data[to_come >= WORD_MATCHES] = 0
        rarest.eliminate_zeros()
        return rarest

    def _by_meaning(
        self, topics: Floats, keys: np.ndarray, allowed: Flags
    ) -> tuple[Indices, Floats]:
        """Rows × the closest examples in their nearest clusters, padded with -1, and how close."""
        if not self._meaning_share:
            return np.zeros((len(keys), 0), np.intp), np.zeros((len(keys), 0), np.float32)
        searched = _best(topics @ self._centres.T, CLUSTERS_SEARCHED)
        shape = *searched.shape, LISTED
        indices, scores = np.full(shape, -1), np.full(shape, ABSENT, np.float32)
        for cluster in np.unique(searched):
            rows, turns = np.nonzero(searched == cluster)
            members = self._clusters[cluster][allowed[self._clusters[cluster]]]
            similar = topics[rows] @ self._meaning[members].T
            np.putmask(similar, keys[rows, None] == self._keys[members], ABSENT)
            best = _best(similar, LISTED)
            indices[rows, turns, : best.shape[1]] = members[best]
            scores[rows, turns, : best.shape[1]] = np.take_along_axis(similar, best, axis=1)
        indices[scores == ABSENT] = -1
        indices, scores = indices.reshape(len(keys), -1), scores.reshape(len(keys), -1)
        best = _best(scores, LISTED)
        return np.take_along_axis(indices, best, 1), np.take_along_axis(scores, best, 1)


def _row(matrix: Matrix, row: int) -> tuple[np.ndarray, Floats]:
    own = slice(*matrix.indptr[row : row + 2])
    return matrix.indices[own], matrix.data[own]


def _best(scores: Floats, count: int) -> Indices:
    """The places of the highest scores along the last axis, in no order."""
    if scores.shape[-1] <= count:
        return np.broadcast_to(np.arange(scores.shape[-1]), scores.shape)
    return np.argpartition(scores, -count)[..., -count:]


def _cluster(vectors: Floats) -> Floats:
    """The centres that k-means finds. Its sums are exact, so every machine finds the same."""
    count = max(1, len(vectors) // CLUSTER_SIZE)
    sample = vectors[: count * SAMPLED_FOR_A_CLUSTER]
    centres = sample[::SAMPLED_FOR_A_CLUSTER]
    for _ in range(CLUSTERING_ROUNDS):
        places = _nearest_centre(sample, centres), np.arange(len(sample))
        members = sparse.csr_array((np.ones(len(sample)), places), (len(centres), len(sample)))
        centres = rounded(unit(members @ sample)).astype(np.float32)
    return centres


def _nearest_centre(vectors: Floats, centres: Floats) -> Indices:
    parts = np.array_split(vectors, len(vectors) // 10_000 + 1)
    return np.concatenate([(part @ centres.T).argmax(axis=1) for part in parts])
