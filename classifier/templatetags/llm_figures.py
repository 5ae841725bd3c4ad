from django import template

from classifier.llm.provenance import prompt_of

register = template.Library()
register.filter(prompt_of)


@register.filter
def points(share: float) -> str:
    """Write a difference of two shares in percentage points, with its sign."""
    return f"{100 * share:+z.1f}".replace("-", "−")
