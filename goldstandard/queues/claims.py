"""Which items a curator is given next. Each is claimed for a while, so that no other gets it."""

from collections.abc import Sequence
from datetime import timedelta
from functools import cached_property
from typing import Any, NamedTuple

from django.db import models
from django.db.models import Exists, F, OuterRef, Q, QuerySet
from django.utils import timezone

from annotation import clock
from annotation.answers.exposure import may_still_be_given
from annotation.codebook import Question
from annotation.db.locks import locked
from annotation.errors import InputError
from annotation.items.filters import ItemFilters, LeftOut, count_still_to_give, narrow
from annotation.items.states import in_state
from annotation.models import Gold, Item, Member, Project
from annotation.web.stretches import Search
from goldstandard.decisions.focus import Focus
from goldstandard.decisions.same_values import find_lacking_valence
from goldstandard.flags.flags import SHOWN_AT_THE_DESK, find_flags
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
    """The items that await a curator, in order. `ground` is one of `GROUNDS`, for consistency."""

    def __init__(self, focus: Focus, kind: str, filters: ItemFilters, ground: str = "") -> None:
        self.focus, self.member, self.project = focus, focus.member, focus.project
        self.kind, self.ground, self.filters = kind, ground, filters
        self.given = {name: value for name, value in filters.given.items() if name != "question"}
        self._most_counted = MAX_COUNTED_FILTERED if self.given else MAX_COUNTED

    def claim(
        self, count: int, *, holding: Sequence[int] = (), without: Sequence[int] = ()
    ) -> list[int]:
        """Claim the member's next items: those of `holding` that are still due, then more.

        Claims that the call does not name stay, since they may be another page's. A `count` of 0
        gives them all back.
        """
        fresh = self._next(count + _SPARE, without={*without, *self._with_others()})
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

    def count_left(self) -> Left:
        """Count the queue's items, those with other curators included."""
        if self.kind == Kind.DISPUTES and not self.given:
            return Left(count_disputes(self.focus), False)
        count = len(self._counted)
        return Left(min(count, self._most_counted), count > self._most_counted)

    def count_hidden(self) -> LeftOut:
        """Count the items that the queue keeps from the member, who may still be given them."""
        items = self._select(self.project.items)
        if self.kind == Kind.CONSISTENCY:
            flagged = self._of_ground(suspects.find_suspects(self.focus))
            doubts = Q(id__in=flagged.values("item")) | self._lacks_valence()
            items = items.filter(doubts | self._has_late_answer())
        return count_still_to_give(items.order_by(), self.filters)

    def items(self) -> QuerySet[Item]:
        """Return the items in the queue's order, unless it is the consistency queue."""
        return self._select(filter_items(self.member, self.filters))

    def search(self) -> Search:
        """Return `items` as a search, since no index answers most filters."""
        items, state = self.project.items, self.given.get("state")
        if state and not self.focus.part:
            items = items.filter(in_state(self.project, None, state))
        passing = filter_items(self.member, self.filters)
        return Search(self._select(items).select_related("document"), passing.filter)

    def _select(self, items: QuerySet[Any]) -> QuerySet[Item]:
        items = self._with_rating(items)
        worst_first = ("-queue_severity", "id")
        if self.kind == Kind.CONSISTENCY:
            return items
        if self.kind == Kind.SPOT_CHECK and "state" not in self.given:
            if self.project.principal_id:
                return items.filter(queue_state=State.PRINCIPAL).order_by(*worst_first)
            # The hash of the text is a random order.
            unchecked = items.filter(queue_state__in=[State.AGREED, State.SINGLE])
            return unchecked.order_by("-fingerprint")
        if state := self.given.get("state"):
            if state == "doubted":
                return items.filter(doubted=True).order_by(*worst_first)
            if state == State.DISPUTED:
                return items.filter(queue_state=state).order_by(*worst_first)
            # No index orders all gold by severity, nor any but the disputes of one question.
            return items.order_by(*(["id"] if state == "gold" or self.focus.part else worst_first))
        if "flagged" in self.given:
            # A flag asks for a curator whether or not the answers differ.
            waiting = find_flags(self.project, waiting=True).filter(SHOWN_AT_THE_DESK)
            return items.filter(id__in=waiting.values("item")).order_by(*worst_first)
        return items.filter(queue_state=State.DISPUTED).order_by(*worst_first)

    def suspects(self, among: Sequence[int] | None = None) -> QuerySet[Suspect]:
        found = suspects.find_suspects(self.focus, among).filter(
            Exists(filter_items(self.member, self.filters).filter(pk=OuterRef("item")))
        )
        return self._of_ground(found).order_by("-score", "id")

    def _of_ground(self, found: QuerySet[Suspect]) -> QuerySet[Suspect]:
        return found.filter(reason=self.ground) if self.ground else found

    def _has_late_answer(self) -> Q:
        return Q(queue_doubted=True) if self.ground in ("", LATE_ANSWER) else Q(pk__in=[])

    def _lacks_valence(self) -> Q:
        questions = self.focus.questions if self.ground in ("", suspects.NO_VALENCE) else ()
        lacking = Gold.objects.filter(value__in=find_lacking_valence(self.project, questions))
        return Q(Exists(lacking.filter(item=OuterRef("pk"))))

    def _with_rating(self, items: QuerySet[Item]) -> QuerySet[Any]:
        """Add the state, doubt and severity of the question in focus, or of the whole item."""
        path = ""
        if question := self.focus.part:
            items, path = (
                items.filter(golds__project=self.project, golds__question=question.id),
                "golds__",
            )
        rated = items.alias(queue_state=F(f"{path}state"), queue_doubted=F(f"{path}doubted"))
        return rated.annotate(queue_severity=F(f"{path}severity"))

    def _with_others(self) -> list[int]:
        claims = find_live_claims().filter(member__project=self.project).exclude(member=self.member)
        return list(claims.values_list("item", flat=True))

    @cached_property
    def _counted(self) -> list[int]:
        return self._first(self._most_counted + 1)

    def _next(self, limit: int, *, without: set[int]) -> list[int]:
        # A filter may read the whole queue, so one search serves to claim and to count.
        if self.given and self.kind != Kind.CONSISTENCY:
            ids = [id for id in self._counted if id not in without]
            if len(ids) >= limit or len(self._counted) <= self._most_counted:
                return ids[:limit]
        return self._first(limit, without=[*without])

    def _first(
        self, limit: int, *, among: Sequence[int] = (), without: Sequence[int] = ()
    ) -> list[int]:
        items = self.items().exclude(id__in=without)
        # A few given ids need no order, and are then looked up directly.
        items = items.filter(id__in=among).order_by() if among else items
        if self.kind != Kind.CONSISTENCY:
            return list(items.values_list("id", flat=True)[:limit])
        late, unknown = items.filter(self._has_late_answer()), items.filter(self._lacks_valence())
        flagged = self.suspects(among or None).exclude(item__in=without)
        # An item can be suspect on several grounds, for each of its questions.
        repeats = (len(GROUNDS) if among else 2) * len(self.focus.questions)
        ids = [
            *sorted(late.values_list("id", flat=True)[:limit]),
            *sorted(unknown.values_list("id", flat=True)[:limit]),
            *flagged.values_list("item", flat=True)[: limit * repeats],
        ]
        return list(dict.fromkeys(ids))[:limit]


