"""A model as bytes: JSON and plain arrays, so that loading one can run no code."""

import json

from annotation.codebook.spec import from_spec, to_spec
from classifier.learn import Example
from classifier.learn.model import Model


def to_bytes(model: Model) -> bytes:
    texts = [example.text for example in model.examples]
    return json.dumps([to_spec(model.codebook), texts, model.answers]).encode()


def from_bytes(data: bytes) -> Model:
    spec, texts, answers = json.loads(data)
    return Model(from_spec(spec), list(map(Example, texts)), list(map(tuple, answers)))
