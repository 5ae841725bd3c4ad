"""Where each worker stands, who holds a place, and how many more people the work needs."""

import math
from collections import Counter
from collections.abc import Iterable
from datetime import timedelta
from typing import Any

from django.db import models
from django.db.models import Case, Count, Exists, F, Max, OuterRef, Q, QuerySet, Sum, Value, When
from django.utils import timezone

from annotation.db.locks import locked
from annotation.models import Assignment, Crowd, Member, Project, Worker
from annotation.team.headcount import hand_over_follow_ups
from annotation.work import holds

TRIES = 2
Status, Training, Outcome = Member.Status, Member.Training, Worker.Outcome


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

_TRAINED = Q(crowd__project__has_training=True)
_STATE = Case(
    When(member__status=Status.REMOVED, then=Value(State.BLOCKED)),
    When(outcome__in=[Outcome.FINISHED, Outcome.NO_WORK, Outcome.RETURNED], then=F("outcome")),
    # Also if they never came for their code.
    When(member__answered__gte=F("member__quota"), then=Value(State.FINISHED)),
    When(_TRAINED, member__training=Training.FAILED, tries__gte=TRIES, then=Value(State.FAILED)),
    When(outcome=Outcome.LEFT, then=Value(State.LEFT)),
    When(member__status=Status.PAUSED, then=Value(State.PAUSED)),
    When(
        _TRAINED, member__training__in=[Training.DUE, Training.FAILED], then=Value(State.TRAINING)
    ),
    default=Value(State.WORKING),
    output_field=models.CharField(),
)


def with_state(workers: QuerySet[Worker]) -> QuerySet[Any]:
    """Give each worker their `state`. It follows from their member, so a save writes no more."""
    return workers.annotate(state=_STATE)


def count_states(crowd: Crowd) -> Counter[str]:
    found = with_state(crowd.workers.all()).values_list("state").annotate(Count("id"))
    return Counter(dict(found))


def has_free_place(crowd: Crowd) -> bool:
    # A study opens with a rush, and the plain count is the quicker one.
    workers = crowd.workers.all()
    return workers.count() < crowd.places or (
        with_state(workers).filter(state__in=WITH_A_PLACE).count() < crowd.places
    )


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


def count_places(crowd: Crowd) -> dict[str, Any]:
    """Return the places that are taken, and those needed if this crowd does all that is left."""
    project, states = crowd.project, count_states(crowd)
    open_items = project.items.filter(vacancies__gt=0)
    free = open_items.aggregate(all=Sum("vacancies", default=0), most=Max("vacancies", default=0))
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
        "states": {state: states[state] for state in State.values},
    }
