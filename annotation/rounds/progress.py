"""How far each round is, and who is still awaited."""

from collections import Counter
from typing import NamedTuple

from django.db.models import Count, Sum

from annotation.models import Assignment, Member, Project, Round
from annotation.rounds.answers import assignments_of
from annotation.rounds.serving import count_to_do
from annotation.work.hands import within_quota


class PersonProgress(NamedTuple):
    member: Member
    answered: int
    # 0 for someone who cannot work now, so that nobody waits for them.
    left: int


class RoundProgress(NamedTuple):
    round: Round
    items: int
    answers: int
    # The answers that are still awaited.
    left: int
    people: list[PersonProgress]

    @property
    def is_complete(self) -> bool:
        return bool(self.answers) and not self.left and not self.round.is_sending


def list_rounds(project: Project) -> list[RoundProgress]:
    """Return the project's pilots and rounds of coding again, the oldest first."""
    rounds = list(project.rounds.order_by("number"))
    if not rounds:
        return []
    members, to_do = list(project.members.order_by("name")), count_to_do(project)
    return [_measure(round, members, to_do) for round in rounds]


def progress_of(round: Round) -> RoundProgress:
    project = round.project
    return _measure(round, list(project.members.order_by("name")), count_to_do(project))


def _measure(round: Round, members: list[Member], to_do: Counter[tuple[int, int]]) -> RoundProgress:
    own = assignments_of(round)
    answers = own.filter(status=Assignment.Status.ANSWERED)
    answered = dict(answers.values_list("member").annotate(Count("id")).order_by())
    named = set(round.annotators.values_list("id", flat=True))
    people = []
    for member in members:
        left = to_do[round.number, member.pk] if member.user_id or member.pk in named else 0
        if member.pk in answered or member.pk in named or (left and _can_work(member)):
            left = within_quota(member, left) if _can_work(member) else 0
            people.append(PersonProgress(member, answered.get(member.pk, 0), left))
    if round.is_pilot:
        items, left = round.draws.count(), sum(person.left for person in people)
    else:
        current = round.project.items.filter(round=round.number)
        found = current.aggregate(items=Count("id"), free=Sum("vacancies", default=0))
        moved_on = answers.filter(item__round__gt=round.number).values("item").distinct().count()
        items = found["items"] + moved_on
        left = found["free"] + own.filter(status=Assignment.Status.HELD).count()
    return RoundProgress(round, items, sum(answered.values()), left, people)


def _can_work(member: Member) -> bool:
    has_failed = member.project.has_training and member.training == Member.Training.FAILED
    return member.status == Member.Status.ACTIVE and not (has_failed or member.set_aside)
