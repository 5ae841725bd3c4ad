"""Which items are in a state, such as disputed: as a whole, or for one question."""

from django.db.models import OuterRef, Q

from annotation.answers.selection import exists
from annotation.answers.values import stored_labels
from annotation.codebook.question import Condition, Question
from annotation.models import Gold, Item, Project

State = Item.State
# An item in any other state has no open question.
UNFINISHED = (State.OPEN, State.DISPUTED)


def in_state(project: Project, question: Question | None, state: str) -> Q:
    """Select the items in one of `Item.State`, or "gold" or "doubted".

    Without a question, it goes by the state that sums up all of an item's questions.
    """
    special = {"gold": Q(state__in=Item.STATES_WITH_GOLD), "doubted": Q(doubted=True)}
    if question is None or project.codebook.is_plain:
        return special.get(state, Q(state=state))
    own = Gold.objects.filter(item=OuterRef("pk"))
    if state == State.OPEN:
        return Q(state__in=UNFINISHED) & ~exists(own.filter(closing_gold(project, question)))
    return exists(own.filter(special.get(state, Q(state=state)), question=question.id))


def closing_gold(project: Project, question: Question) -> Q:
    """Select the gold that leaves a question no longer open: its own, or a filter's against it."""
    found, stored = Q(question=question.id), project.codebook.by_id
    for condition in _conditions_leading_to(project, question):
        values = stored_labels(project, stored[condition.question])
        found |= Q(value__in=[id for id in values if not condition.is_met(values[id])])
    return found


def _conditions_leading_to(project: Project, question: Question) -> set[Condition]:
    found = set(question.ask_if)
    for earlier in reversed(project.codebook.questions):
        if any(condition.question == earlier.id for condition in found):
            found.update(earlier.ask_if)
    return found
