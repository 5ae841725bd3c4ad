"""Which items are in a state, such as disputed: as a whole, or for one question."""

from collections import Counter

from django.db.models import Count, OuterRef, Q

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
        return Q(state__in=UNFINISHED) & ~exists(own.filter(_closing_gold(project, question)))
    return exists(own.filter(special.get(state, Q(state=state)), question=question.id))


def count_states(project: Project, question: Question) -> dict[str, int]:
    """Count the items that `in_state` selects. Those that a filter rules out are in no state."""
    is_plain, golds = (
        project.codebook.is_plain,
        project.golds.filter(item__lte=project.last_item_id),
    )
    # Most of a large corpus is open, so that is what is not counted.
    others = project.items.filter(state__in=[state for state in State if state != State.OPEN])
    rows = others if is_plain else golds.filter(question=question.id)
    by_state = Counter(dict(rows.values_list("state").annotate(Count("id")).order_by()))
    closed = by_state.total()
    if not is_plain:
        closing = golds.filter(_closing_gold(project, question), item__state__in=UNFINISHED)
        closed = others.exclude(state=State.DISPUTED).count()
        closed += closing.values("item").distinct().count()
    return {
        "items": project.item_count,
        "open": project.item_count - closed,
        "disputed": by_state[State.DISPUTED],
        "gold": sum(by_state[state] for state in Item.STATES_WITH_GOLD),
        "excluded": by_state[State.EXCLUDED],
    }


def _closing_gold(project: Project, question: Question) -> Q:
    """Select the gold that leaves a question no longer open: its own, or a filter's against it."""
    found, stored = Q(question=question.id), project.codebook.by_id
    for condition in _conditions_leading_to(project, question):
        values = stored_labels(project, stored[condition.question])
        against = [id for id in values if not condition.is_met(values[id])]
        found |= Q(question=condition.question, value__in=against)
    return found


def _conditions_leading_to(project: Project, question: Question) -> set[Condition]:
    found = set(question.ask_if)
    for earlier in reversed(project.codebook.questions):
        if any(condition.question == earlier.id for condition in found):
            found.update(earlier.ask_if)
    return found
