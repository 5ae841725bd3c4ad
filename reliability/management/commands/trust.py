from typing import Any

from django.core.management.base import CommandParser

from annotation.commands import IntercoderCommand, project_named
from annotation.errors import InputError
from annotation.formats.headers import listing
from annotation.words import printable
from classifier.evaluation.jobs import compare_all
from classifier.raters.questions import choose_question, or_all
from reliability.report import Json, text
from reliability.report.packed import dumps
from reliability.trust import sections as tables
from reliability.trust.project_models import assess_all, live_models
from reliability.trust.terminal import verdict_blocks
from reliability.trust.verdict import add_epsilon_argument, check_epsilon


class Command(IntercoderCommand):
    help = "Say whether each of a project's models can replace an annotator."
    example = "intercoder trust hearings --model gpt --epsilon 0.2"

    def add_arguments(self, parser: CommandParser) -> None:
        parser.add_argument("slug", help="the project")
        parser.add_argument("--model", metavar="NAME", help="this model alone")
        parser.add_argument("--question", metavar="NAME", help="this question alone")
        add_epsilon_argument(parser)
        parser.add_argument("--json", action="store_true", help="print every figure as JSON")

    def handle(self, *, slug: str, model: str | None, epsilon: float, **options: Any) -> str:
        check_epsilon(epsilon)
        project = project_named(slug)
        question = choose_question(project.codebook, options["question"])
        questions = or_all(project.codebook, question)
        live = live_models(project, question)
        if not (names := list(dict.fromkeys(live.values_list("name", flat=True)))):
            raise InputError("There is no model yet: train one, or load a model's predictions.")
        if model and model not in names:
            raise InputError(f'There is no model "{model[:60]}"; there are {listing(names)}.')
        compare_all(project)
        chosen = live.filter(name=model) if model else live
        found = {
            one.name: {"models": assess_all(chosen.filter(question=one.id), epsilon)}
            for one in questions
        }
        if options["json"]:
            return dumps(found[question.name] if question else {"questions": found})
        return "\n\n".join(
            block
            for name, report in found.items()
            if report["models"]
            for block in [f"QUESTION {printable(name)}"] * (not question) + _blocks(report)
        )


def _blocks(report: Json) -> list[str]:
    shown = (table for part in tables.PARTS for table in part(report) if table.rows)
    return verdict_blocks(report, text.wrap) + [
        table.text(max_rows=len(table.rows), max_columns=len(table.columns)) for table in shown
    ]
