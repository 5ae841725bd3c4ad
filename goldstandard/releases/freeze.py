"""Freezing the gold standard under a name."""

import json
from collections.abc import Iterator

from django.db import transaction
from django.utils import timezone

from annotation import audit
from annotation.codebook.values import to_key
from annotation.db import sql
from annotation.db.locks import locked
from annotation.errors import InputError
from annotation.jobs.due import want_if_large
from annotation.models import Job, Member
from goldstandard.decisions.outcomes import check_note
from goldstandard.models import Release, ReleaseRow
from goldstandard.releases.gold_rows import PAGE, gold_rows, has_gold

MAX_NAME = 100
_COLUMNS = (
    *("release_id", "number", "key", "text", "target", "document", "date", "metadata"),
    *("gold", "split"),
)


def create_release(member: Member, *, name: str, note: str = "") -> Release:
    project, name = member.project, " ".join(name.split())
    if not name or len(name) > MAX_NAME or not name.isprintable():
        raise InputError(f"A release needs a name of 1 to {MAX_NAME} characters.", field="name")
    check_note(note)
    with locked(project):
        if project.releases.filter(name__iexact=name).exists():
            raise InputError(f'There is already a release named "{name}".', field="name")
        gold = project.items.filter(has_gold())
        if not gold.exists():
            raise InputError("There is no gold to release yet.")
        release = project.releases.create(
            name=name, note=note.strip(), author=member, version=project.version
        )
        audit.record(project, "gold", f"Froze the release {name}", by=member)
        if not want_if_large(project, "release", gold, release_id=release.pk):
            _freeze(release)
    return release


def freeze_job(job: Job, *, release_id: int) -> None:
    assert job.project
    for release in job.project.releases.filter(pk=release_id, frozen_at=None):
        _freeze(release)


def _freeze(release: Release) -> None:
    # An earlier run may have been killed halfway.
    release.rows.all().delete()
    release.version, release.count = release.project.version, 0
    for batch in sql.batches(_stored_rows(release), PAGE):
        with transaction.atomic():
            sql.insert_many(ReleaseRow, _COLUMNS, batch)
        release.count += len(batch)
    release.frozen_at = timezone.now()
    release.save()


def _stored_rows(release: Release) -> Iterator[tuple[object, ...]]:
    for number, row in enumerate(gold_rows(release.project, splits=True)):
        yield (
            *(release.pk, number, row.item, row.text, row.target, row.document),
            row.date and row.date.isoformat(),
            json.dumps(row.metadata) if row.metadata else "",
            json.dumps({id: [to_key(value), *rest] for id, (value, *rest) in row.gold.items()}),
            row.split,
        )
