"""What a round's meeting does to those who attend it, and to the blind sample."""

from collections.abc import Sequence

from django.db.models import QuerySet
from django.utils import timezone

from annotation import audit
from annotation.answers import exposure
from annotation.db.locks import locked
from annotation.errors import ConflictError
from annotation.items import blind
from annotation.jobs.due import changed
from annotation.models import Assignment, Member, Round
from annotation.rounds.answers import assignments_of
from annotation.rounds.pilots import team_of
from annotation.rounds.serving import FINISHED


def expected_attendees(round: Round) -> QuerySet[Member]:
    """Return the members of the team who answered in the round."""
    answered = assignments_of(round).filter(status=Assignment.Status.ANSWERED)
    return team_of(round.project).filter(id__in=answered.values("member"))


def begin_meeting(round: Round, attendees: Sequence[Member], *, by: Member | None) -> None:
    """Record that these people, and whoever shows the meeting, are to see the round's answers.

    They count as having seen all the finished items of a pilot. If only those that people
    disagreed on left the study's figures, the easy ones would stay and raise α.
    """
    project = round.project
    with locked(project):
        round.refresh_from_db(fields=["ended_at", "discussed_at"])
        if round.is_open:
            raise ConflictError(f'End the pilot "{round.name}" first: people are still given it.')
        new = {*attendees, *([by] if by else [])} - {*round.attendees.all()}
        round.attendees.add(*new)
        round.discussed_at = round.discussed_at or timezone.now()
        round.save(update_fields=["discussed_at"])
        for person in new:
            detail = f"Attended the meeting on “{round.name}”"
            audit.record(project, "members", detail, by=by, about=person)
        if round.is_pilot:
            _set_items_apart(round)
        changed(project, "answers")


def show_to_attendees(round: Round, viewer: Member, item_ids: Sequence[int]) -> None:
    """Record that the meeting is about to show these items' answers."""
    if not round.attendees.filter(pk=viewer.pk).exists():
        raise ConflictError("Begin the meeting first, so that it is known who sees these answers.")
    if round.is_pilot:
        # An answer that was on its way can have made an item one to discuss.
        if round.attendees.count() * len(item_ids) > _count_seen(round, item_ids):
            with locked(round.project):
                _set_items_apart(round)
    else:
        for person in round.attendees.all():
            exposure.reveal(person, item_ids)


def _count_seen(round: Round, item_ids: Sequence[int]) -> int:
    seen = assignments_of(round).filter(item__in=item_ids, exposed=True)
    return seen.filter(member__in=round.attendees.all()).count()


def _set_items_apart(round: Round) -> None:
    # An item that everyone skipped is on the agenda too.
    finished = assignments_of(round).filter(status__in=FINISHED)
    item_ids = list(finished.values_list("item", flat=True).distinct())
    for person in round.attendees.all():
        exposure.reveal_pilot_items(person, [(id, round.number) for id in item_ids])
    blind.withdraw(round.project, item_ids)
