from typing import Any

from django.core.management.base import CommandParser

from annotation.commands import IntercoderCommand, project_named
from annotation.errors import InputError
from annotation.rounds import pilots
from annotation.rounds.names import checked_name
from annotation.words import counted


class Command(IntercoderCommand):
    help = "Start a pilot: random items that come first, and stay out of the study's figures."
    example = 'intercoder start_round hearings "Pilot 1" --items 40 --annotators ada,ben'

    def add_arguments(self, parser: CommandParser) -> None:
        add = parser.add_argument
        add("slug", help="the project")
        add("name", help="of the round")
        add("--items", type=int, required=True, metavar="N", help="how many to draw")
        add("--by", default="", metavar="COLUMN", help='evenly by this metadata, or "document"')
        add("--annotators", metavar="A,B", help="these people, and not all who annotate")
        add("--dry-run", action="store_true", help="only say how wide the interval would be")

    def handle(self, *, slug: str, name: str, items: int, by: str, **options: Any) -> None:
        project, given = project_named(slug), options["annotators"]
        names = [one.strip() for one in (given or "").split(",") if one.strip()]
        if given is not None and not names:
            raise InputError("--annotators names nobody: leave it out for all who annotate.")
        checked_name(project, name)
        people = pilots.members_named(project, names)
        plan = pilots.plan_pilot(project, items=items, column=by, annotators=people)
        outlook = " ".join(plan.outlook())
        if options["dry_run"]:
            self.stdout.write(outlook)
            return
        self.notice(outlook)
        round = pilots.start_pilot(plan, name, by=None)
        self.notice(f'Started "{round.name}", round {round.number}: {counted(items, "item")}.')
