from typing import Any

from django.core.management.base import CommandParser

from annotation.commands import IntercoderCommand, project_named
from annotation.progress import progress_bar
from classifier.models import ModelOptions
from classifier.raters import status


class Command(IntercoderCommand):
    help = "Train a model on the project's gold now, label every item, and store the suggestions."
    example = "intercoder train testimony"

    def add_arguments(self, parser: CommandParser) -> None:
        parser.add_argument("slug", metavar="SLUG", help="the project")

    def handle(self, *, slug: str, **_: Any) -> None:
        project = project_named(slug)
        # Only now, so that a mistyped name and --help need not wait for scikit-learn.
        from classifier.training.new_version import train_project

        with progress_bar() as show:
            version = train_project(project, progress=show)

        if not version.example_count:
            self.notice("There is no gold yet, so the model rests on the codebook's definitions.")
        also = f", characters and {version.embedding}" if version.embedding else " and characters"
        self.stdout.write(
            f"Trained {version.name} on {version.example_count:,} gold items, from words{also}."
        )
        if version.rejection:
            self.stdout.write(f"It is not put to use. {version.rejection}")
        options = ModelOptions.of(project)
        active = options.active
        assert active
        suggested = project.items.filter(blind=False, suggestion__isnull=False).count()
        self.stdout.write(
            f"{active.name} has labelled {active.prediction_count:,} items; "
            f"{suggested:,} that are not blind have a suggestion."
        )
        if silence := status.silence(project, options):
            self.notice(f"Annotators get no suggestions. {silence}")
