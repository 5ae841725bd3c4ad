"""A selection of a project's answers, alike for a report and for the item lists behind its cells.

Each condition is on assignments. Apart from `among`, it goes by the item and its round, so that
pairs of answers stay together.
"""

from collections.abc import Callable, Mapping, Sequence
from datetime import date, datetime, time
from typing import Any

from django.db.models import Exists, OuterRef, Q, QuerySet
from django.utils import timezone

from annotation.answers.reader import MEASURED
from annotation.answers.revised_codebooks import versions_alike
from annotation.models import Assignment, Project

ANSWERED = Q(status=Assignment.Status.ANSWERED, kind__in=Assignment.KINDS_FOR_GOLD)
# By name, the answers that the report holds against gold or a repeat. `reliability` fills it.
COMPARISONS: dict[str, Callable[[Project], Q]] = {}


class ExistsPerRow(Exists):
    """EXISTS, asked row by row.

    PostgreSQL would turn nested ones into one join, which takes minutes for a few hundred answers
    when its statistics are stale. An offset stops it.
    """

    template = "EXISTS(%(subquery)s OFFSET 0)"


def of_same_item(answers: QuerySet[Assignment]) -> QuerySet[Assignment]:
    """Narrow a subquery to the item and round of the answer that it is asked about."""
    return answers.filter(item=OuterRef("item"), round=OuterRef("round"))


def by_any_of(member_ids: Sequence[int]) -> Q:
    """Select these people's answers, or everyone's if nobody is named."""
    return Q(member__in=member_ids) if member_ids else Q()


def selected(project: Project, wanted: Mapping[str, Any]) -> Q:
    """Select answers by whichever of these keys `wanted` has.

    `among`: only these members' answers count. `answered_by`: this member answered the item.
    `answered_from`, `answered_to`: the item got its last measured answer in these days.
    `version`: it got its first under this version of the codebook, or one that reads alike.
    Imported answers carry the version of their loading, which holds for them alone.
    """
    found = by_any_of(wanted.get("among", ()))
    measured = of_same_item(Assignment.objects.filter(MEASURED, found))
    if member_id := wanted.get("answered_by"):
        found &= ExistsPerRow(of_same_item(Assignment.objects.filter(ANSWERED, member=member_id)))
    if day := wanted.get("answered_from"):
        found &= ExistsPerRow(measured.filter(answered_at__gte=_moment(day, time.min)))
    if day := wanted.get("answered_to"):
        found &= ~ExistsPerRow(measured.filter(answered_at__gt=_moment(day, time.max)))
    if number := wanted.get("version"):
        alike = versions_alike(project, number)
        first, last = alike[0], alike[-1]
        given_here = measured.filter(imported=False)
        found &= Q(version__gte=first) & ~ExistsPerRow(given_here.filter(version__lt=first))
        found &= Q(version__lte=last) | ExistsPerRow(given_here.filter(version__lte=last))
    return found


def _moment(day: date | str, at: time) -> datetime:
    # Years 1 and 9999 can overflow on their way to UTC.
    day = min(max(date.fromisoformat(str(day)), date(2, 1, 1)), date(9998, 1, 1))
    return datetime.combine(day, at, timezone.get_current_timezone())
