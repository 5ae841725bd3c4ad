"""Letting someone into a crowd, or back to their own work."""

import secrets
import unicodedata

from django.db.models import Q

from annotation.codebook import fold
from annotation.crowd.places import free_abandoned, has_free_place, open_to_newcomers
from annotation.crowd.prolific import Arrival
from annotation.db.locks import locked
from annotation.errors import ConflictError, InputError
from annotation.models import Crowd, Member, PilotItem, User, Worker
from annotation.team.members import free_name


class NoRoomError(ConflictError):
    """There is nothing here for a newcomer, through no fault of theirs."""


def find_own_place(crowd: Crowd, arrival: Arrival) -> Worker | None:
    """Return the place of someone from Prolific who has been here before.

    Other researchers know a participant's id, so it takes that of the submission as well.
    """
    own = crowd.workers.filter(participant=arrival.participant, submission=arrival.submission)
    return own.filter(member__user__is_worker=True).first() if arrival.submission else None


def check_room(crowd: Crowd, arrival: Arrival | None = None) -> None:
    """Raise NoRoomError, with the reason, unless someone could start work now."""
    project = crowd.project
    if arrival and arrival.submission:
        # As a second member, one person could give both answers to an item.
        known = Q(participant=arrival.participant) | Q(submission=arrival.submission)
        if Worker.objects.filter(known, crowd__project=project).exists():
            raise NoRoomError("You have taken part in this project before.")
    if not crowd.is_open:
        raise NoRoomError("This link has been closed.")
    if _find_lack(crowd):
        free_abandoned(project)
        if lack := _find_lack(crowd):
            raise NoRoomError(lack)


def _find_lack(crowd: Crowd) -> str | None:
    # An open pilot keeps its items from everyone else.
    piloted = PilotItem.objects.filter(round__project=crowd.project, round__ended_at=None)
    if not open_to_newcomers(crowd.project).exclude(id__in=piloted.values("item")).exists():
        return "There is no work left just now."
    return None if has_free_place(crowd) else "All places are taken just now."


def admit(crowd: Crowd, arrival: Arrival, *, consent: str) -> Worker:
    """Give a place to someone who has agreed to this text, or return the one that they have."""
    project = crowd.project
    with locked(project):
        if own := find_own_place(crowd, arrival):
            return own
        crowd.refresh_from_db(fields=["consent", "is_open", "places", "quota"])
        check_room(crowd, arrival)
        if consent != crowd.consent:
            raise ConflictError("The text has changed since you opened this page: read it again.")
        if crowd.is_prolific:
            # Prolific's ids identify people, so reports and exports get a number.
            name = f"Worker {Worker.objects.filter(crowd__project=project).count() + 1}"
        else:
            name = _checked_name(crowd, arrival.participant)
            arrival = Arrival(name)
        # No form or command accepts a username with a colon, so none can name this account.
        account = User.objects.create_user(f"worker:{secrets.token_hex(8)}", is_worker=True)
        member = Member.objects.create(
            project=project,
            user=account,
            name=free_name(project, name),
            quota=crowd.quota,
            annotates=True,
            seen_version=project.version,
        )
        return crowd.workers.create(member=member, consent=consent, **arrival._asdict())


def _checked_name(crowd: Crowd, typed: str) -> str:
    """Refuse a name that is in use: its owner would otherwise become a second annotator."""
    name = " ".join(unicodedata.normalize("NFC", typed).split())
    taken = Worker.objects.filter(crowd__project=crowd.project).values_list(
        "participant", flat=True
    )
    if fold(name) in map(fold, taken):
        raise InputError(
            "Someone has started under this name. If that was you, use the browser that you "
            "started in or your own link, or ask your teacher for one. If not, add an initial.",
            field="name",
        )
    return name
