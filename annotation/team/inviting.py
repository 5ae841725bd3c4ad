"""The links that an admin hands out: to join the project, or to set a new password.

Admins never add an account by its name, and never choose anyone's password. So an account is in a
project only if its holder opened that project's link.
"""

from django.db.models import QuerySet

from annotation import audit
from annotation.accounts.links import new_link
from annotation.errors import InputError
from annotation.locking import locked
from annotation.models import Link, Member, Role, User
from annotation.team.counting import recount_team
from annotation.team.mapping import absorb
from annotation.team.members import add_member, checked_name
from annotation.web.access import memberships


def invite(*, name: str, role: str, by: Member) -> tuple[Member, str]:
    """The new member and their link's path. They count as one of the team from now on."""
    project = by.project
    with locked(project):
        name = checked_name(project, name)
        member = project.members.create(name=name, role=role, annotates=role == Role.ANNOTATOR)
        recount_team(project)
        return member, link_for(member, by=by)


def link_for(member: Member, *, by: Member) -> str:
    """The path of an invitation for a member without an account, or else of a password reset."""
    with locked(by.project):
        member.refresh_from_db(fields=["user", "status"])
        if member.status == Member.Status.REMOVED:
            raise InputError(f"{member.name} has been removed: bring them back first.")
        if member.user and (reason := why_no_reset(member.user, by=by)):
            raise InputError(reason)
        detail = "Made a password link" if member.user else f"Invited as {member.role}"
        audit.record(by.project, "members", detail, by=by, about=member)
        purpose = Link.Purpose.PASSWORD if member.user else Link.Purpose.INVITE
        return new_link(purpose, user=member.user, member=member, issuer=by)


def administered(user: User | int | None) -> QuerySet[Member]:
    """Return the memberships in which the user can act as an admin now."""
    return memberships(user).filter(role=Role.ADMIN, status=Member.Status.ACTIVE)


def why_no_reset(account: User, *, by: Member) -> str | None:
    """A password link is a way into the account, so it must open nothing new to its maker."""
    if by.user and by.user.is_superuser:
        return None
    own = administered(by.user).values_list("project", flat=True) if by.user else []
    if account.is_superuser or account.memberships.exclude(project__in=own).exists():
        return (
            "This account is also used outside this project, so only an admin of the whole "
            "installation can reset its password."
        )
    return None


def accept(invited: Member, account: User) -> None:
    """Someone who was removed earlier comes back as the member that they were."""
    project = invited.project
    with locked(project):
        invited.refresh_from_db(fields=["role"])
        if former := project.members.filter(user=account).first():
            absorb(invited, into=former, by=former)
        else:
            invited.user = account
            invited.save(update_fields=["user"])
        add_member(project, user=account, role=invited.role, by=former or invited)
