"""Prevalence by group, which a worker computes when someone asks and the project has changed."""

from datetime import timedelta
from typing import Any, NamedTuple

from django.db import transaction

from annotation import clock
from annotation.codebook import Question
from annotation.errors import InputError
from annotation.models import Job, Member, Project
from classifier.evaluation.against_people import FINEST
from classifier.models import Predictor, Task
from classifier.predictions import sources
from classifier.prevalence.census import group_of, groupings
from classifier.prevalence.corpus import Group, estimate_groups
from classifier.prevalence.label_table import labels_at
from classifier.prevalence.scope import share_of
from classifier.raters import versions
from classifier.raters.questions import with_id
from classifier.tasks import tasks

# In a smaller group, raw counts would tell someone who annotates what was predicted for an item.
MIN_GROUP_FOR_ANNOTATORS = 5
_SHARE_KEYS = ("value", "low", "high", "reason")


class Breakdown(NamedTuple):
    # The last one computed, if any, and whether a newer one is on its way.
    task: Task | None
    updating: bool


def find_latest(
    project: Project,
    question: Question | None,
    *,
    by: str = "",
    level: str = "",
    model_id: int | None = None,
    lag: timedelta = timedelta(),
) -> Breakdown:
    """Return the last breakdown of a question, or of all, and ask for a new one if it is stale.

    One computed within `lag` will do, even if the project has changed since.
    """
    level = "" if level == FINEST else level
    group_of(by)
    if question:
        labels_at(question, level)
    elif by or level or model_id:
        raise InputError("Name a question to choose a group, level or model.", field="question")
    if model_id:
        _complete_model(project, model_id, question)
    request = {"by": by, "level": level, "model": model_id or 0}
    stamp = versions.change_count(project)
    alike = tasks.of_kind(project, Task.Kind.PREVALENCE).filter(
        question=question.id if question else None,
        **{f"request__{name}": value for name, value in request.items()},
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
            tasks.submit(project, Task.Kind.PREVALENCE, question, request, stamp=stamp)
    return Breakdown(done, True)


def describe_groups(
    member: Member, result: dict[str, Any], groups: list[dict[str, Any]]
) -> list[dict[str, Any]]:
    """Return some groups of a stored result, each with its labels' raw counts and shares."""
    found = []
    for group in groups:
        hidden = member.annotates and group["items"] < MIN_GROUP_FOR_ANNOTATORS
        nothing = [None] * len(result["labels"])
        raw, shares = (not hidden and group["raw"]) or nothing, group["shares"] or nothing
        labels = [
            {
                "name": name,
                "raw_count": count,
                "raw_share": None if count is None else count / max(group["predicted"], 1),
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

    def compute(task: Task) -> dict[str, Any]:
        project.refresh_from_db()
        questions = with_id(project.codebook, task.question)
        found = [_break_down(project, question, task.request) for question in questions]
        if task.question is None:
            return {"questions": found}
        if not found:
            raise InputError("This question has been retired.")
        return found[0] | {"groupings": groupings(project)}

    tasks.run_waiting(job, compute)


def _break_down(project: Project, question: Question, request: dict[str, Any]) -> dict[str, Any]:
    level = request.get("level", "")
    labels = labels_at(question, level)
    if request["model"]:
        model: Predictor | None = _complete_model(project, request["model"], question)
    else:
        model = sources.complete_model(project, question)
    groups = estimate_groups(project, question, model, request["by"], level=level)
    return {
        "question": question.name,
        "share_of": share_of(project, question),
        "model": model and model.name,
        "labels": [label.name for label in labels],
        "items_left_out": project.item_count - sum(group.items for group in groups),
        "groups": [_compact(group) for group in groups],
    }


def _compact(group: Group) -> dict[str, Any]:
    reasons = {figure.reason for figure in group.figures}
    reason = reasons.pop() if len(reasons) == 1 else None
    return {
        "name": group.name,
        "items": group.items,
        "checked": group.checked,
        "predicted": group.predicted,
        "reason": reason,
        "raw": group.raw,
        "shares": None if reason else [figure[:4] for figure in group.figures],
    }


def _complete_model(project: Project, model_id: int, question: Question | None) -> Predictor:
    model = versions.find(project, model_id, question)
    if not sources.is_complete(project, model):
        raise InputError(f"{model.name} has not labelled every item.", field="model")
    return model
