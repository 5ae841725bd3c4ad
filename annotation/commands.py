"""What every command shares: an example in its help, one-sentence errors, and a ready database."""

import sys
from argparse import SUPPRESS
from typing import Any, NoReturn

from django.core.management.base import BaseCommand, CommandParser
from django.db import DatabaseError, OperationalError
from django.dispatch import Signal

from annotation.db import installation
from annotation.errors import InputError
from annotation.models import Project
from annotation.projects.lifecycle import live_projects

# Sent with the `project` before a command works on it. No worker may be running to tidy it.
project_opened = Signal()


class IntercoderCommand(BaseCommand):
    example: str
    needs_database = True
    requires_system_checks: list[str] = []

    def create_parser(self, prog_name: str, subcommand: str, **kwargs: Any) -> CommandParser:
        parser = super().create_parser(prog_name, subcommand, epilog=f"Example: {self.example}")
        for action in parser._actions:
            if {*action.option_strings} & self.suppressed_base_arguments:
                action.help = SUPPRESS
        if parser.called_from_command_line:
            parser.error = lambda message: _fail(f"{parser.prog}: {message}.", 2)  # type: ignore[method-assign]
        return parser

    @property
    def suppressed_base_arguments(self) -> set[str]:  # type: ignore[override]
        return {
            "--version",
            "--verbosity",
            "--settings",
            "--pythonpath",
            "--traceback",
            "--no-color",
            "--force-color",
        }

    def run_from_argv(self, argv: list[str]) -> None:
        try:
            super().run_from_argv(argv)
        except InputError as error:
            _fail(str(error))
        except OperationalError as error:
            _fail(f"The database cannot be used: {str(error).splitlines()[0]}.")
        except DatabaseError as error:
            if not installation.shows_damage(error):
                raise
            _fail("The database is damaged: bring back a backup with restore --replace.")
        except BrokenPipeError:
            sys.exit(1)
        except OSError as error:
            _fail(f"{error.filename}: {error.strerror}." if error.filename else f"{error}.")
        except KeyboardInterrupt:
            _fail("Interrupted.", 130)

    def execute(self, *args: Any, **options: Any) -> str | None:
        if self.needs_database:
            installation.prepare()
        return super().execute(*args, **options)

    def notice(self, message: str) -> None:
        """Say something to the person, apart from the results on standard output."""
        self.stderr.write(message, style_func=str)


def project_named(slug: str) -> Project:
    if project := Project.objects.filter(slug=slug).first():
        project_opened.send(Project, project=project)
        return project
    known = ", ".join(live_projects().order_by("slug").values_list("slug", flat=True)[:20])
    hint = f"there are: {known}" if known else "make one with create_project"
    raise InputError(f'There is no project "{slug}"; {hint}.')


def _fail(message: str, status: int = 1) -> NoReturn:
    print(message, file=sys.stderr)
    sys.exit(status)
