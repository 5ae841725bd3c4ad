"""Which items a curator is given next. Each is claimed for a while, so that no other gets it."""

from collections.abc import Sequence
from datetime import timedelta
from typing import NamedTuple

from django.db import models
from django.db.models import Exists, OuterRef, Q, QuerySet
from django.utils import timezone

from annotation import clock, label_sets
from annotation.answers.exposure import may_still_be_given
from annotation.db.locks import locked
from annotation.errors import InputError
from annotation.items.filters import ItemFilters, narrow
from annotation.models import Item, Member
from goldstandard.models import Claim, Suspect
from goldstandard.queues import suspects

State = Item.State
# An open page renews its claims, so these run out soon after it is closed.
CLAIM = timedelta(minutes=3)
# Counting reads each row, and with a filter many more than it counts.
MAX_COUNTED, MAX_COUNTED_FILTERED = 1_000, 100
LATE_ANSWER = "late"
GROUNDS = [
    (LATE_ANSWER, "A later answer differs"),
    (suspects.NO_VALENCE, suspects.NO_VALENCE_TITLE),
    *Suspect.Reason.choices,
]
# More than are wanted, in case another curator claims some between the search and the lock.
_SPARE = 8


class Kind(models.TextChoices):
    DISPUTES = "disputes"
    CONSISTENCY = "consistency"
    SPOT_CHECK = "spot_check"


class Left(NamedTuple):
    items: int
    # The counting stopped there.
    at_least: bool


class Queue:
    """`ground` narrows the consistency queue to one of `GROUNDS`."""

    def __init__(self, member: Member, kind: str, filters: ItemFilters, ground: str = "") -> None:
        self.member, self.project, self.kind, self.ground = member, member.project, kind, ground
        self.filters, self.given = filters, filters.given

    def claim(
        self, count: int, *, holding: Sequence[int] = (), without: Sequence[int] = ()
    ) -> list[int]:
        """The ids of the member's next items: those of `holding` that are still due, then more.

        Claims that the call does not name stay, since they may be another page's. A `count` of 0
        gives them all back.
        """
        fresh = self._first(count + _SPARE, without=[*without, *self._with_others()])
        with locked(self.project):
            now, taken = timezone.now(), {*self._with_others(), *without}
            wanted = list(dict.fromkeys([*holding, *fresh]))
            # Another curator may have taken and decided one of them since the search.
            due = set(self._first(len(wanted), among=wanted) if wanted else []) - taken
            ids = [id for id in wanted if id in due][:count]
            given_back = Q(item__in=[*holding, *without]) | Q(expires_at__lte=now) if count else Q()
            Claim.objects.filter(Q(given_back, member=self.member) | Q(item__in=ids)).delete()
            Claim.objects.bulk_create(
                Claim(item_id=id, member=self.member, expires_at=now + CLAIM) for id in ids
            )
        return ids

    def left(self) -> Left:
        """Those with other curators are counted too."""
        if self.kind == Kind.DISPUTES and not self.given:
            return Left(self.project.items.filter(state=State.DISPUTED).count(), False)
        most = MAX_COUNTED_FILTERED if self.given else MAX_COUNTED
        count = len(self._first(most + 1))
        return Left(min(count, most), count > most)

    def items(self) -> QuerySet[Item]:
        """In the queue's order, unless it is the consistency queue."""
        items = passing(self.member, self.filters)
        if self.kind == Kind.CONSISTENCY:
            return items
        if self.kind == Kind.SPOT_CHECK and "state" not in self.given:
            if self.project.principal_id:
                return items.filter(state=State.PRINCIPAL).order_by("-severity", "id")
            # The hash of the text is a random order.
            return items.filter(state__in=[State.AGREED, State.SINGLE]).order_by("-fingerprint")
        if "state" in self.given:
            # No index orders all gold by severity.
            return items.order_by(*["-severity"] * (self.given["state"] != "gold"), "id")
        if "flagged" in self.given:
            # A flag asks for a curator whether or not the answers differ.
            items = items.exclude(state__in=[State.DECIDED, State.EXCLUDED])
            return items.order_by("-severity", "id")
        return items.filter(state=State.DISPUTED).order_by("-severity", "id")

    def suspects(self, among: Sequence[int] | None = None) -> QuerySet[Suspect]:
        found = suspects.standing(self.project, among).filter(
            Exists(passing(self.member, self.filters).filter(pk=OuterRef("item")))
        )
        return (found.filter(reason=self.ground) if self.ground else found).order_by("-score", "id")

    def _with_others(self) -> list[int]:
        claims = live_claims().filter(member__project=self.project).exclude(member=self.member)
        return list(claims.values_list("item", flat=True))

    def _first(
        self, limit: int, *, among: Sequence[int] = (), without: Sequence[int] = ()
    ) -> list[int]:
        items = self.items().exclude(id__in=without)
        # A few given ids need no order, and are then looked up directly.
        items = items.filter(id__in=among).order_by() if among else items
        if self.kind != Kind.CONSISTENCY:
            return list(items.values_list("id", flat=True)[:limit])
        late = items.filter(doubted=True) if self.ground in ("", LATE_ANSWER) else items.none()
        asked = self.ground in ("", suspects.NO_VALENCE)
        unknown = items.filter(gold__in=label_sets.lacking_valence(self.project) if asked else [])
        flagged = self.suspects(among or None).exclude(item__in=without)
        # An item can be suspect on several grounds.
        ids = [
            *sorted(late.values_list("id", flat=True)[:limit]),
            *sorted(unknown.values_list("id", flat=True)[:limit]),
            *flagged.values_list("item", flat=True)[: limit * (len(GROUNDS) if among else 2)],
        ]
        return list(dict.fromkeys(ids))[:limit]


def live_claims() -> QuerySet[Claim]:
    """Those that have not run out, nor were made before the clock was set back."""
    now = timezone.now()
    return Claim.objects.filter(expires_at__range=(now, now + CLAIM + clock.SKEW))


def passing(member: Member, filters: ItemFilters) -> QuerySet[Item]:
    """The items that pass the filters, less those that the member may still be given."""
    return narrow(member.project.items, filters).exclude(may_still_be_given(member))


def checked(filters: ItemFilters) -> ItemFilters:
    for field, errors in filters.errors.items():
        raise InputError(str(errors[0]), field=None if field == "__all__" else field)
    return filters
