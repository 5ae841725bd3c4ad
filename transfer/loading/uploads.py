"""An upload's life: kept in the database, previewed, corrected, loaded by a worker, undone."""

from collections.abc import Iterator, Sequence
from dataclasses import asdict
from datetime import timedelta
from itertools import groupby
from tempfile import TemporaryFile
from typing import Any

from django.core.files import File
from django.db import transaction
from django.db.models import Q
from django.utils import timezone

from annotation.db import disk
from annotation.errors import ChoiceError, ConflictError, InputError, UnknownLabelsError
from annotation.formats import ReadOptions, Source, limits
from annotation.formats.files import documents
from annotation.formats.files.source import unpacked_size
from annotation.jobs.due import find_job, is_large, want
from annotation.models import Job, Member
from annotation.progress import Progress, no_progress
from transfer.loading import rollback
from transfer.loading.load_files import Reading
from transfer.loading.loads import load, name_of, one_load_at_a_time
from transfer.loading.models import DraftDocument, FilePiece, Upload
from transfer.loading.planner import make_plan

Status = Upload.Status
DRAFTS_KEPT = timedelta(days=7)
MAX_FILES = 1_000
_PIECE_BYTES = 4 * limits.MEGABYTE
# Work below these sizes is done in the request, and the rest by a worker.
_QUICK_BYTES = 1_500_000
_MOST_ATTEMPTS = 3


def receive(
    member: Member,
    files: Sequence[File],
    options: ReadOptions | None = None,
    *,
    replace: bool = False,
    preview: bool = True,
) -> Upload:
    """Keep the files, and either preview them or load them in the background."""
    if not files:
        raise InputError("Choose a file, or paste some text.", field="files")
    limits.check_limit("This upload", len(files), MAX_FILES, "files")
    limits.check_size("This upload", sum(file.size for file in files))
    project, names = member.project, [str(file.name) for file in files]
    unloaded = Q(status__in=[Status.READING, Status.READY, Status.REFUSED], load=None)
    project.uploads.filter(unloaded, created_at__lt=timezone.now() - DRAFTS_KEPT).only(
        "id"
    ).delete()
    with transaction.atomic():
        upload = project.uploads.create(
            author=member,
            name=name_of(names),
            status=Status.READING,
            options=asdict(options or ReadOptions()),
            replace=replace,
        )
    try:
        with disk.leaving_room():
            _keep(upload, files)
    except InputError:
        with transaction.atomic():
            upload.delete()
        raise
    if preview:
        _preview_soon(upload)
    else:
        _hand_to_worker(upload, Status.LOADING, was=[Status.READING])
    return upload


def _keep(upload: Upload, files: Sequence[File]) -> None:
    for number, file in enumerate(files):
        file.seek(0)
        for _ in range(0, file.size or 1, _PIECE_BYTES):
            piece = FilePiece(
                upload=upload, file_number=number, name=str(file.name), data=file.read(_PIECE_BYTES)
            )
            with transaction.atomic():
                piece.save()


def correct(upload: Upload, options: ReadOptions, *, replace: bool) -> None:
    """Read the files again, as the user says that they are."""
    changes = {"options": asdict(options), "replace": replace}
    _move(upload, Status.READING, was=[Status.READY, Status.REFUSED], **changes)
    _preview_soon(upload)


def set_sentences(document: DraftDocument, sentences: list[str]) -> None:
    """Keep a document's sentences as the user has joined and split them."""
    sentences = [" ".join(words) for sentence in sentences if (words := sentence.split())]
    documents.document_rows(document.name, sentences)
    upload = document.upload
    with transaction.atomic():
        _move(upload, Status.READING, was=[Status.READY, Status.REFUSED])
        document.sentences, document.count, document.edited = sentences, len(sentences), True
        document.save()
    _preview_soon(upload)


def start(upload: Upload) -> None:
    if upload.status == Status.REFUSED:
        raise InputError(upload.problem["message"])
    _hand_to_worker(upload, Status.LOADING, was=[Status.READY])


def remove(
    upload: Upload, *, by: Member | None, wait: bool = False, progress: Progress = no_progress
) -> None:
    """Discard files that were never loaded, or undo their load. A big one goes to a worker."""
    if upload.status in (Status.READING, Status.READY, Status.REFUSED):
        with transaction.atomic():
            _move(upload, Status.UNDONE, was=[Status.READING, Status.READY, Status.REFUSED])
            upload.delete()
        return
    if upload.status == Status.UNDONE:
        return
    with one_load_at_a_time(upload.project, wait=wait):
        # A load that is unfinished though none is running has just been taken back.
        if not Upload.objects.filter(pk=upload.pk).exists():
            upload.pk, upload.status = None, Status.UNDONE
            return
        upload.refresh_from_db(fields=["status", "load", "undo_begun"])
        if upload.status != Status.LOADED:
            raise _too_late(upload)
        size = sum(
            upload.summary.get(key, 0)
            for key in (
                "items",
                "items_known",
                "metadata",
                "answers",
                "predictions",
                "model_labels",
            )
        )
        if wait or not is_large("load", size):
            rollback.undo(upload, by, progress)
        else:
            _hand_to_worker(upload, Status.UNDOING, was=[Status.LOADED], undone_by=by, problem={})


def job_of(upload: Upload) -> Job | None:
    return find_job(upload.project, "load", upload_id=upload.pk) if upload.is_busy else None


