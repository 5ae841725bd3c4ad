from typing import Any

from django.db.models import ForeignKey, Model


def pointing_at(model: type[Model]) -> list["ForeignKey[Any]"]:
    """Every foreign key to this model, those of later apps and of many-to-many tables included."""
    return [
        relation.field  # type: ignore[union-attr, misc]
        for relation in model._meta.get_fields(include_hidden=True)
        if relation.auto_created and not relation.concrete and not relation.many_to_many
    ]
