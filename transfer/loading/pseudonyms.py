"""The record of a load names its annotators, so a pseudonym has to reach it."""

from typing import Any

from django.dispatch import receiver

from annotation.models import Member
from annotation.team.members import pseudonymised
from transfer.loading.models import Upload

_FIELDS = ("options", "preview", "summary")


@receiver(pseudonymised)
def replace_names(*, member: Member, names: set[str], **signal: Any) -> None:
    folded = {name.casefold() for name in names}

    def replaced(value: Any) -> Any:
        if isinstance(value, dict):
            return {key: replaced(inner) for key, inner in value.items()}
        if isinstance(value, list):
            return list(map(replaced, value))
        return member.name if isinstance(value, str) and value.casefold() in folded else value

    for upload in member.project.uploads.filter(
        status__in=[Upload.Status.LOADED, Upload.Status.UNDONE]
    ):
        for field in _FIELDS:
            setattr(upload, field, replaced(getattr(upload, field)))
        upload.save(update_fields=_FIELDS)
