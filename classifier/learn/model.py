"""The default suggester, once trained."""

from collections.abc import Iterable, Iterator, Sequence
from dataclasses import dataclass
from functools import cached_property

import numpy as np

from annotation.codebook import LabelIds, Question
from annotation.errors import InputError
from classifier.learn import (
    Evidence,
    Example,
    Flags,
    Floats,
    Indices,
    Neighbour,
    Prediction,
    decide,
)
from classifier.learn.blend import Blend, Terms
from classifier.learn.embeddings import Embedder
from classifier.learn.experts import Experts
from classifier.learn.features import FeatureRows, Features
from classifier.learn.lexical import chunks_of
from classifier.learn.neighbours import Index, Nearest
from classifier.learn.scores import indicators
from classifier.learn.shortlists import index_of
from classifier.learn.targets import as_read_by

# So many rows are scored at once, or so many cells of rows × labels.
CHUNK, CHUNK_CELLS = 2_000, 600_000
VOTERS = 30
SHOWN = 5


@dataclass(frozen=True, eq=False)
class Part:
    """A whole suggester, trained on all the gold or on all but one fold."""

    experts: Experts
    terms: Terms
    blend: Blend
    thresholds: Floats
    # It suggests nothing whose best label has a lower probability than this.
    floor: float

    def predictions(self, question: Question, scores: Floats, nearest: Nearest) -> list[Prediction]:
        chances = self.blend.probabilities(self.terms, scores)
        given = decide.choose(question, chances, self.thresholds)
        confidence = ((chances * given).sum(axis=1) / given.sum(axis=1)).tolist()
        whole, partials = decide.back_off(question, chances, self.thresholds)
        speaks = chances.max(axis=1) >= self.floor
        agrees = np.any(self.experts.gold[nearest.indices] & given[:, None], axis=2)
        uncertainty, novelty = decide.uncertainty(question, chances), nearest.novelty()
        priority = decide.priority(question, uncertainty, novelty, nearest.keys)
        ids = np.array([label.id for label in question.labels])
        return [
            Prediction(
                answer=tuple(sorted(ids[given[row, :-1]].tolist())),
                confidence=confidence[row],
                probabilities=chances[row, :-1],
                suggest=bool(speaks[row] and whole[row]),
                partial=partials[row] if speaks[row] else None,
                neighbours=nearest.of(row, SHOWN, agrees[row]),
                uncertainty=float(uncertainty[row]),
                novelty=float(novelty[row]),
                priority=float(priority[row]),
            )
            for row in range(len(chances))
        ]


def gold_table(question: Question, answers: Sequence[LabelIds]) -> Flags:
    """Return answers × labels, with a last column for "none applies"."""
    table = indicators(question, answers)
    return np.c_[table, ~table.any(axis=1)]


def in_chunks(places: Indices, question: Question) -> list[Indices]:
    """Cut up the places of some rows, so that their tables of scores stay small."""
    step = min(CHUNK, CHUNK_CELLS // len(question.labels))
    return [places[start : start + step] for start in range(0, len(places), step)]


def embed(examples: Sequence[Example], embedder: Embedder | None) -> Floats:
    return embedder.embed(examples) if embedder else np.zeros((len(examples), 1, 0), np.float32)


@dataclass(frozen=True, eq=False)
class Model:
    question: Question
    examples: list[Example]
    answers: list[LabelIds]
    # The embedding model's name and digest, or "" for words and characters only.
    embedding: str
    digest: str
    # The embeddings of the examples, then of the codebook's descriptions.
    vectors: np.ndarray
    folds: Indices
    # One for each fold, which it never saw, then the one trained on everything.
    parts: list[Part]
    # A thorough model's networks. `storage` keeps only their names.
    evidence: Evidence | None = None

    @property
    def weights(self) -> dict[str, float]:
        """What each kind of evidence counts for. One that held-out gold did not bear out has 0."""
        part = self.parts[-1]
        return dict(zip(part.terms.names, part.blend.weights.tolist(), strict=True))

    def fits(self, embedder: Embedder | None) -> bool:
        """Tell whether it can predict with this embedder. If not, train again."""
        if self.parts[-1].terms.extra and not self.evidence:
            return False
        return not self.digest or (embedder is not None and embedder.digest == self.digest)

    def predict(
        self, examples: Iterable[Example], embedder: Embedder | None = None
    ) -> Iterator[Prediction]:
        """Yield one prediction for each example, in order.

        A text that it was trained on is predicted by the part of the model that never saw it.

        Args:
            examples: The texts. It reads them lazily, a chunk at a time.
            embedder: The one that it was trained with, if any.
        """
        for chunk, rows in self._chunks(examples, embedder):
            yield from self.predict_rows(rows, chunk)

    def predict_rows(self, rows: FeatureRows, examples: Sequence[Example] = ()) -> list[Prediction]:
        numbers = np.array([self._fold_of.get(key, -1) for key in rows.keys.tolist()])
        found: dict[int, Prediction] = {}
        for number in np.unique(numbers):
            part = self.parts[number]
            for places in in_chunks(np.flatnonzero(numbers == number), self.question):
                some = rows[places]
                nearest = self._index.search(some, VOTERS, part.experts.unseen)
                scores = part.experts.scores(some, nearest)
                if self.evidence:
                    more = self.evidence.scores([examples[i] for i in places], number)
                    scores = np.r_[scores, more]
                made = part.predictions(self.question, scores, nearest)
                found.update(zip(places.tolist(), made, strict=True))
        return [found[place] for place in range(len(rows))]

    def neighbours(
        self, examples: Sequence[Example], embedder: Embedder | None = None, *, count: int = SHOWN
    ) -> list[tuple[Neighbour, ...]]:
        """Return the gold examples nearest to each example, leaving out its duplicates."""
        searches = (self._index.search(rows, count) for _, rows in self._chunks(examples, embedder))
        return [found.of(row, count) for found in searches for row in range(len(found.indices))]

    def _chunks(
        self, examples: Iterable[Example], embedder: Embedder | None
    ) -> Iterator[tuple[list[Example], FeatureRows]]:
        if not self.fits(embedder):
            raise InputError(f"This version needs the embedding model {self.embedding}.")
        for chunk in chunks_of(examples):
            read = as_read_by(self.features.edition, chunk)
            vectors = embed(read, embedder if self.digest else None)
            if vectors.shape[1:] != self.vectors.shape[1:]:
                raise InputError(f"This version was not trained with {self.embedding}, as it says.")
            yield chunk, self.features.transform(chunk, vectors)

    @property
    def features(self) -> Features:
        return self.parts[-1].experts.features

    @cached_property
    def _index(self) -> Index:
        return index_of(self.features)

    @cached_property
    def _fold_of(self) -> dict[int, int]:
        return dict(zip(self.features.rows.keys.tolist(), self.folds.tolist(), strict=True))
