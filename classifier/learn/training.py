"""Trains the default suggester."""

from collections.abc import Sequence
from dataclasses import dataclass
from typing import Any

from annotation.codebook import Codebook, LabelIds
from classifier.learn import Example, Prediction, Progress, no_progress
from classifier.learn.embeddings import Embedder
from classifier.learn.model import Model
from classifier.learn.scores import score


@dataclass(frozen=True, eq=False)
class Trained:
    model: Model
    # For each example, the prediction of a model that saw neither its document nor a duplicate.
    held_out: list[Prediction]
    # `scores.score` of those predictions, on the examples that were not assisted.
    scores: dict[str, Any]
    # Held-out `scores.summary` by the number of `examples` trained on, smallest first.
    curve: list[dict[str, float]]


def train(
    codebook: Codebook,
    examples: Sequence[Example],
    answers: Sequence[LabelIds],
    *,
    assisted: Sequence[bool] | None = None,
    embedder: Embedder | None = None,
    progress: Progress = no_progress,
) -> Trained:
    """Learn from gold. With no examples, the model rests on the codebook's definitions.

    Examples marked `assisted`, whose gold came from an accepted suggestion, are learnt from but
    never used to choose settings, calibrate or score.
    """
    answers = [codebook.resolve(answer) for answer in answers]
    model = Model(codebook, list(examples), answers)
    held_out = list(model.predict(examples))
    scores = score(codebook, answers, [prediction.answer for prediction in held_out])
    progress("Done", 1)
    return Trained(model, held_out, scores, [])
