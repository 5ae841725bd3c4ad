"""Taking all of a member's answers out of gold and every figure, and putting them back.

Their assignments get a kind that no reader counts. So nothing is lost, and neither a save nor a
reader has to ask who is set aside.
"""

from typing import Any

from django.db.models import Count, QuerySet
from django.utils import timezone

from annotation.answers.gold import batch_size, settle
from annotation.db import sql
from annotation.db.locks import locked
from annotation.jobs.due import changed, want_if_large
from annotation.models import Assignment, Job, Member, Project
from annotation.work import holds

Kind = Assignment.Kind
_ASIDE = {Kind.WORK: Kind.ASIDE, Kind.TIEBREAK: Kind.ASIDE_TIEBREAK}


def apply_set_aside(member: Member, *, among: int = 0) -> None:
    """Follow a change of the member's `set_aside`. The caller holds the project's lock.

    `among` is the number of answers of all whom the same request changes.
    """
    project = member.project
    member.recounted_at = timezone.now()
    member.save(update_fields=["recounted_at"])
    holds.release(project, member=member)
    # A late answer to one of these may come before the job does.
    align_kinds(member.assignments.filter(status=Assignment.Status.RELEASED))
    changed(project, "answers")
    size = max(member.answered, among) * len(project.codebook.in_use)
    if not want_if_large(project, "set_aside", size, member_id=member.pk):
        _judge_again(project, member.pk)


def set_aside_job(job: Job, *, member_id: int) -> None:
    assert job.project
    _judge_again(job.project, member_id)
    with locked(job.project):
        # What was worked out while this job waited still rests on the answers as they were.
        job.project.members.filter(pk=member_id).update(recounted_at=timezone.now())
        changed(job.project, "answers")


def align_kinds(assignments: QuerySet[Assignment]) -> None:
    """Set these assignments aside if their member is, and otherwise let them count."""
    for counted, aside in _ASIDE.items():
        assignments.filter(kind=counted, member__set_aside=True).update(kind=aside)
        assignments.filter(kind=aside, member__set_aside=False).update(kind=counted)


def answers_set_aside(project: Project) -> QuerySet[Assignment]:
    return Assignment.objects.filter(
        member__in=project.members.filter(set_aside=True),
        kind__in=_ASIDE.values(),
        status=Assignment.Status.ANSWERED,
    )


def count_set_aside(project: Project) -> dict[str, Any] | None:
    """Return how many `annotators` and `answers` are set aside, or None if none are."""
    aside = answers_set_aside(project)
    found = aside.aggregate(annotators=Count("member", distinct=True), answers=Count("id"))
    return found if found["answers"] else None


def _judge_again(project: Project, member_id: int) -> None:
    """Align the member's assignments and settle their items, a batch at a turn at the lock."""
    own = Assignment.objects.filter(member=member_id, kind__in=[*_ASIDE, *_ASIDE.values()])
    rows = list(own.order_by("item").values_list("id", "item", "status"))
    for batch in sql.batches(rows, batch_size(project)):
        answered = {item for _, item, status in batch if status == Assignment.Status.ANSWERED}
        with locked(project):
            align_kinds(Assignment.objects.filter(id__in=sql.listed([row[0] for row in batch])))
            # Afresh, since gold that rested on their answer must not stand.
            settle(project, sorted(answered), afresh=True)
