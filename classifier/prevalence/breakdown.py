"""Prevalence by group, which a worker computes when someone asks and the project has changed."""

from datetime import timedelta
from typing import Any

from annotation.codebook import Question
from annotation.errors import InputError
from annotation.formats.files.formulas import csv_text
from annotation.formats.headers import listing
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
from classifier.tasks import corpus_figures, tasks
from reliability.stats import Figure
from reliability.stats.prevalence import share_difference

# In a smaller group, raw counts would tell someone who annotates what was predicted for an item.
MIN_GROUP_FOR_ANNOTATORS = 5
_NO_FIGURE = Figure(None).as_dict()


def find_latest(
    project: Project,
    question: Question | None,
    *,
    by: str = "",
    level: str = "",
    model_id: int | None = None,
    lag: timedelta = timedelta(),
) -> corpus_figures.Latest:
    """Return the last breakdown of a question, or of all, and ask for a new one if it is stale.

    One computed within `lag` will do, even if the project has changed since.
    """
    request = request_for(by, level, model_id)
    level = request["level"]
    if question:
        labels_at(question, level)
    elif by or level or model_id:
        raise InputError("Name a question to choose a group, level or model.", field="question")
    if model_id:
        versions.find(project, model_id, question)
    return corpus_figures.find_latest(project, Task.Kind.PREVALENCE, question, request, lag=lag)


def request_for(by: str, level: str, model_id: int | None) -> dict[str, Any]:
    group_of(by)
    return {"by": by, "level": "" if level == FINEST else level, "model": model_id or 0}


def describe_groups(
    member: Member | None,
    result: dict[str, Any],
    groups: list[dict[str, Any]],
    against: dict[str, Any] | None = None,
) -> list[dict[str, Any]]:
    """Return some groups of a stored result, each with its labels' raw counts and shares.

    With a group to hold them `against`, each label has its `difference` from that group too.
    """
    found, count = [], len(result["labels"])
    reference = _figures(against, count) if against else []
    for group in groups:
        hidden = member and member.annotates and group["items"] < MIN_GROUP_FOR_ANNOTATORS
        raw, figures = (not hidden and group["raw"]) or [None] * count, _figures(group, count)
        labels = [
            {
                "name": name,
                "raw_count": given,
                "raw_share": None if given is None else given / max(group["predicted"], 1),
                "share": figure.as_dict(),
            }
            for name, given, figure in zip(result["labels"], raw, figures, strict=True)
        ]
        for label, own, other in zip(labels, figures, reference, strict=False):
            label["difference"] = (
                None if group is against else share_difference(own, other).as_dict()
            )
        found.append({key: group[key] for key in ("name", "items", "checked", "reason")})
        found[-1]["labels"] = labels
    return found


def check_comparison(by: str, against: str | None) -> None:
    if against is not None and not by:
        raise InputError('Say with "by" what the groups are, to compare them.', field="by")


def group_named(result: dict[str, Any], name: str | None) -> dict[str, Any] | None:
    """Return the group that others are to be compared with, or None if none is named."""
    by_name = {group["name"]: group for group in result["groups"]}
    if name is not None and by_name and name not in by_name:
        known = listing(list(by_name))
        raise InputError(f'There is no group "{name[:60]}"; there are {known}.', field="against")
    return by_name.get(name)


def as_csv(
    member: Member | None, project: Project, results: list[dict[str, Any]], against: str | None
) -> str:
    """Return a row for each group and label, and with several questions, for each of those."""
    named = [] if project.codebook.is_plain else ["question", "share_of"]
    header = "group items checked label raw_count raw_share share low high reason"
    compared = ["difference", "difference_low", "difference_high"] * (against is not None)
    lines = (
        [
            *(result[key] for key in named),
            *(group["name"], group["items"], group["checked"]),
            *(one["name"], one["raw_count"], one["raw_share"], *one["share"].values()),
            *list((one.get("difference") or _NO_FIGURE).values())[: len(compared)],
        ]
        for result in results
        for group in describe_groups(member, result, result["groups"], group_named(result, against))
        for one in group["labels"]
    )
    return csv_text([named + header.split() + compared, *lines])


def _figures(group: dict[str, Any], labels: int) -> list[Figure]:
    stored = group["shares"]
    return (
        [Figure(*one) for one in stored]
        if stored
        else [Figure(None, reason=group["reason"])] * labels
    )


def job(job: Job) -> None:
    project = job.project
    assert project

    def compute(task: Task) -> dict[str, Any]:
        project.refresh_from_db()
        questions = with_id(project.codebook, task.question)
        found = [break_down(project, question, task.request) for question in questions]
        if task.question is None:
            return {"questions": found}
        if not found:
            raise InputError("This question has been retired.")
        return found[0] | {"groupings": groupings(project)}

    tasks.run_waiting(job, compute)


def break_down(project: Project, question: Question, request: dict[str, Any]) -> dict[str, Any]:
    """Return the figures for a request's `by`, `level` and `model`, as they are stored."""
    level = request.get("level", "")
    labels = labels_at(question, level)
    if request["model"]:
        model: Predictor | None = versions.find(project, request["model"], question)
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
