from pathlib import Path
from typing import Any

from django.core.management.base import CommandParser

from annotation.commands import IntercoderCommand
from transfer.archive.backups import back_up
from transfer.files import check_writable


class Command(IntercoderCommand):
    help = "Write the whole installation to one file. People can go on working meanwhile."
    example = "intercoder backup monday.intercoder"

    def add_arguments(self, parser: CommandParser) -> None:
        parser.add_argument("file", type=Path, help="replaced only once the new backup is whole")

    def handle(self, *, file: Path, **options: Any) -> None:
        check_writable(file)
        back_up(file)
        self.notice(f"Wrote {file}.")
