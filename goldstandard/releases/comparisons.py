"""Comparing two releases, by item and question. A label that was only renamed has not changed."""

import json
from collections import Counter, defaultdict
from collections.abc import Iterator, Sequence

from django.db import transaction
from django.db.models import QuerySet

from annotation.db import sql
from annotation.db.locks import locked
from annotation.errors import InputError
from annotation.jobs.due import want_if_large
from annotation.models import Job
from goldstandard.decisions.focus import Focus, Payload, reveal_unasked
from goldstandard.models import Change, Comparison, Release
from goldstandard.releases.gold_rows import PAGE

Kind = Change.Kind
SAME = "same"
_COUNTED = (*Kind.values, SAME)
_COLUMNS = ("comparison_id", "question", "kind", "key", "text", "target", "before", "after")
# A row's gold as it is stored: by question id, the value's key and then its cell.
_StoredGold = dict[str, list[str]]


def compare_releases(old: Release, new: Release) -> Comparison:
    """Return their comparison. A large one lacks `counts` until a job has made it."""
    if not (old.frozen_at and new.frozen_at):
        raise InputError("One of these releases is still being frozen.")
    with locked(old.project):
        comparison, created = Comparison.objects.get_or_create(old=old, new=new)
        if created and not want_if_large(
            old.project, "comparison", max(old.count, new.count), comparison_id=comparison.pk
        ):
            _store_changes(comparison)
    return comparison


def compare_job(job: Job, *, comparison_id: int) -> None:
    for comparison in Comparison.objects.filter(pk=comparison_id, counts__isnull=True):
        _store_changes(comparison)


def describe_counts(focus: Focus, comparison: Comparison) -> Payload:
    """Return how many items had each kind of change: as a whole, and in each question."""
    stored = comparison.counts
    if stored is None:
        return {"counts": None}
    by_question = stored["questions"]
    if focus.question:
        return {"counts": _fill(by_question.get(str(focus.question.id), {}))}
    questions = focus.project.codebook.questions
    named = {q.name: _fill(by_question[str(q.id)]) for q in questions if str(q.id) in by_question}
    return {"counts": _fill(stored), "questions": named}


def list_changes(focus: Focus, comparison: Comparison) -> QuerySet[Change]:
    shown = [focus.question.id] if focus.question else focus.project.codebook.by_id
    return comparison.changes.filter(question__in=shown).order_by("id")


def describe_changes(focus: Focus, changes: Sequence[Change]) -> list[Payload]:
    """Return the changes, without the values of items that the member may still be given."""
    found = focus.project.items.filter(key__in={change.key for change in changes})
    ids = {(key, target): id for id, key, target in found.values_list("id", "key", "target")}
    wanted = [ids.get((change.key, change.target)) for change in changes]
    shown = {None, *reveal_unasked(focus.member, filter(None, wanted))}
    return [
        {
            "kind": change.kind,
            "item": id,
            **focus.name_question(change.question),
            "key": change.key,
            "text": change.text,
            "target": change.target,
            "before": change.before if id in shown else None,
            "after": change.after if id in shown else None,
        }
        for change, id in zip(changes, wanted, strict=True)
    ]


def _fill(counts: dict[str, int]) -> dict[str, int]:
    return {kind: counts.get(kind, 0) for kind in _COUNTED}


def _store_changes(comparison: Comparison) -> None:
    comparison.changes.all().delete()
    counts = Counter[str]()
    by_question: dict[str, Counter[str]] = defaultdict(Counter)

    def find_changes() -> Iterator[tuple[object, ...]]:
        for item, before, after in _pair_rows(comparison.old, comparison.new):
            kinds = {}
            for id in before | after:
                old, new = before.get(id, []), after.get(id, [])
                kinds[id] = _classify(old, new, is_same=old[:1] == new[:1])
            counts[_classify(before, after, is_same={*kinds.values()} == {SAME})] += 1
            for id, kind in kinds.items():
                by_question[id][kind] += 1
                if kind != SAME:
                    cells = [gold[id][1] if id in gold else "" for gold in (before, after)]
                    yield (comparison.pk, int(id), kind, *item, *cells)

    for batch in sql.batches(find_changes(), PAGE):
        with transaction.atomic():
            sql.insert_many(Change, _COLUMNS, batch)
    comparison.counts = {**counts, "questions": by_question}
    comparison.save(update_fields=["counts"])


def _classify(before: object, after: object, *, is_same: bool) -> str:
    if before and after:
        return SAME if is_same else Kind.CHANGED.value
    return Kind.REMOVED.value if before else Kind.ADDED.value


def _pair_rows(old: Release, new: Release) -> Iterator[tuple[list[str], _StoredGold, _StoredGold]]:
    """Yield each item with its gold in both: first those that both have, then those of one."""
    for a, b, match in ((old, new, "NOT NULL"), (old, new, "NULL"), (new, old, "NULL")):
        for start in range(0, a.count, PAGE):
            for *item, own, other in sql.rows(
                'SELECT a."key", a.text, a.target, a.gold, b.gold FROM goldstandard_releaserow a '
                "LEFT JOIN goldstandard_releaserow b "
                'ON b.release_id = %s AND b."key" = a."key" AND b.target = a.target '
                f'WHERE a.release_id = %s AND a."number" BETWEEN %s AND %s AND b.id IS {match} '
                'ORDER BY a."number"',
                [b.pk, a.pk, start, start + PAGE - 1],
            ):
                golds = json.loads(own), json.loads(other or "{}")
                yield item, *(golds if a is old else golds[::-1])
