"""A new database is made without the migrations, and must be the one that they would make."""

import pytest

from tests.databases import set_up_tables
from tests.installation import Installation

DESCRIBE = """
from django.db import connection
from annotation.db.installation import prepare
prepare()
look, cursor = connection.introspection, connection.cursor()
# Django's own migrations give the ids of this table, which is never used, another width.
for table in sorted({*look.table_names()} - {"auth_group_permissions"}):
    for one in sorted(look.get_table_description(cursor, table), key=lambda one: one.name):
        print(table, one.name, one.type_code, one.null_ok, one.default)
    rules = look.get_constraints(cursor, table).values()
    kinds = ("columns", "primary_key", "unique", "foreign_key", "check")
    print(*sorted({str([table, *(rule[kind] for kind in kinds)]) for rule in rules}), sep="\\n")
cursor.execute("SELECT app, name FROM django_migrations ORDER BY app, name")
print(*cursor.fetchall(), sep="\\n")
"""


@pytest.mark.parametrize(
    "database", ["sqlite", pytest.param("postgresql", marks=pytest.mark.only_on_postgresql)]
)
def test_a_new_database_equals_a_migrated_one(database, tmp_path, request):
    new, migrated = Installation(tmp_path / "new"), Installation(tmp_path / "old").migrated()
    if database == "postgresql":
        for one in (new, migrated):
            one.env["DATABASE_URL"] = request.getfixturevalue("postgres").new_database()
        set_up_tables(migrated.home, "migrate", DATABASE_URL=migrated.env["DATABASE_URL"])
    made, expected = (one.run("shell", "--no-imports", "-c", DESCRIBE) for one in (new, migrated))
    assert "annotation_gold decided_at" in made.stdout
    assert made.stdout.splitlines() == expected.stdout.splitlines()
