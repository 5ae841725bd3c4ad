"""Taking deleted items out of releases: the one change that a release ever undergoes."""

from collections.abc import Sequence

from django.db.models import Exists, OuterRef, Q

from annotation import audit
from annotation.db import sql
from annotation.db.locks import locked
from annotation.db.purge import purge
from annotation.models import Item, Project
from annotation.words import counted
from goldstandard.models import Comparison, Release, ReleaseRow


def forget_items(project: Project, item_ids: Sequence[int]) -> None:
    """Delete the copies of items that are about to be deleted.

    The caller holds the project's lock, and calls `close_gaps` after the last of them.
    """
    items = Item.objects.filter(id__in=sql.listed(item_ids))
    same_item = items.filter(key=OuterRef("key"), target=OuterRef("target"))
    for release in project.releases.all():
        release.rows.filter(Exists(same_item), key__in=items.values("key")).delete()


def close_gaps(project: Project) -> None:
    """Count and number the rows of each release that has lost some, and say so in its note."""
    for release in project.releases.exclude(frozen_at=None):
        if release.rows.count() != release.count:
            # Their lists of changes quote the texts.
            purge(Comparison.objects.filter(Q(old=release) | Q(new=release)))
            with locked(project):
                _renumber(release)


def _renumber(release: Release) -> None:
    rows = list(release.rows.order_by("number").values_list("id", "number"))
    sql.execute_many(
        f'UPDATE {ReleaseRow._meta.db_table} SET "number" = %s WHERE id = %s',
        [(new, id) for new, (id, old) in enumerate(rows) if new != old],
    )
    lost = f"lost {counted(release.count - len(rows), 'item')} when a load was undone"
    release.count, release.note = len(rows), f"{release.note} This release {lost}.".strip()
    release.save(update_fields=["count", "note"])
    audit.record(release.project, "gold", f"The release {release.name} {lost}", by=None)
