import pytest

from classifier.llm import caller
from tests.classifier.llm.stand_in import StandIn
from tests.classifier.llm.study import KEY


@pytest.fixture
def server(settings, monkeypatch):
    """A stand-in that the environment's address leads to. Waits between attempts are short."""
    monkeypatch.setattr(caller, "FIRST_WAIT", 0.002)
    with StandIn() as stand_in:
        settings.LLM_URL, settings.LLM_KEY = stand_in.url, KEY
        yield stand_in
