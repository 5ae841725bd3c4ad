"""The suggestion models, with no Django.

A model learns one question. This module holds plain data only, so the web process may import it.
Every module below it needs SciPy or onnxruntime, and belongs in a worker, a command or a notebook.

>>> from annotation.codebook.question_spec import from_names
>>> from classifier.learn import storage, trainer
>>> topic = from_names(["Sport", "Weather"])
>>> texts = {"a late goal": "Sport", "heavy rain": "Weather"}
>>> examples = [Example(f"Day {day}: {text}") for day in range(20) for text in texts]
>>> answers = [topic.answer([label]) for day in range(20) for label in texts.values()]
>>> trained = trainer.train(topic, examples, answers, curve=False)
>>> model = storage.from_bytes(storage.to_bytes(trained.model))
>>> [topic.format(made.answer) for made in model.predict([Example("More rain")])]
['Weather']

`scores` measures answers against gold, and `consistency` finds gold that looks wrong. `paper` is
the classifier of Ishita et al. (2010), and `paper_tables` gives their Tables 2 to 4.
"""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from typing import Protocol

import numpy as np
from numpy.typing import NDArray

from annotation.codebook import LabelIds

Floats = NDArray[np.float32]
Indices = NDArray[np.intp]
Flags = NDArray[np.bool_]

# It takes held-out gold on this many different texts to tell whether a model is any good.
MIN_SCORED = 30
# A stored model's features are rebuilt from its texts, so it keeps the way that it was trained in.
# Edition 1 reads only a text's opening, and compares it with every example.
EDITION = 2


def precise(values: Floats) -> np.ndarray:
    """Return the values in 64 bits, for a matrix product that a prediction rests on.

    A product adds in an order that depends on its number of rows. In 32 bits, that would let the
    size of a batch show in a text's confidence.
    """
    return values.astype(float)


@dataclass(frozen=True, slots=True)
class Example:
    """An item as the models see it. Examples with equal `fold(text)` are duplicates.

    >>> Example("Acme wins its case against Bolt", target="Bolt").target
    'Bolt'
    """

    text: str
    target: str = ""
    # Any key that the items of one document share. They are held out together.
    document: str = ""
    # The texts of the previous and the next item of the document.
    before: str = ""
    after: str = ""


@dataclass(frozen=True, slots=True)
class Neighbour:
    """A gold example, by its place in the list that the model was trained on."""

    index: int
    similarity: float


@dataclass(frozen=True, slots=True)
class Partial:
    """A coarser answer, for when no single label of a tree is sure enough."""

    level: str  # "category", "factor_valence" or "factor", as in `codebook.levels`
    name: str  # such as "Financials - Negative"
    labels: LabelIds  # the labels that it leaves to choose from
    confidence: float


@dataclass(frozen=True, slots=True, eq=False)
class Prediction:
    """What a model makes of one item.

    Show `answer` to an annotator if `suggest` is true, otherwise `partial`, otherwise nothing.
    """

    answer: LabelIds
    # The chance that the answer is right. For a set of labels, the share expected to be right.
    confidence: float
    # The chance that each label applies, in the order of `model.question.labels`.
    probabilities: Floats
    suggest: bool
    partial: Partial | None
    # The gold examples behind the answer, nearest first. Never the item or a duplicate of it.
    neighbours: tuple[Neighbour, ...]
    # Each from 0 to 1. Label the items of highest `priority`, which joins the two, first.
    uncertainty: float
    novelty: float
    priority: float


class Evidence(Protocol):
    """More kinds of evidence for the blend, from models that were trained apart from it.

    Scores are log odds, in a table of `names` × examples × labels with "none applies" last.
    """

    names: tuple[str, ...]
    # The fold of each training example, and its scores from what never saw that fold.
    folds: Indices
    held_out: Floats

    def scores(self, examples: Sequence[Example], fold: int) -> Floats:
        """Score with what never saw this fold or, for -1, with everything."""


class VectorCache(Protocol):
    """Keeps embeddings between runs. A key is `embeddings.text_key`, then the model's 8 digits."""

    def get_many(self, keys: Sequence[str]) -> Mapping[str, bytes]:
        """Return the entries that exist, of at most 500 keys."""

    def set_many(self, entries: Mapping[str, bytes]) -> object: ...
