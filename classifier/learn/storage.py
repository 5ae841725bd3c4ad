"""A model as bytes: JSON and plain arrays, so that loading one can run no code."""

import io
import json
from dataclasses import astuple
from typing import Any

import numpy as np

from annotation.codebook.question import LONE_NAME
from annotation.codebook.question_spec import question_from_spec, question_to_spec
from classifier.learn import Example
from classifier.learn.blend import Blend, Terms
from classifier.learn.experts import Experts
from classifier.learn.features import Features
from classifier.learn.model import Model, Part, gold_table

_EXPERTS = ("word_duals", "context_duals", "meaning_weights")
_BLEND = ("weights", "slopes", "offsets", "interactions")


def to_bytes(model: Model) -> bytes:
    header = {
        "codebook": question_to_spec(model.question),
        "examples": list(map(astuple, model.examples)),
        "answers": model.answers,
        "embedding": model.embedding,
        "digest": model.digest,
        "floors": [part.floor for part in model.parts],
    }
    arrays: dict[str, Any] = {
        "header": np.frombuffer(json.dumps(header).encode(), np.uint8),
        "vectors": model.vectors,
        "folds": model.folds,
    }
    for number, part in enumerate(model.parts):
        arrays |= {f"{number}.{name}": getattr(part.experts, name) for name in _EXPERTS}
        arrays |= {f"{number}.{name}": getattr(part.blend, name) for name in _BLEND}
        arrays[f"{number}.thresholds"] = part.thresholds
    buffer = io.BytesIO()
    np.savez(buffer, **arrays)
    return buffer.getvalue()


def from_bytes(data: bytes) -> Model:
    with np.load(io.BytesIO(data), allow_pickle=False) as arrays:
        header = json.loads(arrays["header"].tobytes())
        question = question_from_spec(header["codebook"] | {"name": LONE_NAME})
        examples = [Example(*values) for values in header["examples"]]
        answers = [tuple(answer) for answer in header["answers"]]
        vectors, folds = arrays["vectors"], arrays["folds"]
        features = Features(question, examples, vectors.astype(np.float32))
        gold = gold_table(question, answers)
        parts = [
            Part(
                Experts(
                    features, gold, folds == number, *(arrays[f"{number}.{a}"] for a in _EXPERTS)
                ),
                Terms(question, gold[folds != number]),
                Blend(*(arrays[f"{number}.{name}"] for name in _BLEND)),
                arrays[f"{number}.thresholds"],
                floor,
            )
            for number, floor in enumerate(header["floors"])
        ]
    embedding, digest = header["embedding"], header["digest"]
    return Model(question, examples, answers, embedding, digest, vectors, folds, parts)
