"""What every command shares: an example in its help, and one-sentence errors.

This imports no models, so a command that needs none can run before Django has loaded its apps.
"""

import sys
from argparse import SUPPRESS
from typing import Any, NoReturn

from django.core.management.base import BaseCommand, CommandParser

from annotation.errors import InputError


class PlainCommand(BaseCommand):
    example: str
    requires_system_checks: list[str] = []

    def create_parser(self, prog_name: str, subcommand: str, **kwargs: Any) -> CommandParser:
        parser = super().create_parser(prog_name, subcommand, epilog=f"Example: {self.example}")
        for action in parser._actions:
            if {*action.option_strings} & self.suppressed_base_arguments:
                action.help = SUPPRESS
        if parser.called_from_command_line:
            parser.error = lambda message: fail(f"{parser.prog}: {message}.", 2)  # type: ignore[method-assign]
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
            fail(str(error))
        except BrokenPipeError:
            sys.exit(1)
        except OSError as error:
            fail(f"{error.filename}: {error.strerror}." if error.filename else f"{error}.")
        except KeyboardInterrupt:
            fail("Interrupted.", 130)

    def notice(self, message: str) -> None:
        """Say something to the person, apart from the results on standard output."""
        self.stderr.write(message, style_func=str)


def fail(message: str, status: int = 1) -> NoReturn:
    print(message, file=sys.stderr)
    sys.exit(status)
