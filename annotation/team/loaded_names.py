"""Giving the answers that were loaded under a name to the member whose they are."""

from django.db.models import Exists, F, OuterRef

from annotation import audit
from annotation.answers.exposure import note_seen_texts
from annotation.answers.gold import BATCH, rules_changed, settle_all
from annotation.db import sql
from annotation.db.locks import locked
from annotation.db.purge import pointing_at
from annotation.errors import ConflictError, InputError
from annotation.jobs.due import changed, want_if_large
from annotation.models import Assignment, Job, Member, Revision
from annotation.progress import Progress
from annotation.team.headcount import recount_team
from annotation.team.members import is_worker
from annotation.work.holds import release

ANSWERED = Assignment.Status.ANSWERED


def absorb(name: Member, *, into: Member, by: Member | None) -> bool:
    """Give `into` everything of `name`, a member without an account, and delete `name`.

    Returns whether that is done. A job does it for a name with many answers.
    """
    project = name.project
    _check(name, into)
    with locked(project):
        if project.members.filter(pk__in=[name.pk, into.pk]).exclude(heir=None).exists():
            raise ConflictError("That name's answers are being moved already.")
        audit.record(project, "members", "Took over another name's answers", by=by, about=into)
        if want_if_large(project, "map_names", name.answered):
            project.members.filter(pk=name.pk).update(heir=into)
            return False
        _move_rest(name, into)
        return True


def map_names_job(job: Job) -> None:
    assert job.project
    while name := job.project.members.exclude(heir=None).first():
        assert name.heir
        try:
            _check(name, name.heir)
            _move_most(name, name.heir, job.show_progress)
            _move_rest(name, name.heir)
        except InputError:
            with locked(job.project):
                job.project.members.filter(pk=name.pk).update(heir=None)
                detail = (
                    "Stopped moving this name's answers: it has an account or a clashing answer now"
                )
                audit.record(job.project, "members", detail, by=None, about=name)


def _move_rest(name: Member, into: Member) -> None:
    project = name.project
    with locked(project):
        _check(name, into)
        release(project, member=name)
        freed = _clear_overlap(name, into)
        name.links.all().delete()
        # Both may have the same one of these, which cannot be stored twice.
        for relation in ("assigned_documents", "pilots", "meetings"):
            getattr(into, relation).add(*getattr(name, relation).all())
            getattr(name, relation).clear()
        note_seen_texts(into, list(name.seen_texts.values_list("fingerprint", "target")))
        name.seen_texts.all().delete()
        for field in pointing_at(Member):
            field.model._base_manager.filter(**{field.name: name}).update(**{field.name: into})
        project.members.filter(pk=into.pk).update(
            answered=F("answered") + name.answered,
            former_names=[*into.former_names, *name.former_names, name.name],
        )
        name.delete()

        settle_all(project, freed)
        recount_team(project)
        if project.principal_id == into.pk:
            rules_changed(project)
        changed(project, "answers")


def _check(name: Member, into: Member) -> None:
    name.refresh_from_db(fields=["user", "answered"])
    if name.user_id or name.pk == into.pk:
        raise InputError("Only a name without an account can be given to another member.")
    if is_worker(name):
        raise InputError("The answers of a crowd's worker stay with their record of consent.")
    if name.project.members.filter(pk__in=[name.pk, into.pk], set_aside=True).exists():
        raise InputError("Answers that are set aside cannot be joined: put them back first.")
    if both := name.assignments.filter(_also(into, status=ANSWERED), status=ANSWERED).count():
        raise InputError(
            f"{name.name} and {into.name} have both answered {both:,} of the same items, so they "
            "cannot be one annotator.",
            field="into",
        )


def _also(other: Member, **which: str) -> Exists:
    return Exists(other.assignments.filter(item=OuterRef("item"), round=OuterRef("round"), **which))


def _move_most(name: Member, into: Member, progress: Progress) -> None:
    """Move the plain cases in short transactions."""
    answers = name.assignments.filter(status=ANSWERED, kind=Assignment.Kind.WORK)
    members = name.project.members
    for number, batch in enumerate(sql.batches(sorted(answers.values_list("item", "id")), BATCH)):
        with locked(name.project):
            # Not by member: the planner does not know how many rows `into` has by now.
            places = Assignment.objects.filter(item__in=sql.listed([item for item, _ in batch]))
            found = list(places.values_list("id", "item", "member"))
            own = {id for id, _, member in found if member == name.pk}
            shared = {item for _, item, member in found if member == into.pk}
            ids = [id for item, id in batch if id in own and item not in shared]
            if not ids:
                continue
            Assignment.objects.filter(id__in=sql.listed(ids)).update(member=into)
            Revision.objects.filter(assignment__in=sql.listed(ids)).update(member=into)
            members.filter(pk=name.pk).update(answered=F("answered") - len(ids))
            members.filter(pk=into.pk).update(answered=F("answered") + len(ids))
        progress("Moving answers", number * BATCH / name.answered)
    sql.refresh_statistics()


def _clear_overlap(name: Member, into: Member) -> list[int]:
    """Leave one place on each item that both had: an answer wins over a hold, skip or look."""
    name.assignments.filter(_also(into)).exclude(status=ANSWERED).delete()
    outdone = into.assignments.filter(_also(name), item__in=name.assignments.values("item"))
    freed = list(outdone.filter(status=Assignment.Status.HELD).values_list("item", flat=True))
    outdone.delete()
    return freed
