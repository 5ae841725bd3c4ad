import os
import random
import secrets

import pytest
from hypothesis import settings

from tests.browser import (
    chromium,
    live_application,
    live_server_admits_requests,
    new_page,
    page_for,
)
from tests.installation import installation
from tests.services import postgres, postgres_url, redis_server

__all__ = [
    "chromium",
    "installation",
    "live_application",
    "live_server_admits_requests",
    "new_page",
    "page_for",
    "postgres",
    "postgres_url",
    "redis_server",
]

settings.register_profile("seeded", derandomize=True, deadline=None, database=None, max_examples=40)
settings.load_profile("seeded")


@pytest.fixture(autouse=True)
def same_draws_every_run(request, monkeypatch):
    """Seeds the blind draw, the order of items and the hidden checks. TEST_SEED gives others."""
    random.seed(request.node.nodeid + os.environ.get("TEST_SEED", ""))
    monkeypatch.setattr(secrets, "randbits", random.Random(random.random()).getrandbits)


def pytest_collection_modifyitems(config, items):
    """A run on PostgreSQL leaves out the tests that would do just what they do on SQLite."""
    if os.environ.get("DATABASE_URL"):
        uses_database = {"db", "transactional_db", "live_server"}
        items[:] = [
            item
            for item in items
            if item.get_closest_marker("django_db") or uses_database & {*item.fixturenames}
        ]
