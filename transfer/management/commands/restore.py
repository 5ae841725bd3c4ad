from pathlib import Path
from typing import Any

from django.core.management.base import CommandParser

from annotation.commands import IntercoderCommand
from annotation.models import Project, User
from annotation.words import counted
from transfer.archive.backups import restore
from transfer.files import open_with_progress


class Command(IntercoderCommand):
    help = "Bring back a whole installation from a backup, on SQLite or PostgreSQL."
    example = "DATABASE_URL=postgres://… intercoder restore monday.intercoder"
    # It builds the tables itself, as the backup's version had them.
    needs_database = False

    def add_arguments(self, parser: CommandParser) -> None:
        parser.add_argument("file", type=Path, help="written by backup")
        parser.add_argument(
            "--replace", "--force", action="store_true", help="overwrite all data that is here"
        )

    def handle(self, *, file: Path, replace: bool, **options: Any) -> None:
        with open_with_progress(file) as opened:
            restore(opened, name=file.name, replace=replace)
        projects, accounts = Project.objects.count(), User.objects.count()
        self.notice(f"Restored {counted(projects, 'project')} and {counted(accounts, 'account')}.")
