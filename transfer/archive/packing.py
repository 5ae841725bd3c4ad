"""Writing a project's archive."""

from collections.abc import Iterator
from typing import Any

from django.db.models import Max, Min, QuerySet

from annotation.errors import ConflictError
from annotation.models import Project
from transfer.archive import counters, dump, tables


def check_can_pack(project: Project) -> None:
    if project.loads.filter(finished_at=None).exists():
        raise ConflictError("A load is under way in this project: export it when that is done.")


def pack(project: Project) -> Iterator[bytes]:
    """The caller holds a snapshot."""
    check_can_pack(project)
    querysets = [rows_of(table, project.pk) for table in tables.archived()]
    spans = {
        tables.label(rows.model): rows.aggregate(first=Min("pk"), last=Max("pk"))
        for rows in querysets
        if counters.has_counter(rows.model)
    }
    ids = {name: [span["first"], span["last"]] for name, span in spans.items() if span["first"]}
    return dump.write("archive", querysets, ids=ids)


def rows_of(table: tables.Table, project_id: int) -> QuerySet[Any]:
    return table._base_manager.filter(**{str(tables.path_to_project(table)): project_id})
