"""Writing a project's archive."""

from collections.abc import Iterator
from typing import Any

from django.db.models import Max, Min, QuerySet

from annotation.errors import ConflictError
from annotation.models import Project
from goldstandard.models import Batch
from transfer.archive import counters, dump, tables

_SETTLED_BATCHES = (Batch.Status.PROPOSED, Batch.Status.ACCEPTED, Batch.Status.UNDONE)


def check_can_pack(project: Project) -> None:
    """Jobs stay behind, so what one has half done would never be finished."""
    for what, unfinished in (
        # Version 0.1 left a load that it took back unfinished, but without its upload.
        ("A load", project.loads.filter(finished_at=None, upload__isnull=False)),
        ("Freezing a release", project.releases.filter(frozen_at=None)),
        ("A bulk decision", project.batches.exclude(status__in=_SETTLED_BATCHES)),
        ("Sending items for coding again", project.rounds.filter(sending__isnull=False)),
        ("Moving a name's answers", project.members.exclude(heir=None)),
    ):
        if unfinished.exists():
            raise ConflictError(f"{what} is under way: export the archive when that is done.")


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
