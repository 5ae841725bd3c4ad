"""Making a crowd and changing its terms."""

import re
import secrets
from typing import Any

from django.core.exceptions import ValidationError
from django.core.validators import URLValidator
from django.http import HttpRequest

from annotation import audit
from annotation.accounts.links import public_address
from annotation.crowd import prolific
from annotation.crowd.addresses import entry_path, renew_secret
from annotation.crowd.places import count_places
from annotation.db.locks import locked
from annotation.errors import InputError
from annotation.models import Crowd, CrowdLink, Member
from annotation.team.headcount import recount_team

MAX_PLACES, MAX_QUOTA, MAX_CONSENT, MAX_ADDRESS = 10_000, 100_000, 20_000, 1_000
MIN_IDLE_MINUTES, MAX_IDLE_MINUTES = 5, 365 * 24 * 60
TERMS = ("name", "source", "workspace", "consent", "quota", "places", "idle_minutes", "is_open")
CODES = ("finished_code", "failed_code", "no_work_code")
EXITS = (*CODES, "exit_address")


def create_crowd(admin: Member, **values: Any) -> Crowd:
    """Make a crowd and its link from any of `TERMS` and `EXITS`. What is left empty is chosen."""
    project = admin.project
    with locked(project):
        crowd = Crowd(project=project)
        link = CrowdLink(crowd=crowd)
        _fill_in(crowd, link, values)
        crowd.save()
        renew_secret(link)
        recount_team(project)
        audit.record(project, "members", f'Made the crowd link "{crowd.name}"', by=admin)
    return crowd


def change_crowd(admin: Member, crowd: Crowd, **values: Any) -> None:
    """Set any of `TERMS` and `EXITS`. Those on Prolific keep the quota that they came for."""
    project = admin.project
    with locked(project):
        crowd.refresh_from_db()
        link, was_prolific = _link_of(crowd), crowd.is_prolific
        before = describe_terms(crowd, link)
        _fill_in(crowd, link, values)
        if crowd.is_prolific != was_prolific:
            raise InputError(
                "A class cannot become a Prolific study, or the reverse.", field="source"
            )
        crowd.save()
        if link.pk:
            link.save()
        elif values.keys() & {*EXITS}:
            renew_secret(link)
        news = [name for name, new in describe_terms(crowd, link).items() if new != before[name]]
        if "quota" in news and not crowd.is_prolific:
            project.members.filter(worker__crowd=crowd).update(quota=crowd.quota)
        recount_team(project)
        if "is_open" in news:
            news.remove("is_open")
            deed = "Opened" if crowd.is_open else "Closed"
            audit.record(project, "members", f'{deed} the crowd link "{crowd.name}"', by=admin)
        if news and link.pk:
            what = ", ".join(news).replace("_", " ")
            audit.record(project, "members", f'Changed the {what} of "{crowd.name}"', by=admin)


def replace_address(admin: Member, crowd: Crowd) -> None:
    """Give the crowd a new address. Whoever is signed in goes on working."""
    with locked(admin.project):
        link = _link_of(crowd)
        _fill_in(crowd, link, {})
        renew_secret(link)
        audit.record(admin.project, "members", f'Made a new address for "{crowd.name}"', by=admin)


def describe_terms(crowd: Crowd, link: CrowdLink) -> dict[str, Any]:
    terms = {name: getattr(crowd, name) for name in TERMS}
    return terms | {name: getattr(link, name) for name in EXITS}


def describe_crowd(request: HttpRequest, crowd: Crowd) -> dict[str, Any]:
    """Return a crowd's terms, its address and its places, for an admin."""
    link = _link_of(crowd)
    address = path = entry_path(link)
    if path:
        address = public_address(request, path) + (
            f"?{prolific.QUERY}" if crowd.is_prolific else ""
        )
    return {
        "id": crowd.pk,
        **describe_terms(crowd, link),
        "address": address,
        **count_places(crowd),
    }


def _link_of(crowd: Crowd) -> CrowdLink:
    """A crowd that came from an archive has none yet."""
    return CrowdLink.objects.filter(crowd=crowd).first() or CrowdLink(crowd=crowd)


def _fill_in(crowd: Crowd, link: CrowdLink, values: dict[str, Any]) -> None:
    for name, value in values.items():
        setattr(link if name in EXITS else crowd, name, value)
    crowd.name = " ".join(crowd.name.split())
    crowd.consent = crowd.consent.replace("\r\n", "\n")
    crowd.workspace = crowd.workspace.lower()
    crowd.idle_minutes = crowd.idle_minutes or (30 if crowd.is_prolific else 7 * 24 * 60)
    link.exit_address = link.exit_address or (prolific.EXIT_ADDRESS if crowd.is_prolific else "")
    for name in CODES:
        setattr(link, name, getattr(link, name) or secrets.token_hex(4).upper())
    _check_terms(crowd)
    _check_exits(link)


def _check_terms(crowd: Crowd) -> None:
    if crowd.project.crowds.exclude(pk=crowd.pk).filter(name__iexact=crowd.name).exists():
        raise InputError(f'There is a crowd "{crowd.name}" already.', field="name")
    if crowd.is_prolific and not crowd.quota:
        raise InputError("A Prolific study needs a quota, so that it ends.", field="quota")
    if crowd.source == Crowd.Source.SIGNED and not prolific.ID.fullmatch(crowd.workspace):
        raise InputError(
            "Signed links need your Prolific workspace's id: 24 digits and letters from a to f.",
            field="workspace",
        )


def _check_exits(link: CrowdLink) -> None:
    codes = [getattr(link, name) for name in CODES]
    for place, (name, code) in enumerate(zip(CODES, codes, strict=True)):
        if not re.fullmatch("[A-Za-z0-9]{4,40}", code):
            raise InputError("A code has 4 to 40 letters and digits.", field=name)
        if code in codes[:place]:
            raise InputError("The three codes must differ.", field=name)
    try:
        if link.exit_address:
            URLValidator(["http", "https"])(link.exit_address.replace("{code}", "CODE"))
    except ValidationError:
        raise InputError(
            "Give an address that starts with https://.", field="exit_address"
        ) from None
