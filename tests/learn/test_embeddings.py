import os
import socket
import subprocess
import sys

import numpy as np
import pytest

from annotation.codebook.spec import builtin
from annotation.errors import InputError
from benchmarks.corpora import Vectors
from classifier.learn import Example, embeddings
from classifier.learn.training import train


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
    model = train(builtin("values"), [], [], embedder=embedder).model
    (made,) = model.predict([Example("We must protect forests and wildlife.")], embedder)
    assert (model.codebook.format(made.answer), made.suggest) == ("Nature", True)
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


def test_a_hub_that_cannot_be_reached_leaves_the_lexical_model(tmp_path):
    code = "from classifier.learn import embeddings; print(embeddings.load(source='some/model'))"
    with socket.socket() as closed:
        closed.bind(("127.0.0.1", 0))
        hub = {"HF_ENDPOINT": f"http://127.0.0.1:{closed.getsockname()[1]}", "NO_PROXY": "*"}
        environment = os.environ | hub | {"HF_HOME": str(tmp_path), "no_proxy": "*"}
        done = subprocess.run(
            [sys.executable, "-c", code],
            env=environment,
            capture_output=True,
            text=True,
            check=True,
        )
    assert done.stdout.strip() == "None"
    assert "using words and characters only" in done.stderr
