import json

import pytest

from annotation.codebook.question_spec import question_to_spec
from classifier.learn.trainer import train

_TRAINED = {}


@pytest.fixture(autouse=True)
def same_gold_is_learnt_once(monkeypatch):
    """Many projects here have the same gold, and training on it always gives the same model."""

    def train_once(question, examples, answers, *, assisted, embedder, **options):
        options |= {"assisted": assisted, "embedder": embedder}
        if embedder:
            # It stores vectors in the project.
            return train(question, examples, answers, **options)
        key = question.id, json.dumps(question_to_spec(question)), *examples, *answers, *assisted
        if key not in _TRAINED:
            _TRAINED[key] = train(question, examples, answers, **options)
        return _TRAINED[key]

    monkeypatch.setattr("classifier.training.new_version.train", train_once)
