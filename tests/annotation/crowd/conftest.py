import pytest

from tests.annotation.crowd.stand_in import running_stand_in


@pytest.fixture(scope="session")
def stand_in_server():
    with running_stand_in() as server:
        yield server


@pytest.fixture(autouse=True)
def stand_in(stand_in_server, settings):
    """No test here can ask the real Prolific for its keys."""
    settings.PROLIFIC_KEYS_URL = stand_in_server.keys_address
    return stand_in_server
