"""Planning, starting and ending a pilot.

Its answers are assignments of the kind `pilot`, in a round of their own. The items stay as they
were, so the study codes them afresh once the pilot has ended.
"""

from collections.abc import Sequence
from typing import NamedTuple

from django.db.models import QuerySet
from django.utils import timezone

from annotation import audit
from annotation.answers.gold import rewind_everyone
from annotation.db.locks import locked
from annotation.errors import ConflictError, InputError
from annotation.jobs.due import changed
from annotation.models import Assignment, Member, PilotItem, Project, Round
from annotation.rounds import precision
from annotation.rounds.draws import Drawn, draw_items
from annotation.rounds.names import checked_name, next_number
from annotation.words import counted
from annotation.work.holds import release

# With fewer items, the report mostly gives a reason in place of an interval.
FEW_ITEMS = 15


class PilotPlan(NamedTuple):
    """A pilot as it would be if it started now."""

    project: Project
    number: int
    drawn: list[Drawn]
    column: str
    # Empty if it is for everyone.
    named: Sequence[Member]
    people: int

    @property
    def interval(self) -> tuple[float, float]:
        choices = precision.count_choices(self.project.codebook)
        return precision.expected_interval(len(self.drawn), max(self.people, 2), choices)

    @property
    def blind(self) -> int:
        return sum(item.blind for item in self.drawn)

    def outlook(self) -> list[str]:
        """Say what the pilot can show, and what it costs the study."""
        (low, high), items = self.interval, counted(len(self.drawn), "item")
        said = [
            f"With {items} and {max(self.people, 2)} people, an α of {precision.ASSUMED_ALPHA:.2f} "
            f"would have a 95% interval of about {low:.2f} to {high:.2f}, which is "
            f"{round(high, 2) - round(low, 2):.2f} wide."
        ]
        if len(self.drawn) < FEW_ITEMS:
            said.append("So few items often give no interval at all.")
        if any(question.ask_if for question in self.project.codebook.in_use):
            said.append("A question that is asked of only some items gets a wider one.")
        if self.people < 2:
            who = "Only one person takes" if self.people else "Nobody takes"
            said.append(f"{who} part so far, and α needs two.")
        if self.blind:
            said.append(
                f"For lack of others, it takes {counted(self.blind, 'item')} of the blind sample, "
                "which loses them once the team has discussed them."
            )
        return said


def team_of(project: Project) -> QuerySet[Member]:
    """Return the members who can take part in a pilot or its meeting. A crowd's workers cannot."""
    present = project.members.exclude(status=Member.Status.REMOVED)
    return present.filter(worker__isnull=True).order_by("name")


def members_named(project: Project, names: Sequence[str]) -> list[Member]:
    """Return the members of the team with these names or usernames, in any case."""
    team = list(team_of(project).select_related("user"))
    known = {one.user.username.casefold(): one for one in team if one.user}
    known |= {one.name.casefold(): one for one in team}
    for name in names:
        if name.casefold() not in known:
            raise InputError(f'"{name[:80]}" is not in this project\'s team.', field="annotators")
    return list(dict.fromkeys(known[name.casefold()] for name in names))


def members_with_ids(project: Project, ids: Sequence[int], *, field: str) -> list[Member]:
    """Return the members of the team with these ids, which were given as `field`."""
    team = team_of(project).in_bulk()
    if unknown := [id for id in ids if id not in team]:
        raise InputError(f"The project's team has no member {unknown[0]}.", field=field)
    return [team[id] for id in dict.fromkeys(ids)]


def plan_pilot(
    project: Project, *, items: int, column: str = "", annotators: Sequence[Member] = ()
) -> PilotPlan:
    """Draw a pilot for these people, or for everyone who annotates. Nothing is stored."""
    project.refresh_from_db()
    everyone = team_of(project).filter(annotates=True, user__isnull=False)
    people, number = list(annotators or everyone), next_number(project)
    drawn = draw_items(project, size=items, column=column, people=people, number=number)
    able = sum(person.status == Member.Status.ACTIVE for person in people)
    return PilotPlan(project, number, drawn, column, annotators, able)


def start_pilot(plan: PilotPlan, name: str, *, by: Member | None) -> Round:
    """Start the pilot. Its people get its items next, and the study does not until it ends."""
    project, ids = plan.project, [item.id for item in plan.drawn]
    with locked(project):
        name = checked_name(project, name)
        is_stale = project.items.filter(id__in=ids).count() < len(ids)
        if is_stale or next_number(project) != plan.number:
            raise ConflictError("The project changed while the items were drawn: try again.")
        round = project.rounds.create(
            number=plan.number,
            name=name,
            version=project.version,
            is_pilot=True,
            is_for_everyone=not plan.named,
            drawn_by=plan.column,
        )
        round.annotators.set(plan.named)
        PilotItem.objects.bulk_create(
            PilotItem(round=round, item_id=id, turn=turn) for turn, id in enumerate(ids)
        )
        _note_change(round, f"Started the pilot “{name}” with {counted(len(ids), 'item')}", by)
    return round


def add_annotators(round: Round, people: Sequence[Member], *, by: Member | None) -> None:
    """Let more people take part in an open pilot."""
    with locked(round.project):
        _check_open(round)
        known = set(round.annotators.all())
        for person in people:
            if person not in known:
                round.annotators.add(person)
                detail = f"Added to the pilot “{round.name}”"
                audit.record(round.project, "members", detail, by=by, about=person)


def end_pilot(round: Round, *, by: Member | None) -> None:
    """End the pilot, finished or not, and give its items back to the study."""
    project = round.project
    with locked(project):
        _check_open(round)
        round.ended_at = timezone.now()
        round.save(update_fields=["ended_at"])
        release(project, kind=Assignment.Kind.PILOT, round=round.number)
        rewind_everyone(project)
        _note_change(round, f"Ended the pilot “{round.name}”", by)


def _check_open(round: Round) -> None:
    round.refresh_from_db(fields=["ended_at"])
    if not round.is_pilot:
        raise InputError(
            f'"{round.name}" is no pilot: a round of coding again goes on until it is answered.'
        )
    if round.ended_at:
        raise ConflictError(f'The pilot "{round.name}" has ended already.')


def _note_change(round: Round, detail: str, by: Member | None) -> None:
    project = round.project
    project.has_pilot = project.rounds.filter(is_pilot=True, ended_at=None).exists()
    project.save(update_fields=["has_pilot"])
    audit.record(project, "codebook", detail, by=by)
    changed(project, "answers")
