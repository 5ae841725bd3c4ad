import sys

import numpy as np
import pytest

from annotation.codebook.spec import builtin_codebook
from annotation.errors import InputError
from benchmarks.corpora import Vectors
from classifier.learn import Example, embeddings
from classifier.learn.trainer import train


@pytest.fixture
def embedder():
    found = embeddings.load(source=embeddings.DEFAULT_MODEL, cache=Vectors(None))
    return found or pytest.skip("The embedding model cannot be downloaded.")


def test_vectors_follow_meaning_and_are_cached(embedder):
    examples = list(map(Example, ["The doctor came", "A physician arrived", "Stocks fell", ""]))
    vectors = embedder.embed(examples)
    assert vectors.shape == (4, 2, 384)
    last, inner = vectors[:, 0], vectors[:, 1]
    assert last[0] @ last[1] > 0.5 > last[0] @ last[2]
    assert inner[0] @ inner[1] > inner[0] @ inner[2]
    assert last[0] @ inner[0] < 0.9
    stored = embedder.cache.store
    assert len(stored) == 4
    embedder.cache.store = dict.fromkeys(stored, next(iter(stored.values())))
    assert np.array_equal(embedder.embed(examples), vectors[[0, 0, 0, 0]])


def test_definitions_suggest_before_there_is_gold(embedder):
    model = train(builtin_codebook("values").question(), [], [], embedder=embedder).model
    (made,) = model.predict([Example("We must protect forests and wildlife.")], embedder)
    assert (model.question.format(made.answer), made.suggest) == ("Nature", True)
    with pytest.raises(InputError, match="needs the embedding model"):
        list(model.predict([Example("text")]))


def test_the_setting_is_checked(tmp_path):
    assert embeddings.load(source="OFF") is None
    with pytest.raises(InputError, match="there is no folder"):
        embeddings.load(source=str(tmp_path / "absent"))
    with pytest.raises(InputError, match=r"needs model\.onnx"):
        embeddings.load(source=str(tmp_path))
    for name in ("model.onnx", "tokenizer.json"):
        (tmp_path / name).write_text("damaged")
    with pytest.raises(InputError, match="cannot be read"):
        embeddings.load(source=str(tmp_path)).embed([Example("text")])


@pytest.mark.parametrize("library", ["onnxruntime", "onnx"])
def test_without_a_library_it_learns_from_words_and_characters(monkeypatch, caplog, library):
    monkeypatch.setitem(sys.modules, library, None)
    assert embeddings.load(source=embeddings.DEFAULT_MODEL) is None
    assert f"{library} cannot be imported" in caplog.text
