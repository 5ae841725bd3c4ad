"""Reports are computed by a worker and stored, so that pages and the API only read them."""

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


def latest(member: Member, chosen: Json) -> Latest:
    """The stored report. If it is behind the project, a worker is asked for a new one."""
    project = member.project
    key = hashlib.sha256(json.dumps(chosen, sort_keys=True).encode()).hexdigest() if chosen else ""
    report = project.reports.defer("summary", "body").filter(key=key).first()
    if report is None:
        report = _add(project, key, chosen)
    if report.computed_at is None and not is_large("report", project.item_count):
        compute(project, report)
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
    report = reports.filter(Q(pk=report_id) if report_id else Q(key="")).first()
    if not report_id:
        _forget_filtered(job.project)
        report = report or _add(job.project, "", {})
    if report:
        compute(job.project, report)


def compute(project: Project, report: Report) -> None:
    from reliability.project.figures import project_report

    changes = _changes(project)
    project.refresh_from_db()
    found = project_report(project, report.filters)
    values = {"summary": dumps(abridged(found)), "body": dumps(found), "changes": changes}
    values["computed_at"] = timezone.now()
    with transaction.atomic():
        project.reports.filter(pk=report.pk, changes__lte=changes).update(**values)
    report.__dict__.update(values)


def dumps(report: Json) -> str:
    return json.dumps(report, ensure_ascii=False, allow_nan=False, separators=(",", ":"))


def _check_hides_answers(report: Report) -> None:
    """Counts over a very few chosen items would tell what others answered to them."""
    found = json.loads(report.summary)
    parts = (*found["bases"].values(), *found["levels"].values())
    items = max((part["items"] for part in parts), default=0)
    if 0 < items < MIN_ITEMS_FOR_ANNOTATORS:
        raise InputError(
            f"These filters leave fewer than {MIN_ITEMS_FOR_ANNOTATORS} answered items, whose "
            "figures would tell you their answers; since you annotate here, widen the filters."
        )


def _changes(project: Project) -> int:
    """Every change that bears on a report bumps its job's counter."""
    return project.jobs.filter(kind="report").values_list("wanted", flat=True).first() or 0


def _add(project: Project, key: str, chosen: Json) -> Report:
    with transaction.atomic():
        _forget_filtered(project)
        return project.reports.get_or_create(key=key, defaults={"filters": chosen})[0]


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
    """They name annotators, and would keep the old name until they are next computed."""
    member.project.reports.only("id").delete()
