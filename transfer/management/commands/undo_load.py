from typing import Any

from django.core.management.base import CommandParser

from annotation.commands import IntercoderCommand, project_named
from annotation.db import disk, installation
from annotation.errors import InputError
from annotation.progress import progress_bar
from transfer.loading import uploads
from transfer.loading.models import Upload


class Command(IntercoderCommand):
    help = "Undo a project's latest load, unless someone has worked on its items."
    example = "intercoder undo_load hearings"

    def add_arguments(self, parser: CommandParser) -> None:
        parser.add_argument("slug", help="the project")

    def handle(self, *, slug: str, **options: Any) -> None:
        written = (
            project_named(slug).uploads.exclude(load=None).exclude(status=Upload.Status.UNDONE)
        )
        if (upload := written.order_by("load").last()) is None:
            raise InputError(f"{slug} has no load to undo.")
        with progress_bar() as progress:
            uploads.remove(upload, by=None, wait=True, progress=progress)
        # A running server picks a moment at which nobody has to wait.
        disk.finish_deletions(only_if_quick=installation.is_served())
        self.stdout.write(f"Undid the load of {upload.name}.")
