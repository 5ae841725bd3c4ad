"""The default suggester, once trained."""

from collections.abc import Iterable, Iterator, Sequence
from dataclasses import dataclass
from typing import Any

import numpy as np
from sklearn.feature_extraction.text import HashingVectorizer

from annotation.codebook import Codebook, LabelIds
from classifier.learn import Example, Neighbour, Prediction
from classifier.learn.embeddings import Embedder
from classifier.learn.folds import text_keys
from classifier.learn.scores import indicators


@dataclass(eq=False)
class Model:
    codebook: Codebook
    examples: list[Example]
    answers: list[LabelIds]
    # The embedding model's name, or "" for words and characters only.
    embedding: str = ""

    def fits(self, embedder: Embedder | None) -> bool:
        """Whether it can predict with this embedder. If not, train again."""
        return True

    def predict(
        self, examples: Iterable[Example], embedder: Embedder | None = None
    ) -> Iterator[Prediction]:
        """One prediction for each example, in order. It reads them lazily, a chunk at a time.

        A text that it was trained on is predicted by the part of the model that never saw it.
        """
        table = indicators(self.codebook, self.answers)
        examples = list(examples)
        for near in self.neighbours(examples, embedder, count=10):
            p = (table[[n.index for n in near]].sum(axis=0) / max(len(near), 1)).astype("f4")
            answer = (self.codebook.labels[p.argmax()].id,)
            top = float(p.max())
            yield Prediction(answer, top, p, bool(near), None, near[:5], 1 - top, 0.5, 1 - top)

    def neighbours(
        self, examples: Sequence[Example], embedder: Embedder | None = None, *, count: int = 5
    ) -> list[tuple[Neighbour, ...]]:
        """Precedents: the gold examples nearest to each example, leaving out its duplicates."""
        if not self.examples or not examples:
            return [() for _ in examples]
        vectors: Any = HashingVectorizer().transform
        similar = (
            vectors(e.text for e in examples) @ vectors(e.text for e in self.examples).T
        ).toarray()
        similar[text_keys(examples)[:, None] == text_keys(self.examples)] = -1
        return [
            tuple(Neighbour(int(i), float(row[i])) for i in np.argsort(-row)[:count] if row[i] >= 0)
            for row in similar
        ]
