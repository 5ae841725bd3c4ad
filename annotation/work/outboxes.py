"""What a browser needs to send, from any page, the answers and decisions that wait in it."""

from datetime import UTC, datetime
from typing import Any

from django.urls import reverse
from django.utils import timezone

from annotation.models import Member
from annotation.projects.namesakes import distinct_name
from annotation.web.access import memberships

# The name in the browser's storage, what the outbox holds, and the page that fills it.
_OUTBOXES = (("outbox", "answer", "work:annotate"), ("decisions", "decision", "gold:queue"))


def server_time() -> int:
    """Return the time in milliseconds since 1970, by which browsers date their answers."""
    return int(timezone.now().timestamp() * 1000)


def time_given(given_at: int | None) -> datetime:
    """Return the moment that a browser means by such a time. It is never in the future."""
    if given_at is None or given_at >= server_time():
        return timezone.now()
    return datetime.fromtimestamp(given_at / 1000, UTC)


def api_root(member: Member) -> str:
    return reverse("api:work:next", args=[member.project.slug]).removesuffix("next/")


def outboxes_of(user: Any) -> list[dict[str, Any]]:
    return [
        {
            "prefix": member.storage_key(purpose),
            "noun": noun,
            "member": member.pk,
            "project": name,
            "api": api_root(member),
            "page": reverse(page, args=[member.project.slug]),
        }
        for member in memberships(user)
        for name in [distinct_name(member.project, user)]
        for purpose, noun, page in _OUTBOXES
    ]
