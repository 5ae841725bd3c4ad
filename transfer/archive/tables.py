"""Which tables go into a dump, and in what order."""

from collections.abc import Iterable
from typing import Any

from django.apps import apps as current_apps
from django.apps.registry import Apps
from django.db.models import Field, Model

from annotation.models import Project

Table = type[Model]
OWN_APPS = ("annotation", "goldstandard", "classifier", "reliability", "transfer")

NOT_BACKED_UP = {
    "classifier.endpoint": "It holds the keys of language models' addresses.",
    "classifier.networkpiece": "A thorough model's weights are large, and can be trained again.",
    "classifier.finetuning": "It stands for those weights.",
}

# An archive holds every other model, each of which must lead to its project by foreign keys.
NOT_ARCHIVED = {
    "annotation.user": "Accounts belong to an installation.",
    "annotation.user_groups": "Accounts belong to an installation.",
    "annotation.user_user_permissions": "Accounts belong to an installation.",
    "annotation.token": "It would let someone in.",
    "annotation.link": "It would let someone in.",
    "annotation.identity": "It would let someone in.",
    "annotation.crowdlink": "It would let someone in, and it holds the completion codes.",
    "annotation.job": "Jobs are asked for afresh on arrival.",
    "goldstandard.claim": "It lapses within minutes.",
    "goldstandard.comparison": "Worked out from two releases when it is asked for.",
    "goldstandard.change": "Part of a comparison.",
    "classifier.vector": "A cache.",
    "classifier.consent": "It was given for an address of one installation.",
    "classifier.task": "Passing questions to the worker.",
    "reliability.report": "It is computed afresh on arrival.",
    "reliability.reportpiece": "Part of a report.",
    "transfer.upload": "Loads can be previewed and undone only where they were made.",
    "transfer.filepiece": "Part of an upload.",
    "transfer.draftdocument": "Part of an upload.",
    "transfer.overwritten": "Part of an upload.",
    "transfer.predictionbatch": "Part of an upload.",
}

# Columns that hold ids, or a list of them, without being foreign keys.
LOOSE_IDS = {
    "annotation.revision.next_id": "annotation.assignment",
    "annotation.suggestion.examples": "annotation.item",
}
# Columns that mean "every id up to this one".
ID_MARKS = {
    "annotation.project.last_item_id": "annotation.item",
    "annotation.member.saw_predictions_to": "annotation.item",
}


def label(table: Table) -> str:
    return table._meta.label_lower


def columns(table: Table) -> list["Field[Any, Any]"]:
    return [field for field in table._meta.concrete_fields if not field.generated]


def target(field: "Field[Any, Any]") -> Any:
    """The table that a foreign key leads to, or None."""
    return field.related_model if field.is_relation else None


def backed_up(apps: Apps = current_apps) -> list[Table]:
    """Intercoder's own tables, less keys. Its libraries' hold only sign-ins and caches."""
    tables = apps.get_models(include_auto_created=True)
    own = (table for table in tables if table._meta.app_label in OWN_APPS)
    return _in_order(table for table in own if label(table) not in NOT_BACKED_UP)


def archived() -> list[Table]:
    return _in_order(table for table in backed_up() if label(table) not in NOT_ARCHIVED)


def path_to_project(table: Table) -> str | None:
    """The shortest lookup, along foreign keys that are never null, to the project's id."""
    paths: list[tuple[Table, str]] = [(table, "")]
    seen = {table}
    for reached, path in paths:
        if reached is Project:
            return f"{path}pk"
        for field in columns(reached):
            if (following := target(field)) and not field.null and following not in seen:
                seen.add(following)
                paths.append((following, f"{path}{field.name}__"))
    return None


def _in_order(tables: Iterable[Table]) -> list[Table]:
    """Each after those that it refers to. A cycle is broken at keys that may be null."""
    waiting, placed = list(tables), []

    def unmet(table: Table) -> list["Field[Any, Any]"]:
        return [f for f in columns(table) if target(f) in waiting and target(f) is not table]

    def is_awaited(table: Table) -> bool:
        return any(target(f) is table and not f.null for other in waiting for f in unmet(other))

    while waiting:
        free = (table for table in waiting if not unmet(table))
        in_cycle = (one for one in waiting if all(f.null for f in unmet(one)) and is_awaited(one))
        placed.append(next(free, None) or next(in_cycle))
        waiting.remove(placed[-1])
    return placed
