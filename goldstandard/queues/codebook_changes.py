"""Finding the gold that a new version of the codebook puts in doubt."""

from collections.abc import Iterator
from datetime import datetime

from django.db import transaction
from django.db.models import Exists, OuterRef, Q
from django.utils import timezone

from annotation import label_sets
from annotation.answers.gold import BATCH
from annotation.codebook import Node, Question, fold
from annotation.codebook.question import category_id, label_id
from annotation.db import sql
from annotation.db.purge import purge
from annotation.models import Assignment, Job, Project
from goldstandard.models import Curation, Suspect
from goldstandard.queues.hints import so_far

Reason = Suspect.Reason
# Gold with a retired label is certainly wrong. Most gold outlives a change of wording.
SCORES = {Reason.RETIRED: 1.0, Reason.UNMERGED: 0.3, Reason.REDEFINED: 0.1}


def check_job(job: Job) -> None:
    assert job.project
    project = job.project
    published = dict(project.versions.values_list("number", "created_at"))
    for number in range(Curation.of(project).checked_version + 1, project.version + 1):
        _check_version(project, number, published)
        Curation.objects.update_or_create(project=project, defaults={"checked_version": number})

    old = so_far(project.suspects.filter(reason=Reason.RETIRED))
    retired = {
        label.node.id: f"“{label.node.name}” can no longer be chosen."
        for label in project.codebook.question().labels
        if label.node.retired
    }
    _flag(project, Reason.RETIRED, retired, Q(), at=timezone.now())
    purge(old)


def _check_version(project: Project, number: int, published: dict[int, datetime]) -> None:
    old, new, at = project.codebook_at(number - 1), project.codebook_at(number), published[number]
    # A run that was killed may have stored some.
    project.suspects.filter(reason__in=[Reason.UNMERGED, Reason.REDEFINED], created_at=at).delete()
    before = Q(labelled_at__lt=at) & ~Q(decided_at__gt=at)
    redefined = {
        leaf: f"“{node.name}” was defined anew in version {number}."
        for node in _redefined(old, new)
        for leaf in _leaves(node)
    }
    _flag(project, Reason.REDEFINED, redefined, before, at=at)

    for id, node in new.categories.items():
        if node.merged_into or not _is_merged(old, id):
            continue
        first = number - 1
        while first > 1 and _is_merged(project.codebook_at(first - 1), id):
            first -= 1
        # While it was merged, whoever meant it could only choose the label that it was part of.
        answers = Assignment.objects.filter(item=OuterRef("pk"), changed_at__gt=published[first])
        meanwhile = Q(decided_at__gt=published[first]) | Q(Exists(answers), decided_at=None)
        host = old.label(label_id(id, None)).node
        note = f"“{node.name}” was part of “{host.name}” when this became gold."
        _flag(project, Reason.UNMERGED, {host.id: note}, before & meanwhile, at=at)


def _is_merged(question: Question, id: int) -> bool:
    return id in question.categories and question.categories[id].merged_into is not None


def _redefined(old: Question, new: Question) -> Iterator[Node]:
    earlier = {node.id: node for _, node in old.walk()}
    for _, node in new.walk():
        was = earlier.get(node.id, node)
        if fold(was.definition) != fold(node.definition):
            yield node


def _leaves(node: Node) -> list[int]:
    return [leaf for child in node.children for leaf in _leaves(child)] or [node.id]


def _flag(
    project: Project, reason: Suspect.Reason, notes: dict[int, str], which: Q, *, at: datetime
) -> None:
    """Flag the items whose gold has one of the categories that `notes` has a sentence for."""
    by_set = {
        id: " ".join(dict.fromkeys(found))
        for id, answer in label_sets.answers(project).items()
        if (found := [notes[node] for node in map(category_id, answer) if node in notes])
    }
    items = list(project.items.filter(which, gold__in=by_set).values_list("id", "gold"))
    for batch in sql.batches(items, BATCH):
        with transaction.atomic():
            Suspect.objects.bulk_create(
                Suspect(
                    project=project,
                    item_id=id,
                    reason=reason,
                    score=SCORES[reason],
                    gold_id=gold_id,
                    note=by_set[gold_id],
                    created_at=at,
                )
                for id, gold_id in batch
            )
