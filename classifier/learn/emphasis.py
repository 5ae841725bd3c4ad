"""Makes the words that go with a label count for more, in long texts.

One sentence may decide an article's label. Weighed only by how rare they are, its words would be
lost among the thousands that differ from one article to the next.
"""

import numpy as np

from classifier.learn import Flags, Floats
from classifier.learn.lexical import Matrix

# Texts are long if they have this many characters on average.
LONG_TEXT = 1_000


def emphasis(vectors: Matrix, gold: Flags) -> Floats:
    """Return a factor for each column, which grows with its z score for the label it goes with.

    The vectors keep their average length when they are multiplied by these.
    """
    present = Matrix((np.ones_like(vectors.data), vectors.indices, vectors.indptr), vectors.shape)
    together = (present.T @ Matrix(gold, dtype=np.float32)).tocoo()
    having = np.bincount(vectors.indices, minlength=vectors.shape[1])[together.row]
    share = (gold.sum(axis=0) / max(len(gold), 1))[together.col]
    # The 1 keeps a word that is seen once, with a rare label, from standing out.
    variance = 1 + having * (1 - having / max(len(gold), 1)) * share * (1 - share)
    squares = np.ones(vectors.shape[1])
    np.maximum.at(squares, together.row, 1 + (together.data - having * share) ** 2 / variance)
    energy = np.bincount(vectors.indices, vectors.data**2, vectors.shape[1]) + 1e-12
    return np.sqrt(squares * energy.sum() / (squares @ energy)).astype(np.float32)


def scaled(vectors: Matrix, factors: Floats) -> Matrix:
    parts = vectors.data * factors[vectors.indices], vectors.indices, vectors.indptr
    return Matrix(parts, vectors.shape)
