"""The `intercoder` command."""

import gc
import os
import sys

import django
from django.core.management import execute_from_command_line, get_commands, load_command_class

from intercoder import home

APPS = {"annotation", "goldstandard", "classifier", "reliability", "transfer", "intercoder"}
# At its default, the collector takes a tenth of every start and more of every bulk job.
COLLECT_EVERY = 50_000


def main() -> None:
    os.environ.setdefault("DJANGO_SETTINGS_MODULE", "intercoder.settings")
    gc.set_threshold(COLLECT_EVERY)
    # Windows would write a redirected report in a code page that has no α.
    sys.stdout.reconfigure(encoding="utf-8")  # type: ignore[union-attr]
    arguments = sys.argv[1:]
    if arguments[:1] == ["demo"]:
        home.switch_to_demo()
    if arguments in ([], ["help"], ["--help"], ["-h"]):
        print_commands()
    elif arguments == ["--version"]:
        from importlib.metadata import version

        print(version("intercoder"))
    elif arguments[0] == "agreement":
        # It needs no models, whose loading would double its start.
        load_command_class("reliability", "agreement").run_from_argv(["intercoder", *arguments])
    else:
        execute_from_command_line(["intercoder", *arguments])


def print_commands() -> None:
    """List Intercoder's own commands, which Django's help would bury among its own."""
    django.setup()
    print("Usage: intercoder COMMAND [--help]\n")
    for name, app in sorted(get_commands().items()):
        if app in APPS:
            print(f"  {name:<16}{load_command_class(app, name).help.split('. ')[0].rstrip('.')}")


if __name__ == "__main__":
    main()
