"""Which items are in a state, such as disputed: as a whole, or for one question."""

from collections import Counter, defaultdict
from collections.abc import Sequence

from django.db.models import Count, OuterRef, Q

from annotation.answers.selection import exists
from annotation.answers.values import stored_labels
from annotation.codebook.question import Condition, Question
from annotation.db import sql
from annotation.models import Gold, Item, Project
from annotation.models.answers import ModelLabel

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


def count_items_by_state(project: Project) -> Counter[str]:
    """Count the items in each state but the open one, which most of a large corpus is in."""
    states = [state.value for state in State if state != State.OPEN]
    # Counted one by one, they need neither grouping nor more than the index.
    among = "project_id = %s AND state = %s AND id + 0 <= %s"
    one = f"(SELECT COUNT(*) FROM annotation_item WHERE {among})"
    values = [value for state in states for value in (project.pk, state, project.last_item_id)]
    counts = sql.rows(f"SELECT {', '.join([one] * len(states))}", values)[0]
    return +Counter(dict(zip(states, counts, strict=True)))


def count_states(project: Project, questions: Sequence[Question]) -> dict[int, dict[str, int]]:
    """Count, by question id, the items that `in_state` selects.

    An item whose gold rules a question out is in no state for it.
    """
    whole = count_items_by_state(project)
    if project.codebook.is_plain:
        return {one.id: _name_counts(project, whole, closed=whole.total()) for one in questions}
    golds = project.golds.filter(item__lte=project.last_item_id)
    is_unfinished = Q(item__state__in=UNFINISHED)
    by_state: dict[int, Counter[str]] = defaultdict(Counter)
    closing = Counter[int]()
    own = golds.filter(question__in=[one.id for one in questions]).values_list("question", "state")
    counted = own.annotate(count=Count("id"), unfinished=Count("id", filter=is_unfinished))
    for id, state, count, unfinished in counted.order_by():
        by_state[id][state] = count
        closing[id] += unfinished
    for question in (one for one in questions if one.ask_if):
        ruled = golds.filter(_closing_gold(project, question), is_unfinished)
        closing[question.id] = ruled.values("item").distinct().count()
    finished = whole.total() - whole[State.DISPUTED]
    return {
        one.id: _name_counts(project, by_state[one.id], closed=finished + closing[one.id])
        for one in questions
    }


def _name_counts(project: Project, by_state: Counter[str], *, closed: int) -> dict[str, int]:
    return {
        "items": project.item_count,
        "open": project.item_count - closed,
        "disputed": by_state[State.DISPUTED],
        "gold": sum(by_state[state] for state in Item.STATES_WITH_GOLD),
        "excluded": by_state[State.EXCLUDED],
        **({"model": by_state[State.MODEL]} if by_state[State.MODEL] else {}),
    }


def _closing_gold(project: Project, question: Question) -> Q:
    """Select the gold that leaves a question no longer open: its own, or a filter's against it."""
    found, stored = Q(question=question.id), project.codebook.by_id
    for condition in _conditions_leading_to(project, question):
        values = stored_labels(project, stored[condition.question])
        against = [id for id in values if not condition.is_met(values[id])]
        by_model = ModelLabel.objects.filter(
            item=OuterRef("item"), question=condition.question, value__in=against
        )
        is_against = Q(value__in=against) | Q(exists(by_model), state=State.MODEL)
        found |= Q(is_against, question=condition.question)
    return found


def _conditions_leading_to(project: Project, question: Question) -> set[Condition]:
    found = set(question.ask_if)
    for earlier in reversed(project.codebook.questions):
        if any(condition.question == earlier.id for condition in found):
            found.update(earlier.ask_if)
    return found
