"""Another try at the training round, on items whose gold the trainee has not been shown.

The try is kept in the trainee's own assignments, so its items stay work and hidden checks for
everyone else. Those of the try wait as released, and those of earlier tries stay as seen.
"""

from collections.abc import Callable

from django.db.models import Q, QuerySet

from annotation.answers.exposure import note_seen_texts
from annotation.models import Answer, Assignment, Item, Member
from annotation.onboarding.probes import TRUSTED_GOLD
from annotation.onboarding.training_round import has_gold, still_to_do, training_items

Status, Kind = Assignment.Status, Assignment.Kind


def begin_second_try(member: Member, choose: Callable[[QuerySet[Item], int], list[int]]) -> None:
    """Put the member's last try aside, and give them one of the same length.

    `choose` picks among other items with gold. Where there are too few, earlier items come again.
    The caller holds the project's lock, and has released the member's holds.
    """
    project, tried = member.project, member.assignments.filter(kind=Kind.TRAINING)
    finished = tried.filter(status__in=[Status.ANSWERED, Status.SKIPPED])
    if not finished.exists():
        return
    size = finished.count() + still_to_do(member).count()
    tried.filter(status=Status.RELEASED, revisions=None).delete()
    unseen = project.items.exclude(fingerprint__in=member.assignments.values("item__fingerprint"))
    in_round = training_items(project).filter(has_gold(project)).order_by("rank")
    ids = list(unseen.filter(id__in=in_round).values_list("id", flat=True)[:size])
    is_open_to_them = Q(document__assignees=None) | Q(document__assignees=member)
    others = unseen.filter(is_open_to_them, state__in=TRUSTED_GOLD, public=False)
    ids += choose(others, size - len(ids))
    # Those of the try before the last are the more likely to be forgotten.
    earlier = tried.filter(item__in=in_round).exclude(item__in=ids).order_by("changed_at", "id")
    ids += earlier.values_list("item", flat=True)[: size - len(ids)]

    # Their revisions keep the earlier attempt.
    Answer.objects.filter(assignment__in=tried).delete()
    # With no time of serving, an item cannot be answered late to raise the score.
    tried.update(status=Status.SEEN, served_at=None, asked=None)
    items = Item.objects.filter(id__in=ids)
    for item in items:
        tried.update_or_create(
            item=item,
            member=member,
            round=item.round,
            kind=Kind.TRAINING,
            defaults={"status": Status.RELEASED, "exposed": True},
        )
    note_seen_texts(member, set(items.values_list("fingerprint", "target")))
