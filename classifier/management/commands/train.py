from typing import Any

from django.core.management.base import CommandParser

from annotation.commands import IntercoderCommand, project_named
from annotation.models import Project
from annotation.progress import progress_bar
from classifier.models import ModelOptions, Predictor
from classifier.raters import status
from classifier.raters.questions import choose_question, or_all
from classifier.thorough.announcement import announce


class Command(IntercoderCommand):
    help = "Train a model on the project's gold now, label every item, and store the suggestions."
    example = "intercoder train testimony"

    def add_arguments(self, parser: CommandParser) -> None:
        parser.add_argument("slug", metavar="SLUG", help="the project")
        parser.add_argument("--question", metavar="NAME", help="this one alone; by default, all")
        parser.add_argument("--model", choices=("default", "thorough"), default="default")

    def handle(self, *, slug: str, question: str | None, model: str, **_: Any) -> None:
        project = project_named(slug)
        chosen = choose_question(project.codebook, question)
        questions = or_all(project.codebook, chosen)
        if model == "thorough":
            questions = announce(project, questions, self.notice)
        # Only now, so that a mistyped name and --help need not wait for scikit-learn.
        from classifier.thorough.run import train_here
        from classifier.training.new_version import train_project

        with progress_bar() as show:
            train = train_here if model == "thorough" else train_project
            made = train(project, questions, progress=show)
        for version in made:
            self.report(project, version, "" if chosen else f"{version.asked.name}: ")

    def report(self, project: Project, version: Predictor, prefix: str) -> None:
        if not version.example_count:
            self.notice(
                f"{prefix}There is no gold yet, so the model rests on the codebook's definitions."
            )
        also = f", characters and {version.embedding}" if version.embedding else " and characters"
        also += f", with {version.encoder} fine-tuned" if version.encoder else ""
        self.stdout.write(
            f"{prefix}Trained {version.name} on {version.example_count:,} gold items, "
            f"from words{also}."
        )
        if version.rejection:
            self.stdout.write(f"{prefix}It is not put to use. {version.rejection}")
        options = ModelOptions.of(project, version.asked)
        active = options.active
        assert active
        suggested = project.items.filter(blind=False, suggestions__question=version.question)
        self.stdout.write(
            f"{prefix}{active.name} has labelled {active.prediction_count:,} items; "
            f"{suggested.count():,} that are not blind have a suggestion."
        )
        if silence := status.silence(project, options):
            self.notice(f"{prefix}Annotators get no suggestions. {silence}")
