"""Set-up for real processes, made in the test's own process, where it costs no start."""

from django.db import connection


def hand_over(installation):
    """Give it a copy of the test's database as it now stands. The test must be `only_on_sqlite`."""
    installation.home.mkdir(mode=0o700, exist_ok=True)
    (installation.home / "intercoder.sqlite3").write_bytes(connection.connection.serialize())
