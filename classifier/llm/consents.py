"""A project's agreement that its texts may go to an address."""

from annotation import audit
from annotation.db.locks import locked
from annotation.errors import InputError
from annotation.models import Member, Project
from classifier.llm.endpoints import Address, find_address, tidy_url
from classifier.models import Consent, Run

WITHDRAWN = "The agreement to send texts to this address was withdrawn."


def describe_sending(address: Address) -> str:
    """Say what goes where, as whoever agrees must be told."""
    return (
        "The codebook, the items' texts with their targets and neighbouring sentences, and any "
        f"gold examples go to {address.url}, {address.whereabouts}."
    )


def has_agreed(project: Project, url: str) -> bool:
    return project.llm_consents.filter(url=url).exists()


def check_agreed(project: Project, address: Address) -> None:
    if not has_agreed(project, address.url):
        message = f"{describe_sending(address)} An admin of the project must agree to that first."
        raise InputError(message, field="agree")


def agree(member: Member, url: str) -> Consent:
    """Record that this admin was told of exactly this address, and agrees."""
    project, address = member.project, find_address(tidy_url(url))
    with locked(project):
        consent, is_new = project.llm_consents.get_or_create(
            url=address.url, defaults={"author": member}
        )
        if is_new:
            audit.record(project, "models", f"Agreed to send texts to {address.url}.", by=member)
    return consent


def withdraw(member: Member, consent: Consent) -> None:
    """Take an agreement back, and pause the runs that send to its address."""
    project = member.project
    with locked(project):
        if project.llm_consents.filter(pk=consent.pk).delete()[0]:
            running = Run.objects.filter(prompt__project=project, state=Run.State.RUNNING)
            running.filter(url=consent.url).update(state=Run.State.PAUSED, note=WITHDRAWN)
            audit.record(project, "models", f"Stopped sending texts to {consent.url}.", by=member)
