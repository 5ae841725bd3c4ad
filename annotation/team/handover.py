"""Getting a link to its person: as an address to pass on and, where mail is set up, by mail."""

from typing import TypedDict

from django.conf import settings
from django.core.mail import send_mail
from django.http import HttpRequest

from annotation.accounts.links import LIFETIME
from annotation.models import Member


class Handover(TypedDict):
    member: int
    url: str
    days: int
    purpose: str
    mailed: bool


def hand_over(request: HttpRequest, member: Member, path: str, *, email: str = "") -> Handover:
    """The address is used once and not stored. If the mail fails, the link still works."""
    url = settings.PUBLIC_URL + path if settings.PUBLIC_URL else request.build_absolute_uri(path)
    project = " ".join(member.project.name.split())
    subject = f"A new password for {project}" if member.user_id else f"Join {project}"
    deed = "set a new password" if member.user_id else f"join as {member.role}"
    body = f"Open this link to {deed}. It works once, within {LIFETIME.days} days.\n\n{url}\n"
    mailed = False
    if email and settings.SENDS_MAIL:
        mailed = bool(
            send_mail(f"{subject} on Intercoder", body, None, [email], fail_silently=True)
        )
    purpose = "password" if member.user_id else "invite"
    return Handover(member=member.pk, url=url, days=LIFETIME.days, purpose=purpose, mailed=mailed)
