"""A crowd's link, and each worker's own way back.

Both follow from the installation's secret key, so they can be shown again although the database,
and so a backup, holds neither.
"""

from django.urls import reverse
from django.utils.crypto import constant_time_compare, salted_hmac

from annotation import audit
from annotation.accounts.secrets import digest, new_secret
from annotation.errors import InputError
from annotation.models import CrowdLink, Member, User, Worker


def renew_secret(link: CrowdLink) -> None:
    """Give the link a new address, and store it. The earlier one stops working."""
    link.salt = new_secret()
    link.digest = digest(_derive("link", link.salt))
    link.save()


def entry_path(link: CrowdLink) -> str | None:
    """Return the link's path, or None if it was made under another secret key. It still works."""
    secret = _derive("link", link.salt)
    return reverse("crowd:enter", args=[secret]) if digest(secret) == link.digest else None


def find_link(secret: str) -> CrowdLink | None:
    live = CrowdLink.objects.exclude(crowd__project__slug__startswith=".")
    return live.select_related("crowd__project").filter(digest=digest(secret)).first()


def return_path(account: User) -> str:
    return reverse("crowd:come_back", args=[_return_secret(account)])


def new_return_path(member: Member, *, by: Member) -> str:
    """Return a worker's new way back. Their earlier link and their sign-ins stop working."""
    if member.user is None:
        raise InputError(f"{member.name} worked in another installation, and has no place here.")
    member.user.set_unusable_password()
    member.user.save(update_fields=["password"])
    audit.record(by.project, "members", "Made a link back to their work", by=by, about=member)
    return return_path(member.user)


def find_returning(secret: str) -> Worker | None:
    """Return the worker whose own link this is."""
    id = secret.partition("-")[0]
    if not id.isdecimal() or len(id) > 15:
        return None
    account = User.objects.filter(pk=id, is_worker=True).first()
    if account is None or not constant_time_compare(secret, _return_secret(account)):
        return None
    return Worker.objects.filter(member__user=account).first()


def _return_secret(account: User) -> str:
    # An unusable password is a random string, so a new one ends the link and all sign-ins.
    return f"{account.pk}-{_derive('return', f'{account.pk}:{account.password}')}"


def _derive(purpose: str, value: str) -> str:
    return salted_hmac(f"crowd {purpose}", value, algorithm="sha256").hexdigest()[:40]
