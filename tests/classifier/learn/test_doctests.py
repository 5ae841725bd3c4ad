import doctest
from importlib import import_module

import pytest


@pytest.mark.parametrize(
    "name", ["", ".trainer", ".scores", ".paper", ".consistency", ".embeddings"]
)
def test_the_examples_in_docstrings_run(name):
    found = doctest.testmod(import_module(f"classifier.learn{name}"))
    assert (found.failed, found.attempted > 0) == (0, True)
