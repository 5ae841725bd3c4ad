import re
from itertools import count

from django.conf import settings
from django.core.exceptions import ValidationError
from django.db import transaction

from annotation.errors import InputError
from annotation.models import Identity, Link, User


def account_named(username: str) -> User:
    """The account with this name in any case. A new one has no password yet."""
    user = User(username=User.normalize_username(username.strip()))
    user.set_unusable_password()
    try:
        user.clean_fields()
    except ValidationError:
        raise InputError(
            f'"{username[:60]}" cannot be a username: use up to 150 letters, digits and @ . + - _',
            field="username",
        ) from None
    if existing := User.objects.filter(username__iexact=user.username).first():
        return existing
    user.save()
    return user


def owner(subject: str) -> User | None:
    return User.objects.filter(
        identities__issuer=settings.OIDC_URL, identities__subject=subject
    ).first()


def is_connected(user: User) -> bool:
    return user.identities.filter(issuer=settings.OIDC_URL).exists()


def may_redeem(link: Link) -> bool:
    """An invitation, or the link that `add_member` prints for an account that nobody has used."""
    if link.purpose == Link.Purpose.PASSWORD and link.user and not link.issuer_id:
        return not (link.user.has_usable_password() or link.user.identities.exists())
    return link.purpose == Link.Purpose.INVITE


@transaction.atomic
def connect(user: User, subject: str) -> None:
    if owner(subject) not in (None, user):
        raise InputError(f"That sign-in at {settings.OIDC_NAME} belongs to another account here.")
    user.identities.all().delete()
    Identity.objects.create(user=user, issuer=settings.OIDC_URL, subject=subject)


def disconnect(user: User) -> None:
    if is_connected(user) and not user.has_usable_password():
        raise InputError("Set a password first, or you could not sign in again.")
    user.identities.all().delete()


def new_account(wanted_name: str, *, unvouched: bool) -> User:
    """Always a new one: a name that is taken gets a number."""
    stem = re.sub(r"[^\w.+-]", "", User.normalize_username(wanted_name.partition("@")[0]))[:100]
    names = (f"{stem or 'member'}{number if number > 1 else ''}" for number in count(1))
    return User.objects.create_user(
        next(name for name in names if not User.objects.filter(username__iexact=name).exists()),
        unvouched=unvouched,
    )
