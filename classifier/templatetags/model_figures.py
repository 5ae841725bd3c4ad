"""How the models' pages show figures."""

from collections.abc import Callable
from typing import Any

from django import template
from django.utils.html import format_html

register = template.Library()

MISSING = "–"
NEGLIGIBLE_GAP = 0.05
_FORMATS: dict[str, Callable[[float], str]] = {
    "number": "{:z.2f}".format,
    "share": "{:z.0%}".format,
    "fine": "{:z.1%}".format,
    # A gap keeps its sign when it rounds to nothing, since the verdict beside it goes by that.
    "gap": "{:+.2f}".format,
    # A difference of two shares, under a heading that says it is in points.
    "points": lambda difference: f"{100 * difference:+z.1f}",
}


@register.filter
def shown(value: Any, kind: str = "number") -> str:
    if value is None or value == "":
        return MISSING
    return _FORMATS[kind](value).replace("-", "−")


@register.filter
def figure(found: dict[str, Any] | None, kind: str = "number") -> str:
    """Show the value over its interval. Where either is missing, the reason is its tooltip."""
    if not found:
        return MISSING
    value, low, high = (shown(found[part], kind) for part in ("value", "low", "high"))
    if found["low"] is None:
        return format_html('<span title="{}">{}</span>', found["reason"], value)
    return format_html('{} <small class="interval">{} to {}</small>', value, low, high)


@register.filter
def verdict(gap: dict[str, Any] | None) -> str:
    """Say what the interval of a model's α less the annotators' shows."""
    if not gap or gap["low"] is None:
        return ""
    tone, words = (
        ("warning", "below the ceiling")
        if gap["high"] < 0
        else ("success", "above the ceiling")
        if gap["low"] > 0
        else ("", "level with the ceiling")
        if max(-gap["low"], gap["high"]) <= NEGLIGIBLE_GAP
        else ("", "too few items to tell")
    )
    return format_html('<span class="badge {}">{}</span>', tone, words)


@register.filter
def at(scores: dict[str, Any] | None, level: str) -> Any:
    """Return one level of some scores, which have none if they are older than it."""
    return scores["levels"].get(level) if scores else None
