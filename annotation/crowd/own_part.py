"""What a worker is to do next, and the steps that they take themselves."""

from typing import Any

from django.db import models

from annotation.crowd.admission import NoRoomError, check_room
from annotation.crowd.places import State, end_work, has_free_place, resume_work, with_state
from annotation.db.locks import locked
from annotation.errors import ConflictError
from annotation.models import CrowdLink, Member, Worker
from annotation.onboarding.setup import set_training_state
from annotation.onboarding.training_round import training_progress
from annotation.work import hands

Outcome = Worker.Outcome
_CODES = {
    State.FINISHED: "finished_code",
    State.FAILED: "failed_code",
    State.NO_WORK: "no_work_code",
}


class Step(models.TextChoices):
    RETRY = "retry"
    FINISH = "finish"
    STOP = "stop"
    RESUME = "resume"


def find_worker(account: Any) -> Any:
    """Return the worker who is signed in as this account, with their `state`, or None."""
    if not getattr(account, "is_worker", False):
        return None
    own = with_state(Worker.objects.filter(member__user=account))
    worker = own.select_related("member__project", "crowd").first()
    if worker:
        worker.crowd.project = worker.member.project
    return worker


def describe_part(worker: Any) -> dict[str, Any]:
    """Return how far the worker is, the steps open to them, and their code once it is theirs."""
    member, steps = worker.member, _open_steps(worker)
    is_over = worker.state in _CODES and Step.FINISH not in steps
    return {
        "project": member.project.slug,
        "state": worker.state,
        "answered": member.answered,
        "quota": member.quota,
        "tries": worker.tries,
        "training": training_progress(member),
        "steps": steps,
        **describe_exit(worker.crowd_id, worker.state if is_over else None),
    }


def describe_exit(crowd_id: int, state: State | None) -> dict[str, str | None]:
    """Return the code for someone who ends in this state, and the address to send them to."""
    link = CrowdLink.objects.filter(crowd=crowd_id).first()
    if link is None or state is None:
        return {"code": None, "exit_address": None}
    code = getattr(link, _CODES[state])
    return {"code": code, "exit_address": link.exit_address.replace("{code}", code) or None}


def take_step(worker: Any, step: str) -> None:
    """Take one of the steps that `describe_part` offers."""
    project = worker.member.project
    with locked(project):
        worker = find_worker(worker.member.user)
        if step not in _open_steps(worker):
            raise ConflictError("That is not open to you now, so nothing was changed.")
        own = [worker.member_id]
        if step == Step.RETRY:
            Worker.objects.filter(pk=worker.pk).update(tries=worker.tries + 1)
            set_training_state(worker.member, worker.member, Member.Training.DUE)
        elif step == Step.FINISH:
            end_work(project, own, Outcome.FINISHED if worker.member.answered else Outcome.NO_WORK)
        elif step == Step.STOP:
            end_work(project, own, Outcome.LEFT)
        else:
            _come_back(worker)


def _come_back(worker: Any) -> None:
    """Someone who finished still has their place. Anyone else needs a free one."""
    # Someone whose late answers have met their quota needs a place, but no more work.
    is_done = not hands.within_quota(worker.member, 1) and has_free_place(worker.crowd)
    try:
        if worker.state != State.FINISHED and not is_done:
            check_room(worker.crowd)
    except NoRoomError:
        if not worker.crowd.is_prolific:
            raise
        # Prolific needs a code from them.
        end_work(worker.crowd.project, [worker.member_id], Outcome.NO_WORK)
    else:
        resume_work(worker)


def _open_steps(worker: Any) -> list[Step]:
    member, state = worker.member, worker.state
    if state == State.TRAINING:
        return [Step.RETRY, Step.STOP] if member.training == Member.Training.FAILED else [Step.STOP]
    if state == State.WORKING:
        return [Step.STOP] if _has_work(member) else [Step.FINISH]
    if state == State.FINISHED and worker.outcome != Outcome.FINISHED:
        return [Step.FINISH]
    # A submission to Prolific is final. A student can go on when there is more to do.
    may_go_on = state in (State.FINISHED, State.NO_WORK) and not worker.crowd.is_prolific
    if state == State.LEFT or (may_go_on and worker.crowd.is_open and _has_work(member)):
        return [Step.RESUME]
    return []


def _has_work(member: Member) -> bool:
    return hands.count_left(member, at_most=1) > 0
