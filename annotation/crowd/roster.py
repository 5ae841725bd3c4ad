"""What an admin sees of each worker, and does about them."""

import re
from collections import defaultdict
from collections.abc import Callable, Sequence
from functools import partial
from statistics import median
from typing import Any

from django.db import models
from django.db.models import Count, Max, Q, QuerySet

from annotation import audit
from annotation.crowd.places import AT_WORK, State, end_work, resume_work, with_state
from annotation.db import sql
from annotation.db.locks import locked
from annotation.errors import InputError
from annotation.formats.files.formulas import BYTE_ORDER_MARK, csv_text
from annotation.models import Assignment, Crowd, Member, PayLine, PayList, Worker
from annotation.onboarding.results import list_results
from annotation.onboarding.setup import set_training_state
from annotation.team.members import change_member

Status, Kind = Assignment.Status, Assignment.Kind
_SCORES = ("training", "checks", "repeats")


class Action(models.TextChoices):
    BLOCK = "block"
    RELEASE = "release"
    LET_IN = "let_in"
    SET_ASIDE = "set_aside"
    PUT_BACK = "put_back"


def workers_of(crowd: Crowd) -> QuerySet[Any]:
    return with_state(crowd.workers.select_related("member")).order_by("id")


def choose_workers(
    crowd: Crowd, *, workers: Sequence[int] = (), prolific_ids: str = ""
) -> list[Any]:
    """Return the workers with these member ids, and those whose Prolific ids are in the text.

    Prolific also lists people who never came in, so an id of theirs that is unknown is no mistake.
    """
    ids, named = set(workers), set(re.findall(r"\w+", prolific_ids.lower()))
    found = [
        one
        for one in workers_of(crowd)
        if one.member_id in ids or (one.submission and named & {one.participant, one.submission})
    ]
    if unknown := ids - {one.member_id for one in found}:
        raise InputError(f"There is no worker {min(unknown)} in this crowd.", field="workers")
    if not found:
        why = "None of these ids is a worker's in this crowd." if named else "Choose some workers."
        raise InputError(why, field="prolific_ids" if named else "workers")
    return found


def describe_workers(crowd: Crowd, workers: Sequence[Any]) -> list[dict[str, Any]]:
    """Return each worker's state, speed, scores, consent and what has been listed for payment."""
    members = [one.member for one in workers]
    ids = sql.listed([one.pk for one in members] or [0])
    work = Assignment.objects.filter(member__in=ids).exclude(kind=Kind.TRAINING)
    seconds = defaultdict[int, list[Any]](list)
    for id, taken in work.filter(seconds__isnull=False).values_list("member", "seconds"):
        seconds[id].append(taken)
    totals = work.values_list("member").annotate(
        skips=Count("id", filter=Q(status=Status.SKIPPED)), last=Max("answered_at")
    )
    skips_and_last = {id: rest for id, *rest in totals}
    approved, bonuses = set(), defaultdict[int, int](int)
    lines = PayLine.objects.filter(pay_list__crowd=crowd)
    for id, kind, cents in lines.values_list("worker", "pay_list__kind", "cents"):
        bonuses[id] += cents
        if kind == PayList.Kind.APPROVAL:
            approved.add(id)
    rows = []
    for worker, scores in zip(workers, list_results(crowd.project, members), strict=True):
        member, times = worker.member, seconds[worker.member_id]
        skipped, last = skips_and_last.get(member.pk, (0, None))
        rows.append(
            {
                "id": member.pk,
                "name": member.name,
                "participant": worker.participant,
                "study": worker.study,
                "submission": worker.submission,
                "state": worker.state,
                "set_aside": member.set_aside,
                "answered": member.answered,
                "skipped": skipped,
                "median_seconds": round(median(times), 1) if times else None,
                "minutes": last and round((last - worker.consented_at).total_seconds() / 60, 1),
                "tries": worker.tries,
                **{name: scores[name] for name in _SCORES},
                "listed_for_approval": worker.pk in approved,
                "listed_bonus": bonuses[worker.pk] / 100,
                "consented_at": worker.consented_at,
                "consent": worker.consent,
            }
        )
    return rows


def workers_csv(admin: Member, crowd: Crowd) -> str:
    """Return a row for each worker, with the text that they agreed to."""
    rows = describe_workers(crowd, list(workers_of(crowd)))
    for row in rows:
        row["consented_at"] = row["consented_at"].isoformat(timespec="seconds")
        for name in _SCORES:
            score = row.pop(name)
            row |= {f"{name}_right": score["right"], f"{name}_answered": score["answered"]}
    audit.record(crowd.project, "download", f'Exported the workers of "{crowd.name}"', by=admin)
    header = list(rows[0]) if rows else ["id", "name"]
    return BYTE_ORDER_MARK + csv_text([header, *(row.values() for row in rows)])


def act_on(admin: Member, crowd: Crowd, action: str, **which: Any) -> int:
    """Do this to the workers that `choose_workers` finds, and return how many it changed."""
    changed, workers, act = 0, choose_workers(crowd, **which), _ACTIONS[action]
    if action in (Action.SET_ASIDE, Action.PUT_BACK):
        act = partial(act, among=sum(one.member.answered for one in workers))
    # The lock is taken for each, so that the others can go on saving.
    for chosen in workers:
        with locked(admin.project):
            changed += act(admin, workers_of(crowd).get(pk=chosen.pk))
    return changed


def _block(admin: Member, worker: Any) -> bool:
    change_member(worker.member, by=admin, status=Member.Status.REMOVED)
    return worker.state != State.BLOCKED


def _release(admin: Member, worker: Any) -> bool:
    if worker.state not in (*AT_WORK, State.PAUSED, State.LEFT):
        return False
    end_work(admin.project, [worker.member_id], Worker.Outcome.RETURNED)
    detail = "Marked as returned or timed out"
    audit.record(admin.project, "members", detail, by=admin, about=worker.member)
    return True


def _let_in(admin: Member, worker: Any) -> bool:
    """Lift whatever keeps a worker out. An admin may go past the cap."""
    if worker.member.user_id is None or worker.state in (*AT_WORK, State.FINISHED):
        return False
    if worker.state == State.FAILED:
        Worker.objects.filter(pk=worker.pk).update(tries=worker.tries + 1)
        set_training_state(admin, worker.member, Member.Training.DUE)
    if worker.outcome == Worker.Outcome.FINISHED:
        Member.objects.filter(pk=worker.member_id).update(status=Member.Status.PAUSED)
    else:
        resume_work(worker)
    audit.record(admin.project, "members", "Let back in", by=admin, about=worker.member)
    return True


def _set_aside(admin: Member, worker: Any, *, among: int, aside: bool = True) -> bool:
    is_news = worker.member.set_aside != aside
    change_member(worker.member, by=admin, among=among, set_aside=aside)
    return is_news


def _put_back(admin: Member, worker: Any, *, among: int) -> bool:
    return _set_aside(admin, worker, among=among, aside=False)


_ACTIONS: dict[str, Callable[..., bool]] = {
    Action.BLOCK.value: _block,
    Action.RELEASE.value: _release,
    Action.LET_IN.value: _let_in,
    Action.SET_ASIDE.value: _set_aside,
    Action.PUT_BACK.value: _put_back,
}
