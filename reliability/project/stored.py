"""Stored reports. A worker computes them, so that pages and the API only read them."""

import hashlib
import json
from datetime import timedelta
from typing import Any, NamedTuple

from django.db import transaction
from django.db.models import Q
from django.dispatch import receiver
from django.utils import timezone

from annotation.errors import InputError
from annotation.items.filters import MIN_ITEMS_FOR_ANNOTATORS
from annotation.jobs.due import find_job, is_large, want
from annotation.models import Job, Member, Project
from annotation.team.members import pseudonymised
from reliability.models import Report
from reliability.report import Json
from reliability.report.sections import abridged

MAX_FILTERED = 20
_FILTERED_LIFE = timedelta(hours=1)


class Latest(NamedTuple):
    # Its texts are read from the database only when asked for, and are empty until computed.
    report: Report
    updating: bool
    failing: bool


def find_latest(member: Member, chosen: Json) -> Latest:
    """Return the stored report. If it is behind the project, a worker is asked for a new one."""
    project = member.project
    # Without other filters, a question's report is stored along with those of the others.
    question, chosen = (chosen["question"], {}) if [*chosen] == ["question"] else (0, chosen)
    key = hashlib.sha256(json.dumps(chosen, sort_keys=True).encode()).hexdigest() if chosen else ""
    reports = project.reports.defer("summary", "body").filter(key=key, question=question)
    report = reports.first()
    if report is None or report.computed_at is None:
        whole = _add(project, key, chosen)
        size = project.item_count * (1 if "question" in chosen else len(project.codebook.questions))
        if not is_large("report", size):
            compute(project, whole)
        report = reports.first() or Report(project=project)
    if chosen and member.annotates and report.computed_at:
        _check_hides_answers(report)
    if report.computed_at and report.changes == _changes(project):
        return Latest(report, updating=False, failing=False)
    kind, arguments = ("filtered_report", {"report_id": report.pk}) if chosen else ("report", {})
    job = find_job(project, kind, **arguments)
    if job is None or not job.is_behind:
        with transaction.atomic():
            want(project, kind, **arguments)
    return Latest(report, updating=True, failing=bool(job and job.failures))


def report_job(job: Job, *, report_id: int | None = None) -> None:
    assert job.project
    reports = job.project.reports.defer("summary", "body")
    report = reports.filter(Q(pk=report_id) if report_id else Q(key="", question=0)).first()
    if not report_id:
        _forget_filtered(job.project)
        report = report or _add(job.project, "", {})
    if report:
        compute(job.project, report)


def compute(project: Project, report: Report) -> None:
    """Compute and store the report. Without filters, each of several questions gets its own row."""
    from reliability.project.figures import project_report

    changes = _changes(project)
    project.refresh_from_db()
    found = project_report(project, report.filters)
    stamp: Json = {"changes": changes, "computed_at": timezone.now()}
    apart = {} if report.key else found.get("questions", {})
    ids = {name: project.codebook.question(name).id for name in apart}
    parts = [Report(project=project, question=ids[n], **stamp, **_texts(apart[n])) for n in apart]
    head = {key: found[key] for key in found if key != "questions"} | {"question_ids": ids}
    texts = _texts(found, body=head if parts else None)
    with transaction.atomic():
        is_newer = project.reports.filter(pk=report.pk, changes__lte=changes).update(
            **stamp, **texts
        )
        if is_newer and not report.key:
            project.reports.filter(question__gt=0).only("id").delete()
            Report.objects.bulk_create(parts)


def read_body(report: Report) -> str:
    """Return the whole JSON of a stored report, with its questions' reports in their places."""
    if report.key or report.question or not report.computed_at:
        return report.body
    # One statement, so that the parts are of one computation.
    rows = report.project.reports.filter(key="").order_by("question")
    bodies = dict(rows.values_list("question", "body"))
    if len(bodies) < 2:
        return bodies.get(0, "")
    whole = json.loads(bodies[0])
    parts = [f"{json.dumps(name)}:{bodies[id]}" for name, id in whole.pop("question_ids").items()]
    return f'{dumps(whole)[:-1]},"questions":{{{",".join(parts)}}}}}'


def _texts(report: Json, *, body: Json | None = None) -> dict[str, str]:
    return {"summary": dumps(abridged(report)), "body": dumps(body or report)}


def dumps(report: Json) -> str:
    return json.dumps(report, ensure_ascii=False, allow_nan=False, separators=(",", ":"))


def _check_hides_answers(report: Report) -> None:
    """Refuse a selection of so few items that its counts would tell what others answered."""
    found = json.loads(report.summary)
    reports = found.get("questions", {"": found}).values()
    parts = (
        part for one in reports for key in ("bases", "levels") for part in one.get(key, {}).values()
    )
    items = max((part["items"] for part in parts), default=0)
    if 0 < items < MIN_ITEMS_FOR_ANNOTATORS:
        raise InputError(
            f"These filters leave fewer than {MIN_ITEMS_FOR_ANNOTATORS} answered items, whose "
            "figures would tell you their answers; since you annotate here, widen the filters."
        )


def _changes(project: Project) -> int:
    """Count the changes that bear on a report. Each one bumps its job's counter."""
    return project.jobs.filter(kind="report").values_list("wanted", flat=True).first() or 0


def _add(project: Project, key: str, chosen: Json) -> Report:
    with transaction.atomic():
        _forget_filtered(project)
        return project.reports.get_or_create(key=key, question=0, defaults={"filters": chosen})[0]


def _forget_filtered(project: Project) -> None:
    filtered = list(
        project.reports.exclude(key="").order_by("-id").values_list("id", "computed_at")
    )
    oldest = timezone.now() - _FILTERED_LIFE
    if gone := [
        id for n, (id, at) in enumerate(filtered) if n >= MAX_FILTERED or (at and at < oldest)
    ]:
        with transaction.atomic():
            project.reports.filter(id__in=gone).only("id").delete()
            project.jobs.filter(kind="filtered_report", arguments__report_id__in=gone).delete()


@receiver(pseudonymised)
def forget_reports(*, member: Member, **signal: Any) -> None:
    """Delete the project's reports, which would keep the member's old name until next computed."""
    member.project.reports.only("id").delete()