def run_job(job: Job, *, upload_id: int) -> None:
    assert job.project
    waiting = job.project.uploads.filter(pk=upload_id)
    if upload := waiting.filter(status=Status.READING).first():
        if not _gives_up(upload, job):
            _preview(upload)
        return
    with one_load_at_a_time(job.project):
        if upload := waiting.filter(status=Status.UNDOING).first():
            _undo(upload, job)
        elif (upload := waiting.filter(status=Status.LOADING).first()) and not _gives_up(
            upload, job
        ):
            _load(upload, job)


def _undo(upload: Upload, job: Job) -> None:
    try:
        rollback.undo(upload, upload.undone_by, job.show_progress)
    except ConflictError as error:
        _record(upload, status=Status.LOADED, problem=_problem(error))


def _gives_up(upload: Upload, job: Job) -> bool:
    if job.failures >= _MOST_ATTEMPTS:
        error = InputError(
            f"The server failed to read or load this, and stored nothing: {job.error}"
        )
        _record(upload, status=Status.REFUSED, problem=_problem(error), summary={})
    return job.failures >= _MOST_ATTEMPTS


def _load(upload: Upload, job: Job) -> None:
    job.show_progress("Reading", 0)
    reading = _reading(upload)
    try:
        reading.read(_sources(upload), _edited(upload))
        load(upload, reading, job.show_progress)
    except InputError as error:
        _refuse(upload, reading, error)
        return
    with transaction.atomic():
        upload.pieces.all().delete()
        upload.documents.all().delete()


def _preview_soon(upload: Upload) -> None:
    if _is_quick(upload):
        _preview(upload)
    else:
        _hand_to_worker(upload, Status.READING, was=[Status.READING])


def _is_quick(upload: Upload) -> bool:
    size = 0
    for name, data in upload.pieces.values_list("name", "data").iterator(1):
        source = Source(name, bytes(data))
        size += source.size
        if size <= _QUICK_BYTES and source.head.startswith(b"PK"):
            try:
                archive = source.unzip()
            except InputError:
                return True  # and it is as quickly refused
            is_plain = all(name.endswith((".txt", "/")) for name in archive.namelist())
            if source.suffix == ".zip" and not is_plain:
                return False
            size += unpacked_size(archive) * (5 if source.suffix == ".docx" else 1)
        if size > _QUICK_BYTES or source.suffix in (".pdf", ".ods", ".zsav"):
            return False
    return True


def _preview(upload: Upload) -> None:
    reading = _reading(upload)
    try:
        reading.read(_sources(upload), edited := _edited(upload))
        with transaction.atomic():
            upload.documents.filter(edited=False).delete()
        for rows, *_ in reading.tables:
            if rows.layout == documents.LAYOUT and rows.text and rows.name not in edited:
                with transaction.atomic():
                    if Upload.objects.filter(pk=upload.pk).exists():
                        upload.documents.create(
                            name=rows.name, sentences=rows.text.cells(), count=len(rows)
                        )
        summary = make_plan(
            upload.project, reading, replace=upload.replace, by=upload.author
        ).summary
    except InputError as error:
        _refuse(upload, reading, error)
    else:
        _record(upload, status=Status.READY, preview=reading.preview, summary=summary, problem={})


def _reading(upload: Upload) -> Reading:
    return Reading(upload.project.codebook, ReadOptions.from_arguments(upload.options))


def _sources(upload: Upload) -> Iterator[Source]:
    """Yield each file, put together on disk so that a large one is never held whole."""
    pieces = upload.pieces.order_by("id").values_list("file_number", "name", "id")
    for (_, name), own in groupby(list(pieces), lambda piece: piece[:2]):
        # The system removes such a file even if the job is killed, so no text stays behind.
        with TemporaryFile() as file:
            for *_, id in own:
                file.writelines(upload.pieces.filter(id=id).values_list("data", flat=True))
            yield Source(name, file)


def _edited(upload: Upload) -> dict[str, list[str]]:
    return dict(upload.documents.filter(edited=True).values_list("name", "sentences"))


def _refuse(upload: Upload, reading: Reading, error: InputError) -> None:
    problem = _problem(error)
    _record(upload, status=Status.REFUSED, preview=reading.preview, summary={}, problem=problem)


def _problem(error: InputError) -> dict[str, Any]:
    problem: dict[str, Any] = {"message": str(error), "field": error.field, "choices": []}
    if isinstance(error, ChoiceError):
        problem |= {"choices": error.choices[:100], "rows": error.preview}
    if isinstance(error, UnknownLabelsError):
        problem["unknown_labels"] = error.labels
    return problem


def _record(upload: Upload, **values: Any) -> None:
    """Change an upload's record, which may have been discarded meanwhile."""
    with transaction.atomic():
        Upload.objects.filter(pk=upload.pk).update(**values)
    vars(upload).update(values)


def _hand_to_worker(upload: Upload, status: str, *, was: list[Status], **values: Any) -> None:
    with transaction.atomic():
        _move(upload, status, was=was, **values)
        want(upload.project, "load", upload_id=upload.pk)


def _move(upload: Upload, status: str, *, was: list[Status], **values: Any) -> None:
    with transaction.atomic():
        if not Upload.objects.filter(pk=upload.pk, status__in=was).update(status=status, **values):
            raise _too_late(upload)
    for name, value in {"status": status, **values}.items():
        setattr(upload, name, value)


def _too_late(upload: Upload) -> ConflictError:
    status = Upload.objects.filter(pk=upload.pk).values_list("status", flat=True).first()
    return ConflictError(f"That cannot be done now: this load is {status or 'discarded'}.")
