"""Stored reports. A worker computes them, so that pages and the API only read them."""

import hashlib
import json
from collections.abc import Iterator
from datetime import timedelta
from typing import Any, NamedTuple

from django.db import transaction
from django.db.models import Q
from django.dispatch import receiver
from django.utils import timezone

from annotation.errors import ConflictError, InputError
from annotation.items.filters import MIN_ITEMS_FOR_ANNOTATORS
from annotation.jobs.due import find_job, is_large, want
from annotation.models import Job, Member, Project
from annotation.team.members import pseudonymised
from reliability.models import Report, ReportPiece
from reliability.report import Json
from reliability.report.packed import Packed, pack

MAX_FILTERED = 20
MAX_MEMBERS_IN_REQUEST = 50
_TEXTS = ("summary", "tables")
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
    reports = project.reports.defer(*_TEXTS).filter(key=key, question=question)
    report = reports.first()
    if report is None or report.computed_at is None:
        whole = _add(project, key, chosen)
        if _is_quick(project, chosen):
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


def _is_quick(project: Project, chosen: Json) -> bool:
    """Whether a request may compute the report. A large team's pairs take too much memory."""
    size = project.item_count * (1 if "question" in chosen else len(project.codebook.questions))
    return not is_large("report", size) and project.members.count() <= MAX_MEMBERS_IN_REQUEST


def report_job(job: Job, *, report_id: int | None = None) -> None:
    assert job.project
    reports = job.project.reports.defer(*_TEXTS)
    report = reports.filter(Q(pk=report_id) if report_id else Q(key="", question=0)).first()
    if not report_id:
        _forget_filtered(job.project)
        report = report or _add(job.project, "", {})
    if report:
        compute(job.project, report)


def compute(project: Project, report: Report) -> None:
    """Compute and store the report. Each of several questions gets its own row."""
    from reliability.project.figures import project_report

    changes = _changes(project)
    project.refresh_from_db()
    packed = pack(project_report(project, report.filters))
    stamp: Json = {"key": report.key, "changes": changes, "computed_at": timezone.now()}
    ids = {name: project.codebook.question(name).id for name in packed.questions}
    parts = [
        Report(project=project, question=ids[name], **stamp, **_texts(one))
        for name, one in packed.questions.items()
    ]
    with transaction.atomic():
        whole = project.reports.filter(pk=report.pk, changes__lte=changes)
        if not whole.update(**stamp, **_texts(packed)):
            return
        report.pieces.all().delete()
        project.reports.filter(key=report.key, question__gt=0).only("id").delete()
        rows = [report, *Report.objects.bulk_create(parts)]
        pieces = [
            ReportPiece(report=row, part=part, data=data)
            for row, one in zip(rows, (packed, *packed.questions.values()), strict=True)
            for part in ("body", "pairs")
            for data in getattr(one, part)
        ]
        ReportPiece.objects.bulk_create(pieces, batch_size=50)


def read_overview(report: Report) -> Json:
    """Return what `packed.overview` gave for a report that has been computed."""
    return json.loads(_read(report, "summary"))


def read_tables(report: Report) -> Json:
    """Return what `packed.abridged` gave for the computed report of one question."""
    return json.loads(_read(report, "tables"))


def _read(report: Report, part: str) -> str:
    """Go by the report's key, since each computation replaces the rows of questions."""
    rows = report.project.reports.filter(key=report.key, question=report.question)
    if text := rows.values_list(part, flat=True).first():
        return text
    raise ConflictError("The report has just changed: try again in a moment.")


def read_packed(report: Report) -> Packed | None:
    """Return a stored report, or None until it is computed. Large parts are read when used."""
    project, key = report.project, report.key
    rows = project.reports.filter(key=key, computed_at__isnull=False).order_by("question")
    rows = rows.filter(question=report.question) if report.question else rows

    def read_pieces(question: int, part: str) -> Iterator[bytes]:
        # One statement, so that the pieces are of one computation.
        own = rows.filter(question=question)
        pieces = ReportPiece.objects.filter(report__in=own, part=part).order_by("id")
        yield from map(bytes, pieces.values_list("data", flat=True).iterator(chunk_size=4))

    found = [
        Packed(summary, tables, read_pieces(id, "body"), read_pieces(id, "pairs"))
        for id, summary, tables in rows.values_list("question", *_TEXTS)
    ]
    if not found or not report.computed_at:
        return None
    by_name = {json.loads(part.summary)["question"]: part for part in found[1:]}
    names = json.loads(found[0].summary).get("questions", ())
    return found[0]._replace(questions={name: by_name[name] for name in names})


def _texts(packed: Packed) -> Json:
    return {part: getattr(packed, part) for part in _TEXTS}


def _check_hides_answers(report: Report) -> None:
    """Refuse a selection of so few items that its counts would tell what others answered."""
    found = read_overview(report)
    reports = found.get("questions", {"": found}).values()
    if 0 < max((one["most_items"] for one in reports), default=0) < MIN_ITEMS_FOR_ANNOTATORS:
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
    wholes = project.reports.filter(question=0).exclude(key="").order_by("-id")
    oldest = timezone.now() - _FILTERED_LIFE
    if gone := {
        id: key
        for n, (id, key, at) in enumerate(wholes.values_list("id", "key", "computed_at"))
        if n >= MAX_FILTERED or (at and at < oldest)
    }:
        with transaction.atomic():
            project.reports.filter(key__in=gone.values()).only("id").delete()
            project.jobs.filter(kind="filtered_report", arguments__report_id__in=[*gone]).delete()


@receiver(pseudonymised)
def forget_reports(*, member: Member, **signal: Any) -> None:
    """Delete the project's reports, which would keep the member's old name until next computed."""
    member.project.reports.only("id").delete()
