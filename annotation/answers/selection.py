"""A selection of a project's answers, alike for a report and for the item lists behind its cells.

Each condition is on assignments. Apart from `among`, it goes by the item and its round, so that
pairs of answers stay together.
"""

from collections.abc import Callable, Mapping, Sequence
from datetime import date, datetime, time
from typing import Any

from django.db.models import Exists, OuterRef, Q, QuerySet
from django.utils import timezone

from annotation.answers.reader import IN_A_PILOT, MEASURED_IN_ROUND, with_answer
from annotation.answers.revised_codebooks import versions_alike
from annotation.codebook import Question
from annotation.models import Answer, Assignment, Project

ANSWERED = Q(status=Assignment.Status.ANSWERED, kind__in=Assignment.KINDS_FOR_GOLD)
# Where one round is meant, which may be a pilot.
ANSWERED_IN_ROUND = Q(status=Assignment.Status.ANSWERED) & (
    Q(kind__in=Assignment.KINDS_FOR_GOLD) | IN_A_PILOT
)
# By name, the answers that the report holds against gold or a repeat, as conditions on assignments
# that are joined to the question's answer and gold. `reliability` fills it.
COMPARISONS: dict[str, Callable[[Project, Question], Q]] = {}


class ExistsPerRow(Exists):
    """EXISTS, asked row by row.

    PostgreSQL would turn nested ones into one join, which takes minutes for a few hundred answers
    when its statistics are stale. An offset stops it.
    """

    template = "EXISTS(%(subquery)s OFFSET 0)"


def of_same_item(answers: QuerySet[Assignment]) -> QuerySet[Assignment]:
    """Narrow a subquery to the item and round of the answer that it is asked about."""
    return answers.filter(item=OuterRef("item"), round=OuterRef("round"))


def exists(rows: QuerySet[Any]) -> Q:
    """Select the rows for which this subquery finds anything."""
    return Q(ExistsPerRow(rows))


def by_any_of(member_ids: Sequence[int]) -> Q:
    """Select these people's answers, or everyone's if nobody is named."""
    return Q(member__in=member_ids) if member_ids else Q()


def with_own_answer(question: Question | None, **lookups: Any) -> Q:
    """Select the assignments whose answer to this question, or to any, meets the lookups."""
    own = Answer.objects.filter(assignment=OuterRef("pk"), **lookups)
    return exists(own.filter(question=question.id) if question else own)


def selected(project: Project, question: Question | None, wanted: Mapping[str, Any]) -> Q:
    """Select assignments by whichever of these keys `wanted` has.

    `among`: only these members' answers count. `answered_by`: this member answered the item.
    `answered_from`, `answered_to`: the item got its last measured answer in these days.
    `version`: the question got its first under this version of the codebook, or one that reads
    alike. Without a `question`, an answer to any counts, and there is no `version`.
    """
    found = people = by_any_of(wanted.get("among", ()))

    def answered(*conditions: Q, **lookups: Any) -> QuerySet[Assignment]:
        return of_same_item(Assignment.objects.filter(ANSWERED_IN_ROUND, *conditions, **lookups))

    def measured(**lookups: datetime) -> Q:
        work = answered(people, **lookups).exclude(kind=Assignment.Kind.TIEBREAK)
        return exists(work.filter(with_own_answer(question, measured__isnull=False)))

    if member_id := wanted.get("answered_by"):
        found &= exists(answered(member=member_id))
    if day := wanted.get("answered_from"):
        found &= measured(answered_at__gte=_moment(day, time.min))
    if day := wanted.get("answered_to"):
        found &= ~measured(answered_at__gt=_moment(day, time.max))
    if number := wanted.get("version"):
        assert question
        found &= _first_answered_under(project, question, number, people)
    return found


def _first_answered_under(project: Project, question: Question, number: int, people: Q) -> Q:
    """Select by version. An imported answer has that of its loading, which holds for it alone."""
    alike = versions_alike(project, question, number)
    first, last = alike[0], alike[-1]

    def given_here(**lookups: int) -> Q:
        answers = of_same_item(with_answer(Assignment.objects.all(), question))
        return exists(answers.filter(MEASURED_IN_ROUND, people, imported=False, **lookups))

    return (
        with_own_answer(question, version__gte=first)
        & ~given_here(answer__version__lt=first)
        & (with_own_answer(question, version__lte=last) | given_here(answer__version__lte=last))
    )


def _moment(day: date | str, at: time) -> datetime:
    # Years 1 and 9999 can overflow on their way to UTC.
    day = min(max(date.fromisoformat(str(day)), date(2, 1, 1)), date(9998, 1, 1))
    return datetime.combine(day, at, timezone.get_current_timezone())
