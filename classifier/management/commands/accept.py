from typing import Any

from django.core.management.base import CommandParser

from annotation.answers.model_labels import count_standing
from annotation.codebook import Question
from annotation.commands import IntercoderCommand, project_named
from annotation.errors import InputError
from annotation.models import Project
from annotation.words import counted
from classifier.acceptance import curves, steps
from classifier.acceptance.curves import OF_ACCEPTED, OF_CORPUS, Curve, percent_up
from classifier.acceptance.descriptions import now_labelled
from classifier.evaluation.independent import has_imported_answers
from classifier.models import Predictor
from classifier.predictions.sources import find_models
from classifier.raters.questions import require_question

_HEADINGS = ("Threshold", "Calibrated", "Accepted", "Left", "Error", "At most", "Of corpus")


class Command(IntercoderCommand):
    help = (
        "Accept a model's surest labels, and leave the rest to people. With no --max-error or "
        "--threshold, it only shows the error and the work left at each threshold."
    )
    example = 'intercoder accept testimony --model "My LLM" --max-error 0.05'

    def add_arguments(self, parser: CommandParser) -> None:
        add = parser.add_argument
        add("slug", metavar="SLUG", help="the project")
        add("--question", metavar="NAME", help="needed if several take labels")
        add("--model", metavar="NAME", help="by default, the source of suggestions")
        add("--max-error", type=float, metavar="SHARE", help="accept all that this bound allows")
        add(
            "--of",
            choices=[OF_ACCEPTED, OF_CORPUS],
            default=OF_ACCEPTED,
            help="what --max-error is a share of; by default, the accepted labels",
        )
        add("--threshold", type=float, metavar="CONFIDENCE", help="accept nothing less sure")
        add("--imported", action="store_true", help="imported answers are of a random sample")
        add("--replace", action="store_true", help="replace the labels that were accepted before")
        add("--undo", action="store_true", help="hand the model-labelled items back to people")

    def handle(self, *, slug: str, **options: Any) -> None:
        project = project_named(slug)
        question = require_question(project.codebook, options["question"])
        limits = {name: options[name] for name in ("max_error", "threshold")}
        given = {f"--{name.replace('_', '-')}": n for name, n in limits.items() if n is not None}
        for option, share in given.items():
            if options["undo"]:
                raise InputError(f"--undo does not go with {option}.")
            if not 0 <= share <= 1:
                raise InputError(f"{option} must be from 0 to 1, such as 0.05.")
        if options["undo"]:
            count = steps.undo(project, question, by=None, wait=True)
            self.stdout.write(f"{counted(count, 'item')} went back to people.")
            return
        model = _model_named(project, question, options["model"])
        curve = curves.draw_curve(model, imported=options["imported"])
        if curve.reason:
            has_more = not curve.imported and has_imported_answers(project, question)
            hint = " If the items with imported answers are a random sample, give --imported."
            raise InputError(curve.reason + hint * has_more)
        if not given:
            self.show(curve)
            return
        cut = curve.choose(**limits, of=options["of"])
        if (standing := count_standing(project, question)) and not options["replace"]:
            raise InputError(f"{counted(standing, 'model label')} would be lost: give --replace.")
        steps.accept(curve, cut, by=None, wait=True)
        self.stdout.write(
            f"{now_labelled(project, question)} At most {percent_up(cut.bound)}% of them are "
            f"wrong, and {curve.open - cut.accepted:,} are left for people."
        )

    def show(self, curve: Curve) -> None:
        rows = [
            (
                *(f"{cut.threshold:.4g}", f"{cut.calibrated:.1%}"),
                *(f"{cut.accepted:,}", f"{curve.open - cut.accepted:,}", f"{cut.error:.1%}"),
                *(f"{percent_up(curve.bound(cut, of))}%" for of in (OF_ACCEPTED, OF_CORPUS)),
            )
            for cut in curve.cuts
        ]
        for row in (_HEADINGS, *rows):
            self.stdout.write("".join(f"{cell:>12}" for cell in row))
        self.notice(
            f"{curve.model.name}, on {counted(curve.checked, 'checked item')}. "
            "Nothing is accepted until you give --max-error or --threshold."
        )


def _model_named(project: Project, question: Question, name: str | None) -> Predictor:
    if not name:
        return curves.default_model(project, question)
    if found := find_models(project, name).get(question.id):
        return found[0]
    raise InputError(f'"{name}" has no predictions for "{question.name}".')
