"""Which answers are held against gold, or against the same person's repeat.

Each function gives a condition on assignments. Gold that follows from the answers is never held
against them.
"""

from django.db.models import F, OuterRef, Q, Subquery

from annotation import label_sets
from annotation.answers.reader import HAS_MEASURED, MEASURED
from annotation.answers.selection import COMPARISONS, ExistsPerRow, of_same_item
from annotation.models import Assignment, Item, Project
from goldstandard.models import Decision

Kind, State = Assignment.Kind, Item.State
_UNAIDED = MEASURED & Q(assisted=False)
_DECIDED = Q(item__state=State.DECIDED)
_ANSWERED_LATER = Q(item__decided_at__isnull=False, answered_at__gt=F("item__decided_at"))


def against_gold(project: Project) -> Q:
    """Select the answers to items whose gold was made without them."""
    made_without = (
        Q(item__state=State.IMPORTED, imported=False)
        | (_DECIDED & _ANSWERED_LATER)
        | (Q(item__state=State.PRINCIPAL) & ~Q(member=project.principal_id or 0))
    )
    check = HAS_MEASURED & Q(kind=Kind.CHECK, assisted=False)
    return _has_gold(project) & ((_UNAIDED & made_without) | check)


def against_curated_gold(project: Project) -> Q:
    """Select the answers to items whose gold someone else made with them in view."""
    standing = Decision.objects.filter(
        undone_at=None, outcome__in=[Decision.Outcome.GOLD, Decision.Outcome.EXAMPLE]
    )
    last = standing.filter(item=OuterRef("item")).order_by("-id").values("id")[:1]
    # A decision in bulk is a vote that the answer took part in, so it is nobody's.
    by_another = standing.filter(
        item=OuterRef("item"), id=Subquery(last), batch=None, author__isnull=False
    ).exclude(author=OuterRef("member"))
    # Gold that came in with imported answers may well have been made from them.
    loaded_together = Q(item__state=State.IMPORTED, imported=True)
    in_view = loaded_together | (_DECIDED & ~_ANSWERED_LATER & ExistsPerRow(by_another))
    return _has_gold(project) & _UNAIDED & in_view


def against_self(project: Project) -> Q:
    """Select the answers to items that their author was served, and answered, again."""
    repeats = Assignment.objects.filter(HAS_MEASURED, kind=Kind.REPEAT, assisted=False)
    repeats = repeats.exclude(measured__in=label_sets.lacking_valence(project))
    return _UNAIDED & ExistsPerRow(of_same_item(repeats).filter(member=OuterRef("member")))


def _has_gold(project: Project) -> Q:
    return Q(item__gold__isnull=False) & ~Q(item__gold__in=label_sets.lacking_valence(project))


COMPARISONS.update(gold=against_gold, curated_gold=against_curated_gold, self=against_self)
