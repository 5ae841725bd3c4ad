"""The counters from which tables draw their ids."""

from django.db import connection, transaction
from django.db.models import AutoField

from annotation.db import sql
from transfer.archive.tables import Table


def has_counter(table: Table) -> bool:
    return isinstance(table._meta.pk, AutoField)


def last_id(table: Table) -> int:
    """The highest id ever given, though its row may be gone."""
    name = table._meta.db_table
    if connection.vendor == "sqlite":
        found = sql.row("SELECT seq FROM sqlite_sequence WHERE name = %s", [name])
    else:
        found = sql.row("SELECT pg_sequence_last_value(pg_get_serial_sequence(%s, 'id'))", [name])
    return (found and found[0]) or 0


def set_last_id(table: Table, value: int) -> None:
    name = table._meta.db_table
    if connection.vendor == "sqlite":
        sql.execute("DELETE FROM sqlite_sequence WHERE name = %s", [name])
        sql.execute("INSERT INTO sqlite_sequence (name, seq) VALUES (%s, %s)", [name, value])
    elif value:
        sql.rows("SELECT setval(pg_get_serial_sequence(%s, 'id'), %s)", [name, value])


@transaction.atomic
def reserve(table: Table, count: int) -> int:
    """The first of so many ids in a row, which nobody else will be given."""
    if connection.vendor == "postgresql":
        sql.execute(f"LOCK TABLE {table._meta.db_table} IN SHARE ROW EXCLUSIVE MODE")
    last = last_id(table)
    set_last_id(table, last + count)
    return last + 1
