"""The links that an admin hands out: to join the project, or to set a new password.

Admins never add an account by its name, and never choose anyone's password. So an account is in a
project only if its holder opened that project's link.
"""

from typing import TypedDict

from django.conf import settings
from django.core.mail import send_mail
from django.db.models import QuerySet
from django.http import HttpRequest

from annotation import audit
from annotation.accounts.links import LIFETIME, new_link, public_address
from annotation.crowd.addresses import new_return_path
from annotation.db.locks import locked
from annotation.errors import InputError
from annotation.models import Link, Member, Role, User
from annotation.team.headcount import recount_team
from annotation.team.loaded_names import absorb
from annotation.team.members import add_member, checked_name, is_worker
from annotation.web.access import memberships


def invite(*, name: str, role: str, by: Member) -> tuple[Member, str]:
    """Add a member, who counts as one of the team at once; return them and their link's path."""
    project = by.project
    with locked(project):
        name = checked_name(project, name)
        member = project.members.create(name=name, role=role, annotates=role == Role.ANNOTATOR)
        recount_team(project)
        return member, link_for(member, by=by)


def link_for(member: Member, *, by: Member) -> str:
    """Return the path of an invitation, a password reset, or a worker's way back to their work."""
    with locked(by.project):
        member.refresh_from_db(fields=["user", "status"])
        if member.status == Member.Status.REMOVED:
            raise InputError(f"{member.name} has been removed: bring them back first.")
        if is_worker(member):
            return new_return_path(member, by=by)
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
    """Return why `by` may not reset this password: its link must open nothing new to them."""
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
    """Give the account the invited place. Someone who was removed comes back as themselves."""
    project = invited.project
    with locked(project):
        invited.refresh_from_db(fields=["role"])
        if former := project.members.filter(user=account).first():
            absorb(invited, into=former, by=former)
        else:
            invited.user = account
            invited.save(update_fields=["user"])
        add_member(project, user=account, role=invited.role, by=former or invited)


class Handover(TypedDict):
    member: int
    url: str
    days: int | None
    purpose: str
    mailed: bool


def hand_over(request: HttpRequest, member: Member, path: str, *, email: str = "") -> Handover:
    """Describe a link, and mail it if asked. It works even if the mail fails."""
    url = public_address(request, path)
    project = " ".join(member.project.name.split())
    purpose, subject, deed = "invite", f"Join {project}", f"join as {member.role}"
    days, terms = None, "Keep it to yourself."
    if is_worker(member):
        purpose, subject, deed = "return", f"Your work in {project}", "go on with your work"
    else:
        days, terms = LIFETIME.days, f"It works once, within {LIFETIME.days} days."
        if member.user_id:
            purpose, subject = "password", f"A new password for {project}"
            deed = "set a new password"
    body = f"Open this link to {deed}. {terms}\n\n{url}\n"
    mailed = False
    if email and settings.SENDS_MAIL:
        mailed = bool(
            send_mail(f"{subject} on Intercoder", body, None, [email], fail_silently=True)
        )
    return Handover(member=member.pk, url=url, days=days, purpose=purpose, mailed=mailed)
