"""Real PostgreSQL and Redis servers on loopback, started for the tests.

`python -m tests.services COMMAND…` runs a command with DATABASE_URL set to such a PostgreSQL.
"""

import itertools
import os
import shutil
import socket
import subprocess
import sys
import tempfile
from contextlib import contextmanager
from functools import cached_property
from pathlib import Path

import psycopg
import pytest
import redis

from tests.databases import set_up_tables
from tests.installation import eventually
from tests.needs import missing

NO_POSTGRES = "PostgreSQL's server programs (initdb, pg_ctl) are not installed."


def free_port():
    with socket.create_server(("127.0.0.1", 0)) as probe:
        return probe.getsockname()[1]


def postgres_programs():
    debian = sorted(Path("/usr/lib/postgresql").glob("*/bin/initdb"))
    initdb = debian[-1] if debian else shutil.which("initdb")
    return initdb and Path(initdb).parent


class Postgres:
    def __init__(self, folder):
        self.folder, self.port, self.numbers = folder, free_port(), itertools.count()
        # PostgreSQL refuses to run as root.
        self.user = "nobody" if hasattr(os, "geteuid") and os.geteuid() == 0 else None
        if self.user:
            shutil.chown(folder, self.user)
        if not (folder / "data").exists():
            self.call("initdb", "-U", "intercoder", "-A", "trust", "-E", "UTF8", "--no-sync")
        with (folder / "data" / "postgresql.conf").open("a") as settings:
            settings.write(f"port = {self.port}\nlisten_addresses = '127.0.0.1'\n")
            settings.write("unix_socket_directories = ''\nmax_connections = 200\n")
            # Tests kill the server but never the machine, so nothing need wait for the disk.
            settings.write("fsync = off\n")
            # A runaway query fails its test instead of stalling the run.
            settings.write("statement_timeout = '60s'\n")

    def call(self, program, *arguments):
        subprocess.run(
            [postgres_programs() / program, "-D", self.folder / "data", *arguments],
            user=self.user,
            cwd=self.folder,
            check=True,
            stdout=subprocess.DEVNULL,
        )

    def control(self, action, mode="fast"):
        self.call("pg_ctl", action, "-w", "-m", mode, "-l", self.folder / "log")

    def url(self, database="postgres"):
        return f"postgres://intercoder@127.0.0.1:{self.port}/{database}"

    def new_database(self, template="template1"):
        name = f"test{next(self.numbers)}"
        with psycopg.connect(self.url(), autocommit=True) as connection:
            connection.execute(f"CREATE DATABASE {name} TEMPLATE {template}")
        return self.url(name)

    @cached_property
    def with_tables(self):
        """The name of a database to use as a template."""
        url = self.new_database()
        set_up_tables(self.folder / "home", "prepare", DATABASE_URL=url)
        return url.rpartition("/")[2]


@contextmanager
def running_postgres():
    with tempfile.TemporaryDirectory(prefix="intercoder-postgres-") as folder:
        server = Postgres(Path(folder))
        server.control("start")
        try:
            yield server
        finally:
            server.control("stop", "immediate")


class Redis:
    def __init__(self):
        self.port = free_port()
        self.url = f"redis://127.0.0.1:{self.port}/0"
        self.client = redis.Redis.from_url(self.url)

    def start(self):
        command = ["redis-server", "--bind", "127.0.0.1", "--port", str(self.port), "--save", ""]
        self.process = subprocess.Popen(command, stdout=subprocess.DEVNULL)
        eventually(self.answers)

    def answers(self):
        try:
            return self.client.ping()
        except redis.ConnectionError:
            return False

    def stop(self):
        self.process.kill()
        self.process.wait()


@contextmanager
def running_redis():
    server = Redis()
    server.start()
    try:
        yield server
    finally:
        server.stop()


@pytest.fixture(scope="session")
def postgres():
    if not postgres_programs():
        missing(NO_POSTGRES)
    with running_postgres() as server:
        yield server


@pytest.fixture
def postgres_url(postgres):
    """A new database with every table and no rows."""
    return postgres.new_database(postgres.with_tables)


@pytest.fixture(scope="module")
def redis_server():
    if not shutil.which("redis-server"):
        missing("redis-server is not installed.")
    with running_redis() as server:
        yield server


if __name__ == "__main__":
    if not postgres_programs():
        sys.exit(NO_POSTGRES)
    with running_postgres() as server:
        url = server.url(server.with_tables)
        status = subprocess.call(sys.argv[1:], env=os.environ | {"DATABASE_URL": url})
    sys.exit(status)
