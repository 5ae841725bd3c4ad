"""Giving the answers that were loaded under a name to the member whose they are."""

from django.db.models import Exists, F, OuterRef

from annotation import audit
from annotation.errors import InputError
from annotation.jobs.wanting import changed
from annotation.locking import locked
from annotation.models import Assignment, Member
from annotation.relations import pointing_at
from annotation.team.counting import recount_team
from annotation.work.holds import release
from annotation.work.standing import rules_changed, settle_all

ANSWERED = Assignment.Status.ANSWERED


def absorb(name: Member, *, into: Member, by: Member | None) -> None:
    """Everything of `name`, a member without an account, becomes `into`'s, and `name` goes."""
    project = name.project
    with locked(project):
        name.refresh_from_db(fields=["user", "answered"])
        if name.user_id or name.pk == into.pk:
            raise InputError("Only a name without an account can be given to another member.")
        release(project, member=name)
        freed = _clear_overlap(name, into)
        name.links.all().delete()
        into.assigned_documents.add(*name.assigned_documents.all())
        name.assigned_documents.clear()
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
        audit.record(project, "members", "Took over another name's answers", by=by, about=into)


def _clear_overlap(name: Member, into: Member) -> list[int]:
    """One person has one place on an item: an answer wins over a hold, a skip or a look."""

    def also(other: Member, **which: str) -> Exists:
        return Exists(
            other.assignments.filter(item=OuterRef("item"), round=OuterRef("round"), **which)
        )

    if both := name.assignments.filter(also(into, status=ANSWERED), status=ANSWERED).count():
        raise InputError(
            f"{name.name} and {into.name} have both answered {both:,} of the same items, so they "
            "cannot be one annotator.",
            field="into",
        )
    name.assignments.filter(also(into)).exclude(status=ANSWERED).delete()
    outdone = into.assignments.filter(also(name))
    freed = list(outdone.filter(status=Assignment.Status.HELD).values_list("item", flat=True))
    outdone.delete()
    return freed
