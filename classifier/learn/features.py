"""Everything that the models compute from texts alone, without any answer."""

from collections.abc import Sequence
from dataclasses import dataclass, fields
from functools import cached_property

import numpy as np
from sklearn.preprocessing import normalize

from annotation.codebook import Label, Question
from classifier.learn import EDITION, Example, Floats, Indices, precise
from classifier.learn.embeddings import unit
from classifier.learn.emphasis import LONG_TEXT
from classifier.learn.folds import text_keys
from classifier.learn.lexical import Matrix, Space, context_counts, text_counts
from classifier.learn.targets import as_read_by

LANDMARKS = 1_500
_VALENCE_WORDS = {"Positive": "good news, a gain", "Negative": "bad news, a loss"}


@dataclass(frozen=True, eq=False)
class FeatureRows:
    """Some examples as vectors. `meaning` has no columns if there is no embedding model."""

    keys: np.ndarray
    words: Matrix
    context: Matrix
    meaning: Floats

    @property
    def topic(self) -> Floats:
        """The embedding's last layer, by which like texts are near each other."""
        return self.meaning[:, 0]

    def __len__(self) -> int:
        return len(self.keys)

    def __getitem__(self, chosen: Indices | slice) -> "FeatureRows":
        return FeatureRows(*(getattr(self, field.name)[chosen] for field in fields(self)))


def descriptions(question: Question) -> list[tuple[int, Example]]:
    """What the codebook says about each label, with the label's position."""
    return [
        (position, Example(text))
        for position, label in enumerate(question.labels)
        for text in _describe(label)
    ]


def _describe(label: Label) -> list[str]:
    node = label.node
    texts = [f"{node.name}. {node.definition}", *node.examples]
    return [f"{text} {_VALENCE_WORDS.get(label.valence or '', '')}".strip() for text in texts]


class Features:
    """The spaces of one set of training examples.

    `vectors` holds the embeddings of the examples, then those of the codebook's descriptions.
    """

    def __init__(
        self,
        question: Question,
        examples: Sequence[Example],
        vectors: Floats,
        edition: int = EDITION,
    ) -> None:
        self.edition = edition
        length = sum(len(example.text) for example in examples)
        self.are_long = edition > 1 and length > LONG_TEXT * len(examples)
        positions, described = zip(*descriptions(question), strict=True)
        size = len(examples)
        self._words = Space(as_read_by(edition, [*examples, *described]), text_counts)
        self._context = Space([*examples, Example("")], context_counts)
        # What all texts of a corpus share says nothing about their labels.
        self._centre = vectors[:size].sum(axis=0) / (size + 10)
        self.frequency = self._words.frequency
        self.rows = FeatureRows(
            text_keys(examples),
            self._words.vectors[:size],
            self._context.vectors[:size],
            self._centred(vectors[:size]),
        )
        # The last column, here and in every table of scores, is "none applies".
        of_label = Matrix(
            (np.ones(len(positions), np.float32), (positions, np.arange(len(positions)))),
            shape=(len(question.labels) + 1, len(positions)),
        )
        self._label_words = normalize(of_label @ self._words.vectors[size:]).T.tocsr()
        self._label_meaning = unit(of_label @ vectors[size:, 0])
        del self._words.vectors, self._context.vectors

    def transform(self, examples: Sequence[Example], vectors: Floats) -> FeatureRows:
        return FeatureRows(
            text_keys(examples),
            self._words.transform(as_read_by(self.edition, examples)),
            self._context.transform(examples),
            self._centred(vectors),
        )

    def _centred(self, vectors: Floats) -> Floats:
        return unit(vectors - self._centre)

    def likeness(self, rows: FeatureRows) -> Floats:
        """How much more each row is like each label's descriptions than the average label's."""
        by_words = (rows.words @ self._label_words).toarray()
        scores = by_words + precise(rows.topic) @ self._label_meaning.T
        scores[:, :-1] -= scores[:, :-1].mean(axis=1, keepdims=True)
        return scores

    @cached_property
    def landmarks(self) -> Floats:
        """The embeddings that the kernel model compares a text with."""
        count = LANDMARKS if self.rows.meaning.shape[2] else 0
        # The keys are hashes, so this is a random sample that the examples' order does not affect.
        return self.rows.meaning[np.argsort(self.rows.keys, kind="stable")[:count]]
