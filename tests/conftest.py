import gc
import os
import random
import secrets
from pathlib import Path

import pytest
from django.contrib.contenttypes.management import create_contenttypes
from django.db import connection
from django.db.models.signals import post_migrate
from hypothesis import settings

from annotation.answers.revised_codebooks import _revised_in
from annotation.models.projects import _stored_codebook
from classifier.prevalence.census import _count_once
from intercoder.__main__ import COLLECT_EVERY
from tests.browser import (
    chromium,
    live_application,
    live_server_admits_requests,
    new_page,
    page_for,
)
from tests.databases import copy_migrated_sqlite
from tests.installation import installation, new_installation
from tests.services import postgres, postgres_url, redis_server

__all__ = [
    "chromium",
    "installation",
    "live_application",
    "live_server_admits_requests",
    "new_installation",
    "new_page",
    "page_for",
    "postgres",
    "postgres_url",
    "redis_server",
]

gc.set_threshold(COLLECT_EVERY)
settings.register_profile("seeded", derandomize=True, deadline=None, database=None, max_examples=40)
settings.load_profile("seeded")


@pytest.fixture(autouse=True)
def same_draws_every_run(request, monkeypatch):
    """Seeds the blind draw, the order of items and the hidden checks. TEST_SEED gives others."""
    random.seed(request.node.nodeid + os.environ.get("TEST_SEED", ""))
    monkeypatch.setattr(secrets, "randbits", random.Random(random.random()).getrandbits)


@pytest.fixture(autouse=True)
def nothing_remembered_of_earlier_projects():
    """These go by a project's id and seed, and tests use both again."""
    for remembered in (_stored_codebook, _revised_in, _count_once):
        remembered.cache_clear()


@pytest.fixture
def models_in_process(monkeypatch):
    """The process behind `models/classify/` cannot see a test's database, so this one stands in."""
    from classifier.production.model_process import PROCESS
    from classifier.production.text_labels import LoadedModels, answer_call

    loaded = LoadedModels()
    monkeypatch.setattr(PROCESS, "_ask", lambda request: answer_call(loaded, *request))


@pytest.fixture
def files_read_in_process(monkeypatch):
    """For tests of what a file says. A reader's own process takes far longer than a small file."""
    monkeypatch.setenv("INTERCODER_ISOLATED", "1")


@pytest.fixture(scope="session")
def django_db_modify_db_settings(django_db_modify_db_settings_parallel_suffix):
    if connection.vendor == "sqlite":
        copy_migrated_sqlite(Path(connection.settings_dict["TEST"]["NAME"]))


@pytest.fixture(scope="session", autouse=True)
def no_permission_rows():
    """Nothing reads them, and Django would make them again after each test that commits."""
    post_migrate.disconnect(dispatch_uid="django.contrib.auth.management.create_permissions")
    post_migrate.disconnect(create_contenttypes)


@pytest.fixture(scope="session")
def django_db_keepdb():
    """Django would otherwise delete the migrated copy, and migrate again."""
    return connection.vendor == "sqlite"


def pytest_configure(config):
    for marker in (
        "also_on_postgresql: a browser test to repeat on PostgreSQL",
        "only_on_sqlite: a slow test of code whose queries others run on PostgreSQL",
        "only_on_postgresql: it starts a PostgreSQL server, though no argument says so",
    ):
        config.addinivalue_line("markers", marker)


def pytest_xdist_auto_num_workers():
    """Browser tests, which run on SQLite, often wait. One more worker fills those gaps."""
    return os.cpu_count() + (not os.environ.get("DATABASE_URL"))


def pytest_collection_modifyitems(items):
    """Keep the tests that belong to this run's database."""
    database = "postgresql" if os.environ.get("DATABASE_URL") else "sqlite"
    items[:] = [test for test in items if database in _databases_of(test)]
    # The collector need never again walk through all that the tests have imported.
    gc.freeze()


def _databases_of(test):
    names = {*test.fixturenames, *(marker.name for marker in test.iter_markers())}
    if names & {"postgres", "only_on_postgresql"}:
        return ["postgresql"]
    if "only_on_sqlite" in names:
        return ["sqlite"]
    # Others would do just what they do on SQLite, or spend their time in the browser.
    queries = names & {"db", "transactional_db", "django_db"} and "live_server" not in names
    return ["sqlite", "postgresql"] if queries or "also_on_postgresql" in names else ["sqlite"]