def count_disputes(focus: Focus) -> int:
    """Count the items that are disputed in the question in focus, or in any."""
    if focus.part:
        return focus.project.golds.filter(question=focus.part.id, state=State.DISPUTED).count()
    return focus.project.items.filter(state=State.DISPUTED).count()


def count_disputes_by_question(project: Project) -> dict[Question, int]:
    """Count the disputes of each question that can have any, in the codebook's order."""
    questions = [one for one in project.codebook.in_use if one.kind != "text"]
    disputes = project.golds.filter(question__in=[q.id for q in questions], state=State.DISPUTED)
    counts = dict(disputes.values_list("question").annotate(models.Count("item")))
    return {question: counts.get(question.id, 0) for question in questions}


def find_live_claims() -> QuerySet[Claim]:
    """Return those that have not run out, nor were made before the clock was set back."""
    now = timezone.now()
    return Claim.objects.filter(expires_at__range=(now, now + CLAIM + clock.SKEW))


def filter_items(member: Member, filters: ItemFilters) -> QuerySet[Item]:
    """Return the items that pass the filters, less those that the member may still be given."""
    return narrow(member.project.items, filters).exclude(may_still_be_given(member))


def check_filters(filters: ItemFilters) -> ItemFilters:
    for field, errors in filters.errors.items():
        raise InputError(str(errors[0]), field=None if field == "__all__" else field)
    return filters
