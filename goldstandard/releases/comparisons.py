"""Comparing two releases, item by item. A label that was only renamed has not changed."""

from collections import Counter
from typing import Any

from django.db import transaction

from annotation.db import sql
from annotation.db.locks import locked
from annotation.errors import InputError
from annotation.jobs.due import want_if_large
from annotation.models import Job, Member
from goldstandard.decisions.descriptions import revealed
from goldstandard.models import Change, Comparison, Release
from goldstandard.releases.gold_rows import PAGE

Kind = Change.Kind
# Of row `a` in one release and row `b` for the same item in the other: whether to list it, and
# its labels before and after.
_CASES = {
    Kind.CHANGED: ("a.label_ids <> b.label_ids", "a.label, b.label"),
    Kind.REMOVED: ("b.id IS NULL", "a.label, ''"),
    Kind.ADDED: ("b.id IS NULL", "'', a.label"),
}


def compare(old: Release, new: Release) -> Comparison:
    """Large releases are compared in the background, and `counts` is None until then."""
    if not (old.frozen_at and new.frozen_at):
        raise InputError("One of these releases is still being frozen.")
    with locked(old.project):
        comparison, created = Comparison.objects.get_or_create(old=old, new=new)
        if created and not want_if_large(
            old.project, "comparison", max(old.count, new.count), comparison_id=comparison.pk
        ):
            _work_out(comparison)
    return comparison


def compare_job(job: Job, *, comparison_id: int) -> None:
    for comparison in Comparison.objects.filter(pk=comparison_id, counts__isnull=True):
        _work_out(comparison)


def describe(member: Member, changes: list[Change]) -> list[dict[str, Any]]:
    """The labels of an item that the member may still be given are left out."""
    found = member.project.items.filter(key__in={change.key for change in changes})
    ids = {(key, target): id for id, key, target in found.values_list("id", "key", "target")}
    wanted = [ids.get((change.key, change.target)) for change in changes]
    shown = {None, *revealed(member, filter(None, wanted))}
    return [
        {
            "kind": change.kind,
            "item": id,
            "key": change.key,
            "text": change.text,
            "target": change.target,
            "before": change.before if id in shown else None,
            "after": change.after if id in shown else None,
        }
        for change, id in zip(changes, wanted, strict=True)
    ]


def _work_out(comparison: Comparison) -> None:
    comparison.changes.all().delete()
    old, new, counts = comparison.old, comparison.new, Counter[str]()
    for kind, (condition, labels) in _CASES.items():
        a, b = (new, old) if kind == Kind.ADDED else (old, new)
        for batch in sql.batches(range(0, a.count, PAGE), 1):
            with transaction.atomic():
                counts[kind.value] += sql.execute(
                    'INSERT INTO goldstandard_change (comparison_id, kind, "key", text, target, '
                    f'"before", "after") SELECT %s, %s, a."key", a.text, a.target, {labels} '
                    "FROM goldstandard_releaserow a LEFT JOIN goldstandard_releaserow b "
                    'ON b.release_id = %s AND b."key" = a."key" AND b.target = a.target '
                    f'WHERE a.release_id = %s AND a."number" BETWEEN %s AND %s AND {condition} '
                    'ORDER BY a."number"',
                    [comparison.pk, kind.value, b.pk, a.pk, batch[0], batch[0] + PAGE - 1],
                )
    comparison.counts = {**counts, "same": old.count - counts["changed"] - counts["removed"]}
    comparison.save(update_fields=["counts"])
