from django import template

from annotation.models import Item, Project
from goldstandard.flags.flags import find_flags
from goldstandard.models import Batch, Decision

register = template.Library()

# The words for the codes in a decision's description. No two kinds share a code.
TITLES = dict(
    [
        *Item.State.choices,
        *Decision.Outcome.choices,
        *Decision.Reason.choices,
        *Batch.Method.choices,
        (Item.State.SINGLE.value, "Single answer"),
        (Item.State.PRINCIPAL.value, "Principal annotator"),
    ]
)


@register.filter
def titled(code: str) -> str:
    return str(TITLES.get(code, code))


@register.filter
def as_names(value: object) -> list[object]:
    """Return a value of any kind as the list that `labels.html` shows."""
    return value if isinstance(value, list) else [value]


@register.filter
def pairs(by_name: dict[str, object]) -> list[tuple[str, object]]:
    """Return a mapping's entries. In a template, a question named "items" would hide them."""
    return list(by_name.items())


@register.filter
def has_waiting_flags(project: Project) -> bool:
    return find_flags(project, waiting=True).exists()
