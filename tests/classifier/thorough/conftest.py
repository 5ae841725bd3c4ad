from dataclasses import replace

import pytest

from classifier.learn import thorough
from tests.classifier.thorough.tiny_encoder import write_encoder


@pytest.fixture(scope="session")
def encoder(tmp_path_factory):
    return write_encoder(tmp_path_factory.mktemp("encoders") / "tiny")


@pytest.fixture
def recipe(encoder, monkeypatch):
    """Every training takes a few large steps with the tiny encoder."""
    monkeypatch.setenv(thorough.SETTING, encoder)
    default = thorough.default_recipe

    def brief(*arguments, **options):
        return replace(default(*arguments, **options), epochs=2, rate=5e-3, head_rate=0.05)

    monkeypatch.setattr(thorough, "default_recipe", brief)
    return brief()
