from django import template

register = template.Library()


@register.filter
def points(share: float) -> str:
    """Write a difference of two shares in percentage points, with its sign."""
    return f"{100 * share:+z.1f}".replace("-", "−")
