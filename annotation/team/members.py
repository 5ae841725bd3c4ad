"""Adding members, and changing what they may do. Nothing here deletes their answers."""

import secrets
from typing import Any

from django.dispatch import Signal
from django.utils import timezone

from annotation import audit
from annotation.answers.gold import rewind_everyone
from annotation.db.locks import locked
from annotation.errors import InputError
from annotation.jobs.due import changed
from annotation.models import Link, Member, Project, Role, User, Worker
from annotation.team.headcount import recount_team
from annotation.team.set_aside import apply_set_aside
from annotation.work.holds import release

Status = Member.Status
# Sent with the `member` and the `names` that they had, for later apps that keep names as text.
pseudonymised = Signal()
_CHANGEABLE = ("name", "role", "status", "quota", "set_aside")
_STATUS_CHANGES = {Status.ACTIVE: "Made active", Status.PAUSED: "Paused", Status.REMOVED: "Removed"}


def add_member(project: Project, *, user: User, role: str, by: Member | None) -> Member:
    """Give an account a role. It takes over answers that were loaded under its name."""
    with locked(project):
        members = project.members.all()
        member = (
            members.filter(user=user).first()
            or members.filter(user=None, worker=None, name=user.username).first()
            or Member(project=project, name=free_name(project, user.username))
        )
        was_admin = _runs_project(member)
        member.user, member.role, member.status = user, role, Status.ACTIVE
        member.annotates = member.annotates or role == Role.ANNOTATOR
        member.seen_version = member.seen_version or project.version
        member.save()
        member.links.filter(purpose=Link.Purpose.INVITE).delete()
        _after_change(member, was_admin=was_admin)
        audit.record(project, "members", f"Added as {role}", by=by, about=member)
    return member


def change_member(member: Member, *, by: Member | None, among: int = 0, **values: Any) -> None:
    """Set any of `name`, `role`, `status`, `quota` and `set_aside`.

    `among` is as for `apply_set_aside`.
    """
    project = member.project
    with locked(project):
        member.refresh_from_db(fields=["user", "answered", *_CHANGEABLE])
        was_admin = _runs_project(member)
        if "name" in values:
            values["name"] = checked_name(project, values["name"], own=member)
        news = {field: value for field, value in values.items() if getattr(member, field) != value}
        _check_change(member, news)
        if "name" in news:
            member.former_names = [*member.former_names, member.name]
        for field, value in news.items():
            setattr(member, field, value)
            audit.record(project, "members", _described(field, value), by=by, about=member)
        member.save(update_fields=[*news, "former_names"])
        if "role" in news and not member.answered:
            member.annotates = member.role == Role.ANNOTATOR
            member.save(update_fields=["annotates"])
        if member.status == Status.REMOVED:
            member.links.all().delete()
            member.assigned_documents.clear()
        at_quota = member.quota is not None and member.answered >= member.quota
        if member.status != Status.ACTIVE or at_quota:
            release(project, member=member)
        if news.get("status") == Status.ACTIVE:
            Worker.objects.filter(member=member).update(outcome="", admitted_at=timezone.now())
        _after_change(member, was_admin=was_admin)
        if "set_aside" in news:
            apply_set_aside(member, among=among)
        if "name" in news:
            changed(project, "answers")


def remove_member(member: Member, *, by: Member | None) -> None:
    """Remove a member and keep their work. An unused invitation leaves no trace in the team."""
    with locked(member.project):
        change_member(member, by=by, status=Status.REMOVED)
        is_principal = member.pk == member.project.principal_id
        if not (
            member.user_id or member.seen_version or is_principal or member.assignments.exists()
        ):
            member.delete()


def pseudonymise(member: Member, *, by: Member | None) -> None:
    """Remove the member, and keep their work under a name that leads back to nobody."""
    with locked(member.project):
        name = f"Person {secrets.token_hex(3)}"
        change_member(member, by=by, status=Status.REMOVED, name=name)
        audit.record(member.project, "members", "Pseudonymised", by=by, about=member)
        pseudonymised.send(Member, member=member, names={*member.former_names})
        account, member.user, member.former_names = member.user, None, []
        member.save(update_fields=["user", "former_names"])
        Worker.objects.filter(member=member).update(participant="", study="", submission="")
        if account and not account.is_superuser and not account.memberships.exists():
            account.delete()


def checked_name(project: Project, name: str, *, own: Member | None = None) -> str:
    name = " ".join(name.split())
    others = project.members.exclude(pk=own.pk if own else 0)
    if (own is None or name != own.name) and others.filter(name__iexact=name).exists():
        raise InputError(
            f'The team has a "{name}" already: open them in the list to make a link for them.',
            field="name",
        )
    return name


def is_worker(member: Member) -> bool:
    """Whether they came in by a crowd's link."""
    return Worker.objects.filter(member=member).exists()


def _check_change(member: Member, news: dict[str, Any]) -> None:
    if "role" in news and is_worker(member):
        raise InputError(
            "Someone who came by a crowd's link can only annotate: invite them to the team.",
            field="role",
        )
    if news.get("set_aside") and member.pk == member.project.principal_id:
        raise InputError(
            "The principal annotator's answers are the gold: first name another one, or none.",
            field="set_aside",
        )


def _runs_project(member: Member) -> bool:
    return member.is_admin and member.status != Status.REMOVED and member.user_id is not None


def _after_change(member: Member, *, was_admin: bool) -> None:
    project = member.project
    if was_admin and not _runs_project(member):
        if not any(map(_runs_project, project.members.all())):
            raise InputError("A project needs an admin: make someone else one first.")
        member.issued_links.all().delete()
    recount_team(project)
    # The places that were kept for them, as principal or assignee, may now be open to others.
    rewind_everyone(project)


def _described(field: str, value: Any) -> str:
    if field == "status":
        return _STATUS_CHANGES[value]
    if field == "name":
        return "Renamed"
    if field == "set_aside":
        return "Set their answers aside" if value else "Put their answers back"
    return f"Set the {field} to {'none' if value is None else value}"


def free_name(project: Project, wanted: str) -> str:
    taken = set(project.members.values_list("name", flat=True))
    names = [wanted, *(f"{wanted} ({number})" for number in range(2, len(taken) + 2))]
    return next(name for name in names if name not in taken)
