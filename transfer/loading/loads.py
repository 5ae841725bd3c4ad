"""Loading, from rows that have been read to the project's database."""

from collections.abc import Iterable, Iterator
from contextlib import contextmanager
from typing import Any

from annotation.db import disk
from annotation.db.locks import exclusive
from annotation.errors import InputError
from annotation.formats import ReadOptions, Source
from annotation.formats.files.records import from_records
from annotation.models import Member, Project
from annotation.progress import Progress, no_progress
from transfer.loading import rollback
from transfer.loading.load_files import Reading
from transfer.loading.models import Upload
from transfer.loading.planner import make_plan
from transfer.loading.spool import Spool
from transfer.loading.writer import store


@contextmanager
def one_load_at_a_time(project: Project, *, wait: bool = True) -> Iterator[None]:
    busy = "Another load is running in this project; try again when it has finished."
    with exclusive(f"load-{project.pk}", refusal=None if wait else busy):
        rollback.take_back_unfinished(project)
        project.refresh_from_db()
        yield


def load_files(
    project: Project,
    sources: Iterable[Source],
    options: ReadOptions | None = None,
    *,
    replace: bool = False,
    by: Member | None = None,
    progress: Progress = no_progress,
) -> Upload:
    """Load texts, answers, gold or predictions here and now, all or nothing."""
    sources = list(sources)
    reading = Reading(project.codebook, options or ReadOptions())
    reading.read(sources)
    name = name_of([source.name for source in sources])
    upload = Upload(project=project, author=by, name=name, replace=replace)
    with one_load_at_a_time(project):
        load(upload, reading, progress)
    return upload


def load_rows(
    member: Member, rows: list[dict[str, Any]], options: ReadOptions, *, name: str, replace: bool
) -> Upload:
    """Load rows of the plain table here and now, unless another load is running."""
    project = member.project
    reading = Reading(project.codebook, options)
    upload = Upload(project=project, author=member, name=name, replace=replace)
    try:
        reading.interpret([from_records(name, list(enumerate(map(dict, rows), start=1)))])
        with one_load_at_a_time(project, wait=False):
            load(upload, reading)
    except InputError as error:
        error.field = error.field or "rows"
        raise
    return upload


def load(upload: Upload, reading: Reading, progress: Progress = no_progress) -> None:
    """The caller holds `one_load_at_a_time`."""
    plan = make_plan(upload.project, reading, replace=upload.replace, by=upload.author)
    upload.preview, upload.summary, upload.problem = reading.preview, plan.summary, {}
    # The plan has all that is needed, and storing it takes memory too.
    reading.tables = Spool()
    # The record outlives the items, so it keeps none of their text.
    for column in (column for table in upload.preview for column in table["columns"]):
        column["samples"] = []
    for table in upload.preview:
        table.pop("quotes", None)
    upload.status = Upload.Status.LOADED if plan.is_empty else Upload.Status.LOADING
    if plan.is_empty:
        upload.save()
        return
    try:
        with disk.leaving_room():
            store(upload, plan, progress)
    except InputError:
        # Taking it back can need the room that was left.
        rollback.take_back_unfinished(upload.project)
        raise


def name_of(file_names: list[str]) -> str:
    more = f" and {len(file_names) - 3:,} more" if len(file_names) > 3 else ""
    return ", ".join(file_names[:3]) + more
