from typing import Any

from django.core.management.base import CommandParser

from annotation.commands import IntercoderCommand, project_named
from annotation.rounds import meetings, pilots
from annotation.rounds.names import round_named
from annotation.rounds.progress import progress_of
from annotation.words import counted


class Command(IntercoderCommand):
    help = "End a pilot, so that its items can be coded afresh for the study."
    example = 'intercoder end_round hearings "Pilot 1"'

    def add_arguments(self, parser: CommandParser) -> None:
        add = parser.add_argument
        add("slug", help="the project")
        add("name", help="the round's name or number")
        add("--discussed", action="store_true", help="its people have seen each other's answers")

    def handle(self, *, slug: str, name: str, discussed: bool, **options: Any) -> None:
        round = round_named(project_named(slug), name)
        if not (discussed and round.ended_at):
            found = progress_of(round)
            pilots.end_pilot(round, by=None)
            missing = f"; {found.left:,} were not given" if found.left else ""
            self.notice(f'Ended "{round.name}" with {counted(found.answers, "answer")}{missing}.')
        if discussed:
            meetings.begin_meeting(round, list(meetings.expected_attendees(round)), by=None)
            self.notice("Its people's fresh answers to its items will count for gold only.")
