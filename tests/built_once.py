"""Studies that many tests start from: each is made once, and later tests get a copy of its rows."""

import os
import pickle
import random
import secrets
from functools import wraps
from unittest.mock import patch

from django.apps import apps
from django.core.management.color import no_style
from django.db import connection, transaction

from annotation.db import sql
from annotation.models import Project, User
from transfer.archive import tables


def built_once(build):
    """Decorate a function that changes nothing but the database, and whose result can be pickled.

    Its draws go by its arguments, so it does not matter which test calls it first.
    """
    kept = {}

    @wraps(build)
    def build_or_copy(*arguments, **options):
        # The copied ids could clash with those of other rows.
        if Project.objects.exists() or User.objects.exists():
            return build(*arguments, **options)
        key = repr((build.__name__, arguments, options))
        if key in kept:
            _store(kept[key][0])
        else:
            draws = random.Random(key + os.environ.get("TEST_SEED", ""))
            with patch.object(secrets, "randbits", draws.getrandbits), transaction.atomic():
                result = build(*arguments, **options)
            kept[key] = _all_rows(), pickle.dumps(result)
        return pickle.loads(kept[key][1])

    return build_or_copy


def _columns(table):
    return [field.column for field in tables.columns(table)]


def _all_rows():
    def rows(table):
        names = ", ".join(map(connection.ops.quote_name, _columns(table)))
        return sql.rows(f"SELECT {names} FROM {table._meta.db_table}")

    every = apps.get_models(include_auto_created=True)
    own = (table for table in every if table._meta.app_label in tables.OWN_APPS)
    return {table: found for table in own if (found := rows(table))}


def _store(rows):
    with transaction.atomic():
        for table, values in rows.items():
            sql.insert_many(table, _columns(table), values)
        for statement in connection.ops.sequence_reset_sql(no_style(), list(rows)):
            sql.execute(statement)
