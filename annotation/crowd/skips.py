"""The limit on a worker's skips, by which they could read the corpus or pick its easiest items."""

from annotation.errors import InputError
from annotation.models import Assignment, Member

# Each answer allows one more.
FREE_SKIPS = 10
Status, Kind = Assignment.Status, Assignment.Kind


def check_may_skip(member: Member, item_id: int) -> None:
    """Refuse a worker's skip past the limit. Training does not count, nor a skip sent again."""
    skips = member.assignments.filter(status=Status.SKIPPED).exclude(kind=Kind.TRAINING).count()
    if skips < FREE_SKIPS + member.answered:
        return
    own = member.assignments.filter(item=item_id).order_by("-id").first()
    if own is None or (own.status in (Status.HELD, Status.RELEASED) and own.kind != Kind.TRAINING):
        raise InputError(
            f"You have skipped {skips} items, the most for now, so that one will come back. Answer "
            "it as well as you can, and flag it if it is unclear."
        )
