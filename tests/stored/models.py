"""Trained models as stored. Their features are rebuilt on loading, so a change there shows here."""

import numpy as np

from classifier.learn import Example, storage
from classifier.learn.trainer import train
from tests.classifier.learn.corpora import SETS, SINGLE, corpus

CODEBOOKS = {"single": SINGLE, "sets": SETS}


class Letters:
    """An embedding model that needs no download: counts of letters, in two layers."""

    name = digest = "letters"

    def embed(self, examples, progress=None):
        counts = [[e.text.count(letter) for letter in "abcdeghilmnorstu"] for e in examples]
        return np.array(counts, np.float32).reshape(-1, 2, 8) / 10


def in_context(examples):
    texts = [example.text for example in examples]
    return [Example(text, text.split()[0], before=texts[n - 1]) for n, text in enumerate(texts)]


def trained(codebook):
    examples, answers = corpus(codebook, 40)
    made = train(codebook, in_context(examples), answers, embedder=Letters(), curve=False)
    return storage.to_bytes(made.model)


def probabilities(data):
    model = storage.from_bytes(data)
    predictions = model.predict(in_context(corpus(model.question, 5, seed=1)[0]), Letters())
    return np.array([prediction.probabilities for prediction in predictions])
