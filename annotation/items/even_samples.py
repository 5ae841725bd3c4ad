"""Even samples of a project's items, for figures that would take too long to count."""

import math
from typing import Any

from django.db.models import F, QuerySet

from annotation.models import Project

# In a larger project, pages estimate what only a pass over all items could count.
MAX_COUNTED_ITEMS = 40_000
# Steps of the golden ratio around a prime fall in step with no pattern among the ids.
_PRIME, _GOLDEN_STEP = 65_521, 40_494


def spread_ids(project: Project, most: int) -> tuple[list[int], int]:
    """Return up to `most` evenly spread ids, and how many each stands for.

    Some may be those of another project's items, or of none.
    """
    first = project.find_first_item_id()
    step = stride(project.last_item_id - first + 1, most)
    return [*range(first, project.last_item_id + 1, step)], step


def share_of(rows: QuerySet[Any, Any], share: float) -> QuerySet[Any, Any]:
    """Select the rows of about this share of their items. It suits rows that few items have."""
    return rows.alias(lot=F("item") * _GOLDEN_STEP % _PRIME).filter(lot__lt=share * _PRIME)


def stride(count: int, most: int) -> int:
    """An odd one does not fall in step with files whose rows alternate."""
    return math.ceil(count / most) | 1
