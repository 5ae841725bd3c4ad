"""Prevalence by group, which a worker computes when someone asks and the project has changed."""

from datetime import timedelta
from typing import Any, NamedTuple

from django.db import transaction

from annotation import clock
from annotation.errors import InputError
from annotation.models import Job, Member, Project
from classifier.models import Predictor, Task
from classifier.predictions import sources
from classifier.prevalence.census import group_of, groupings
from classifier.prevalence.corpus import Group, estimate_groups
from classifier.raters import versions
from classifier.tasks import tasks

# In a smaller group, raw counts would tell someone who annotates what was predicted for an item.
MIN_GROUP_FOR_ANNOTATORS = 5
_SHARE_KEYS = ("value", "low", "high", "reason")


class Breakdown(NamedTuple):
    # The last one computed, if any, and whether a newer one is on its way.
    task: Task | None
    updating: bool


def latest(
    project: Project, *, by: str = "", model_id: int | None = None, lag: timedelta = timedelta()
) -> Breakdown:
    """One computed within `lag` will do, even if the project has changed since."""
    group_of(by)
    if model_id:
        _complete_model(project, model_id)
    request, stamp = {"by": by, "model": model_id or 0}, versions.change_count(project)
    alike = tasks.of_kind(project, Task.Kind.PREVALENCE).filter(
        request__by=by, request__model=model_id or 0
    )
    done = alike.exclude(finished_at=None).first()
    if (
        done
        and done.finished_at
        and (done.stamp == stamp or (lag and clock.is_recent(done.finished_at, lag)))
    ):
        return Breakdown(done, False)
    if not alike.filter(finished_at=None).exists():
        with transaction.atomic():
            alike.exclude(pk=done.pk if done else 0).delete()
            tasks.ask(project, Task.Kind.PREVALENCE, request, stamp=stamp)
    return Breakdown(done, True)


def described(
    member: Member, result: dict[str, Any], groups: list[dict[str, Any]]
) -> list[dict[str, Any]]:
    """Some groups of a stored result, each with its labels' raw counts and shares."""
    found = []
    for group in groups:
        hidden = member.annotates and group["items"] < MIN_GROUP_FOR_ANNOTATORS
        nothing = [None] * len(result["labels"])
        raw, shares = (not hidden and group["raw"]) or nothing, group["shares"] or nothing
        labels = [
            {
                "name": name,
                "raw_count": count,
                "raw_share": None if count is None else count / group["items"],
                "share": dict.fromkeys(_SHARE_KEYS)
                | {"reason": group["reason"]}
                | dict(zip(_SHARE_KEYS, share or (), strict=False)),
            }
            for name, count, share in zip(result["labels"], raw, shares, strict=True)
        ]
        found.append({key: group[key] for key in ("name", "items", "checked", "reason")})
        found[-1]["labels"] = labels
    return found


def job(job: Job) -> None:
    project = job.project
    assert project

    def answer(task: Task) -> dict[str, Any]:
        project.refresh_from_db()
        model_id = task.request["model"]
        model = _complete_model(project, model_id) if model_id else sources.complete_source(project)
        found = estimate_groups(project, model, task.request["by"])
        return {
            "model": model and model.name,
            "labels": [label.name for label in project.codebook.question().labels],
            "groupings": groupings(project),
            "items_left_out": project.item_count - sum(group.items for group in found),
            "groups": [_compact(group) for group in found],
        }

    tasks.answer_waiting(job, answer)


def _compact(group: Group) -> dict[str, Any]:
    reasons = {figure.reason for figure in group.figures}
    reason = reasons.pop() if len(reasons) == 1 else None
    return {
        "name": group.name,
        "items": group.items,
        "checked": group.checked,
        "reason": reason,
        "raw": group.raw,
        "shares": None if reason else [figure[:4] for figure in group.figures],
    }


def _complete_model(project: Project, model_id: int) -> Predictor:
    model = versions.find(project, model_id)
    if not sources.is_complete(project, model):
        raise InputError(f"{model.name} has not labelled every item.", field="model")
    return model
