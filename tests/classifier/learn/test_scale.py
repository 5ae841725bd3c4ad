"""Long texts, many examples and many labels."""

import random
from dataclasses import replace
from itertools import product

import numpy as np
import pytest

from classifier.learn import Example, embeddings, experts, ridge, shortlists, storage
from classifier.learn.features import Features
from classifier.learn.neighbours import Index
from classifier.learn.targets import as_read_by
from classifier.learn.trainer import train
from tests.classifier.learn.corpora import FILLER, SETS, SINGLE, TOPICS, accuracy, corpus
from tests.classifier.learn.test_network import tiny_model
from tests.stored.models import Letters


@pytest.fixture
def embedder(tmp_path):
    for name, data in tiny_model().items():
        (tmp_path / name).write_bytes(data)
    return embeddings.load(source=str(tmp_path), cache=embeddings.VectorsInMemory())


def articles(count, seed):
    """Each has 6,000 characters of words that tell nothing, and then a sentence on its topic."""
    draw, topics = random.Random(seed), list(TOPICS) * (count // 3)
    words = [a[:3] + b + c[2:] for a, c in product(FILLER, FILLER) for b in "gjpq"]
    texts = [" ".join(draw.choices(words, k=750) + TOPICS[topic]) for topic in topics]
    return list(map(Example, texts)), [SINGLE.answer([topic]) for topic in topics]


def test_the_deciding_sentence_may_come_last():
    model = storage.from_bytes(storage.to_bytes(train(SINGLE, *articles(60, 0), curve=False).model))
    texts, answers = articles(21, 1)
    assert accuracy(model.predict(texts), answers) >= 0.9


def test_meaning_reads_to_the_end_and_near_every_mention(embedder):
    start = "bread " * 1_000
    plain, loan = (Example(start + end) for end in ("bread", "loan " * 50))
    opening = embedder.embed(as_read_by(1, [plain, loan]))
    assert np.array_equal(*opening)
    # The opening's vectors are in the cache by now, and must not stand in.
    vectors = embedder.embed([plain, loan])[:, 0]
    assert vectors[0] @ vectors[1] < 1 - 1e-4
    assert len(embeddings.stored_keys([plain, loan])) == 3
    named, unnamed = (Example(f"Acme {start} {word} loan", "Acme") for word in ("Acme", "it"))
    near, far = embedder.embed([named, unnamed])[:, 0] @ embedder.embed([Example("loan")])[0, 0]
    assert near > 0.05 > far


def test_a_model_of_the_first_edition_still_reads_only_the_opening(embedder):
    examples, answers = corpus(SINGLE, 30)
    model = train(SINGLE, examples, answers, embedder=embedder, curve=False).model
    model.features.edition = 1
    released = storage.from_bytes(storage.to_bytes(model))
    texts = [Example("soup " * 1_000 + end) for end in ("", "bank loan " * 2_000)]
    first, second = released.predict(texts, embedder)
    assert np.array_equal(first.probabilities, second.probabilities)


@pytest.mark.parametrize("embedder", [Letters(), None])
def test_shortlists_find_the_nearest_whatever_the_batch(embedder, monkeypatch):
    for name, value in {"CLUSTER_SIZE": 40, "CLUSTERS_SEARCHED": 4, "MOST_COMPARED": 100}.items():
        monkeypatch.setattr(shortlists, name, value)
    examples, texts = corpus(SINGLE, 400)[0], corpus(SINGLE, 20, seed=1)[0]
    texts += [examples[0], Example("")]

    def vectors(some):
        return embedder.embed(some) if embedder else np.zeros((len(some), 1, 0), np.float32)

    features = Features(SINGLE, examples, vectors(examples + texts[:3]))
    rows, barred = features.transform(texts, vectors(texts)), np.arange(400) % 5 == 1
    index = shortlists.index_of(features)
    found = index.search(rows, 5, barred)
    exact = Index(features.rows, features.frequency).search(rows, 5, barred)
    assert type(index) is shortlists.ShortlistIndex
    assert np.isclose(found.similarities, exact.similarities, atol=1e-5)[:-1].mean() > 0.9
    assert not barred[found.indices].any()
    assert 0 not in found.indices[-2]
    for row in range(len(texts)):
        alone = index.search(rows[row : row + 1], 5, barred)
        assert np.array_equal(alone.indices[0], found.indices[row])
        assert np.array_equal(alone.similarities[0], found.similarities[row])


def test_the_ways_for_many_labels_give_the_same_model(monkeypatch):
    examples, answers = corpus(SETS, 35)
    examples = [replace(one, before=examples[n - 1].text) for n, one in enumerate(examples)]

    def probabilities():
        model = train(SETS, examples, answers, curve=False).model
        return np.array([one.probabilities for one in model.predict(corpus(SETS, 9, seed=1)[0])])

    monkeypatch.setattr(ridge, "VERY_FEW_EXAMPLES", 0)
    usual = probabilities()
    monkeypatch.setattr(ridge, "MANY_LABELS", 1)
    monkeypatch.setattr(experts, "LARGE_TABLE", 0)
    assert probabilities() == pytest.approx(usual, abs=0.005)
