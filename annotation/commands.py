"""What commands share that may use the database: that it is ready, and finding a project."""

from typing import Any

from django.db import DatabaseError, OperationalError
from django.dispatch import Signal

from annotation.db import installation
from annotation.errors import InputError
from annotation.models import Project
from annotation.plain_command import PlainCommand, fail
from annotation.projects.lifecycle import live_projects

# Sent with the `project` before a command works on it. No worker may be running to tidy it.
project_opened = Signal()


class IntercoderCommand(PlainCommand):
    needs_database = True

    def run_from_argv(self, argv: list[str]) -> None:
        try:
            super().run_from_argv(argv)
        except OperationalError as error:
            fail(f"The database cannot be used: {str(error).splitlines()[0]}.")
        except DatabaseError as error:
            if not installation.shows_damage(error):
                raise
            fail("The database is damaged: bring back a backup with restore --replace.")

    def execute(self, *args: Any, **options: Any) -> str | None:
        if self.needs_database:
            installation.prepare()
        return super().execute(*args, **options)


def project_named(slug: str) -> Project:
    if project := Project.objects.filter(slug=slug).first():
        project_opened.send(Project, project=project)
        return project
    known = ", ".join(live_projects().order_by("slug").values_list("slug", flat=True)[:20])
    hint = f"there are: {known}" if known else "make one with create_project"
    raise InputError(f'There is no project "{slug}"; {hint}.')
