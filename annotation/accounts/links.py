"""Secret addresses that create the first admin, invite, set a password, or open the demo."""

from datetime import timedelta

from django.conf import settings
from django.db.models import QuerySet
from django.http import HttpRequest
from django.urls import reverse
from django.utils import timezone

from annotation.accounts.secrets import digest, new_secret
from annotation.models import Link, Member, User

LIFETIME = timedelta(days=7)
SPENT = "This link has been used or has expired. Ask for a new one."


def new_link(
    purpose: str,
    *,
    user: User | None = None,
    member: Member | None = None,
    issuer: Member | None = None,
) -> str:
    """The path of a new link. Earlier links for the same thing stop working."""
    secret = new_secret()
    Link.objects.filter(purpose=purpose, user=user, member=member).delete()
    Link.objects.create(
        purpose=purpose,
        user=user,
        member=member,
        issuer=issuer,
        digest=digest(secret),
        expires_at=timezone.now() + LIFETIME,
    )
    return reverse("accounts:link", args=[secret])


def public_address(request: HttpRequest, path: str) -> str:
    """Return the address by which other people reach this path."""
    return settings.PUBLIC_URL + path if settings.PUBLIC_URL else request.build_absolute_uri(path)


def live_links(secret: str) -> QuerySet[Link]:
    return Link.objects.filter(digest=digest(secret), expires_at__gt=timezone.now())


def is_from_project_admin(link: Link) -> bool:
    return link.issuer is not None and not (link.issuer.user and link.issuer.user.is_superuser)
