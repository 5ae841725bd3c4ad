import os
import random
import secrets
from pathlib import Path

import pytest
from django.db import connection
from hypothesis import settings

from tests.browser import (
    chromium,
    live_application,
    live_server_admits_requests,
    new_page,
    page_for,
)
from tests.databases import copy_migrated_sqlite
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


@pytest.fixture(scope="session")
def django_db_modify_db_settings(django_db_modify_db_settings_parallel_suffix):
    if connection.vendor == "sqlite":
        copy_migrated_sqlite(Path(connection.settings_dict["TEST"]["NAME"]))


@pytest.fixture(scope="session")
def django_db_keepdb():
    """Django would otherwise delete the migrated copy, and migrate again."""
    return connection.vendor == "sqlite"


def pytest_configure(config):
    config.addinivalue_line("markers", "also_on_postgresql: a browser test to repeat there")


def pytest_collection_modifyitems(items):
    if os.environ.get("DATABASE_URL"):
        items[:] = filter(_runs_on_postgresql, items)


def _runs_on_postgresql(test):
    """Others would do just what they do on SQLite, or spend their time in the browser."""
    names = {*test.fixturenames, *(marker.name for marker in test.iter_markers())}
    uses_database = names & {"db", "transactional_db", "django_db"}
    return "also_on_postgresql" in names or (uses_database and "live_server" not in names)
