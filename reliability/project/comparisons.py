"""Which answers are held against gold, or against the same person's repeat.

Each function gives a condition on assignments that are joined to an `answer` and its `gold`. Gold
that follows from the answers is never held against them.
"""

from django.db.models import Case, F, OuterRef, Q, Subquery, When

from annotation.answers.reader import HAS_MEASURED, MEASURED, with_answer
from annotation.answers.selection import COMPARISONS, exists, of_same_item
from annotation.answers.values import uncertain_value_ids
from annotation.codebook import Question
from annotation.models import Assignment, Gold, Item, Project
from goldstandard.models import Decision, Ruling

Kind, State = Assignment.Kind, Item.State
_UNAIDED = MEASURED & Q(assisted=False)
_DECIDED = Q(gold__state=State.DECIDED)
_ANSWERED_LATER = Q(answered_at__gt=F("gold__decided_at"))
_ANSWERED_BEFORE = Q(gold__decided_at__isnull=True) | Q(answered_at__lte=F("gold__decided_at"))


def against_gold(project: Project) -> Q:
    """Select the answers whose gold was made without them."""
    made_without = (
        Q(gold__state=State.IMPORTED, imported=False)
        | (_DECIDED & _ANSWERED_LATER)
        | (Q(gold__state=State.PRINCIPAL) & ~Q(member=project.principal_id or 0))
    )
    check = HAS_MEASURED & Q(kind=Kind.CHECK, assisted=False)
    return (_UNAIDED & made_without) | check


def against_curated_gold() -> Q:
    """Select the answers whose gold someone else made with them in view."""
    standing = Ruling.objects.filter(
        decision__item=OuterRef("item"),
        question=OuterRef("answer__question"),
        decision__undone_at=None,
        decision__outcome__in=[Decision.Outcome.GOLD, Decision.Outcome.EXAMPLE],
    )
    # A decision in bulk is a vote that the answer took part in, so it is nobody's.
    author = Case(When(decision__batch=None, then="decision__author"))
    last = Subquery(standing.order_by("-decision").values_list(author)[:1])
    by_another = Q(member__lt=last) | Q(member__gt=last)
    # Gold that came in with imported answers may well have been made from them.
    loaded_together = Q(gold__state=State.IMPORTED, imported=True)
    return _UNAIDED & (loaded_together | (_DECIDED & _ANSWERED_BEFORE & by_another))


def against_self(project: Project, question: Question) -> Q:
    """Select the answers to items that their author was served, and answered, again."""
    repeats = with_answer(Assignment.objects.all(), question).alias(given=F("answer__measured"))
    repeats = repeats.filter(HAS_MEASURED, kind=Kind.REPEAT, assisted=False)
    repeats = repeats.exclude(given__in=uncertain_value_ids(project, question))
    return _UNAIDED & exists(of_same_item(repeats).filter(member=OuterRef("member")))


def _has_gold(project: Project, question: Question) -> Q:
    """Select the answers whose gold counts in full."""
    own = Gold.objects.filter(item=OuterRef("item"), question=question.id, value__isnull=False)
    return exists(own.exclude(value__in=uncertain_value_ids(project, question)))


COMPARISONS.update(
    gold=lambda project, question: against_gold(project) & _has_gold(project, question),
    curated_gold=lambda project, question: against_curated_gold() & _has_gold(project, question),
    self=against_self,
)
