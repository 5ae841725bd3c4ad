import pytest

from classifier.production import model_process
from classifier.production.text_labels import LoadedModels, answer_call


@pytest.fixture
def in_process(monkeypatch):
    """The model's process cannot see a test's database, so its work is done in this one."""
    loaded = LoadedModels()
    monkeypatch.setattr(
        model_process.PROCESS, "_ask", lambda request: answer_call(loaded, *request)
    )
