"""Following foreign keys backwards, through the tables of every app."""

import time
from contextlib import nullcontext
from typing import Any

from django.db import connection, models, transaction
from django.db.models import ForeignKey, Model, QuerySet

from annotation.db import disk, sql
from annotation.models import Item, Job, Load, Member, Project, Value

# Other rows refer to the last three without a cascade. Models not named here go at 0.
_ORDER: dict[type[Model], int] = {Job: -2, Item: -1, Member: 1, Load: 2, Value: 3}


def pointing_at(model: type[Model]) -> list["ForeignKey[Any]"]:
    """Every foreign key to this model, those of later apps and of many-to-many tables included."""
    return [
        relation.field  # type: ignore[union-attr, misc]
        for relation in model._meta.get_fields(include_hidden=True)
        if relation.auto_created and not relation.concrete and not relation.many_to_many
    ]


def purge(rows: QuerySet[Any], size: int = 2_000) -> None:
    """What `rows.delete()` does, but with one batch of ids in memory, and one in a transaction."""
    meta = rows.model._meta
    table, key = map(connection.ops.quote_name, (meta.db_table, meta.pk.column))
    references = sorted(pointing_at(rows.model), key=lambda field: _ORDER.get(field.model, 0))
    while ids := list(rows.values_list("pk", flat=True)[:size]):
        batch = sql.listed(ids)
        for field in references:
            referring = field.model._base_manager.filter(**{f"{field.name}__in": batch})
            if field.remote_field.on_delete is models.CASCADE:
                purge(referring)
            elif field.remote_field.on_delete is models.SET_NULL and referring.exists():
                with transaction.atomic():
                    referring.update(**{field.name: None})
        # Nothing refers to these by now. To make sure, SQLite would read every answer of
        # every project for each one, and hold up all saves meanwhile.
        unchecked = rows.model in (Value, Load) and connection.vendor == "sqlite"
        checks = connection.constraint_checks_disabled() if unchecked else nullcontext()
        with checks, transaction.atomic():
            sql.execute(f"DELETE FROM {table} WHERE {key} IN ({sql.marks(ids)})", ids)
            if rows.model is Project:
                disk.empty_log_soon()
        if len(ids) < size:
            return
        if not connection.in_atomic_block:
            time.sleep(0.005)
