"""Where each worker stands, who holds a place, and how many more people the work needs."""

import math
from collections import Counter
from collections.abc import Iterable
from datetime import timedelta
from typing import Any

from django.db import models
from django.db.models import Case, Count, Exists, F, Max, OuterRef, Q, QuerySet, Sum, When
from django.db.models.expressions import RawSQL
from django.utils import timezone

from annotation.db import sql
from annotation.db.locks import locked
from annotation.guide.backlog import sample_open_items
from annotation.items.even_samples import MAX_COUNTED_ITEMS
from annotation.models import Assignment, Crowd, Member, Project, Worker
from annotation.team.headcount import hand_over_follow_ups
from annotation.work import holds

TRIES = 2
Status, Outcome = Member.Status, Worker.Outcome


class State(models.TextChoices):
    TRAINING = "training", "In training"
    WORKING = "working", "Working"
    PAUSED = "paused", "Paused"
    FINISHED = "finished", "Finished"
    FAILED = "failed", "Failed the training"
    NO_WORK = "no_work", "Found no work"
    LEFT = "left", "Dropped out"
    RETURNED = "returned", "Returned or timed out"
    BLOCKED = "blocked", "Blocked"


AT_WORK = (State.TRAINING, State.WORKING)
WITH_A_PLACE = (*AT_WORK, State.PAUSED, State.FINISHED)

# In plain SQL, since the ORM takes longer to build this than the rest of an entry. Someone who
# has met their quota has finished, also if they never came for their code. But answers that
# arrive after they left do not give them back a place, which someone else may have now.
_STATE = RawSQL(
    "SELECT CASE WHEN m.status = 'removed' THEN 'blocked' "
    "WHEN annotation_worker.outcome NOT IN ('', 'left') THEN annotation_worker.outcome "
    "WHEN m.answered >= m.quota AND NOT (annotation_worker.outcome = 'left' AND EXISTS (SELECT 1 "
    "FROM annotation_assignment a WHERE a.member_id = m.id AND a.status = 'answered' "
    "AND a.answered_at > annotation_worker.ended_at)) THEN 'finished' "
    "WHEN p.has_training AND m.training = 'failed' "
    f"AND annotation_worker.tries >= {TRIES} THEN 'failed' "
    "WHEN annotation_worker.outcome = 'left' THEN 'left' "
    "WHEN m.status = 'paused' THEN 'paused' "
    "WHEN p.has_training AND m.training IN ('due', 'failed') THEN 'training' ELSE 'working' END "
    "FROM annotation_member m JOIN annotation_project p ON p.id = m.project_id "
    "WHERE m.id = annotation_worker.member_id",
    [],
    output_field=models.CharField(),
)


def with_state(workers: QuerySet[Worker]) -> QuerySet[Any]:
    """Give each worker their `state`. It follows from their member, so a save writes no more."""
    return workers.annotate(state=_STATE)


def count_states(crowd: Crowd) -> Counter[str]:
    return Counter(with_state(crowd.workers.all()).values_list("state", flat=True))


def has_free_place(crowd: Crowd) -> bool:
    return with_state(crowd.workers.all()).filter(state__in=WITH_A_PLACE).count() < crowd.places


def open_to_newcomers(project: Project) -> QuerySet[Any]:
    """Return the items that someone new could be given, with their `free` places."""
    items = project.items.filter(vacancies__gt=0, document__assignees=None)
    principal = project.principal
    if principal is None or principal.status != Status.ACTIVE:
        return items.annotate(free=F("vacancies"))
    # The last place on an item is kept for the principal annotator.
    had_it = principal.assignments.filter(item=OuterRef("pk"), round=OuterRef("round"))
    is_kept = ~Exists(had_it.exclude(status=Assignment.Status.RELEASED)) & Q(min_answers=0)
    kept = Case(When(is_kept, then=1), default=0)
    return items.annotate(free=F("vacancies") - kept).filter(free__gt=0)


def end_work(project: Project, member_ids: Iterable[int], outcome: str) -> None:
    """Pause these workers, and hand on their items at once. The caller holds the project's lock."""
    if ids := list(member_ids):
        Worker.objects.filter(member__in=ids).update(outcome=outcome, ended_at=timezone.now())
        project.members.filter(id__in=ids, status=Status.ACTIVE).update(status=Status.PAUSED)
        holds.release(project, member__id__in=ids)
        hand_over_follow_ups(project)


def resume_work(worker: Worker) -> None:
    """Undo `end_work`. The caller holds the project's lock."""
    Worker.objects.filter(pk=worker.pk).update(
        outcome="", ended_at=None, admitted_at=timezone.now()
    )
    Member.objects.filter(pk=worker.member_id).update(status=Status.ACTIVE)
    hand_over_follow_ups(worker.crowd.project)


def free_abandoned(project: Project) -> None:
    """Free the items that people took and left, and the places of those who stay away."""
    with locked(project):
        holds.release_stale_holds(project)
        for crowd in project.crowds.all():
            since = timezone.now() - timedelta(minutes=crowd.idle_minutes)
            lately = Assignment.objects.filter(
                Q(served_at__gte=since) | Q(changed_at__gte=since), member=OuterRef("member")
            )
            idle = crowd.workers.filter(
                ~Exists(lately), admitted_at__lt=since, member__status=Status.ACTIVE
            )
            # A failure is a result, and an admin may yet excuse them from the training.
            gone = with_state(idle).exclude(state=State.FAILED)
            end_work(project, gone.values_list("member", flat=True), Outcome.LEFT)


def _count_free(project: Project) -> dict[str, Any]:
    """Return `all` the places that newcomers could take, and the `most` that one item has."""
    items, scale = open_to_newcomers(project), 1.0
    if project.item_count > MAX_COUNTED_ITEMS:
        ids, total = sample_open_items(project)
        items, scale = items.filter(id__in=sql.listed(ids or [0])), total / len(ids) if ids else 1
    free = items.aggregate(all=Sum("free", default=0), most=Max("free", default=0))
    return free | {"all": round(free["all"] * scale), "is_estimate": scale > 1}


def count_places(crowd: Crowd) -> dict[str, Any]:
    """Return the places that are taken, and those needed if this crowd does all that is left."""
    project, states = crowd.project, count_states(crowd)
    free = _count_free(project)
    held = Assignment.objects.filter(
        member__in=project.members.all(),
        status=Assignment.Status.HELD,
        kind__in=Assignment.KINDS_FOR_GOLD,
    )
    lacking = free["all"] + held.count()
    at_work = with_state(Worker.objects.filter(crowd__project=project)).filter(
        state__in=AT_WORK, member__set_aside=False
    )
    promised = at_work.aggregate(
        people=Count("id"), answers=Sum(F("member__quota") - F("member__answered"), default=0)
    )
    # Each answer to an item must come from another person, however large the quota.
    more = max(free["most"] - promised["people"], 0)
    if crowd.quota:
        # Checks and repeats count towards a quota, and fill no item.
        useful = 1 - sum(
            1 / every for every in (project.check_every, project.repeat_every) if every
        )
        more = max(
            more, math.ceil(round((lacking / useful - promised["answers"]) / crowd.quota, 6))
        )
    taken = sum(states[state] for state in WITH_A_PLACE)
    return {
        "places_taken": taken,
        "places_needed": taken + more,
        "answers_lacking": lacking,
        "is_estimate": free["is_estimate"],
        "states": {state: states[state] for state in State.values},
    }
