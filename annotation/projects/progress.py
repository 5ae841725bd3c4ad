"""How far a project has come, and what in its team holds it up."""

from django.db.models import Q, QuerySet

from annotation.answers import gold_rules
from annotation.items.states import count_items_by_state
from annotation.models import Item, Member, Project

State = Item.State


def item_counts(project: Project) -> dict[str, int]:
    by_state = count_items_by_state(project)
    return {
        "items": project.item_count,
        "open": project.item_count - sum(by_state.values()),
        "disputed": by_state.get(State.DISPUTED, 0),
        "gold": sum(by_state.get(state, 0) for state in Item.STATES_WITH_GOLD),
        **({"model": by_state["model"]} if "model" in by_state else {}),
    }


def people(project: Project) -> QuerySet[Member]:
    """Return those who can sign in or are invited, as against names from a file."""
    present = project.members.exclude(status=Member.Status.REMOVED)
    return present.filter(Q(user__isnull=False) | Q(links__isnull=False)).distinct()


def obstacles(project: Project) -> list[str]:
    """Say what in the team keeps items from being finished."""
    able = people(project).filter(status=Member.Status.ACTIVE).count()
    needed = gold_rules.required_answers(project, blind=bool(project.blind_share))
    found = []
    is_short = able < needed and not project.lone_annotator
    if is_short and project.stored_items.filter(vacancies__gt=0).exists():
        found.append(f"Some items need {needed} answers, but only {able} of the team can give one.")
    if project.principal and project.principal.status != Member.Status.ACTIVE:
        found.append(
            f"The principal annotator, {project.principal.name}, is {project.principal.status}, "
            "so new items get gold only if two or more people agree on them."
        )
    return found
