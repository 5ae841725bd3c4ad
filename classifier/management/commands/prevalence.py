from typing import Any

from django.core.management.base import CommandParser

from annotation.commands import IntercoderCommand, project_named
from classifier.prevalence import breakdown
from classifier.prevalence.model_choice import model_to_correct
from classifier.raters.questions import choose_question, or_all, require_question


class Command(IntercoderCommand):
    help = "Print how common each label is, corrected for a model's errors, as CSV."
    example = "intercoder prevalence hearings --model gpt --by metadata.party --against Labour"

    def add_arguments(self, parser: CommandParser) -> None:
        add = parser.add_argument
        add("slug", help="the project")
        add("--question", metavar="NAME", help="this question alone")
        add("--model", metavar="NAME", help="this model, not the one in use")
        add("--by", default="", help="document, target, year, month, day or metadata.COLUMN")
        add("--against", metavar="GROUP", help="add each group's difference from this one")
        add("--level", default="", help="of a tree: category, factor_valence, factor or valence")

    def handle(self, *, slug: str, by: str, level: str, **options: Any) -> str:
        project, name, against = project_named(slug), options["model"], options["against"]
        breakdown.check_comparison(by, against)
        choose = require_question if by or level or name else choose_question
        results = []
        for question in or_all(project.codebook, choose(project.codebook, options["question"])):
            model = model_to_correct(project, question, name) if name else None
            request = breakdown.request_for(by, level, model.pk if model else None)
            results.append(breakdown.break_down(project, question, request))
        return breakdown.as_csv(None, project, results, against)
