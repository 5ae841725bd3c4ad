import json
from typing import Any

from django.core.management.base import CommandParser

from annotation.errors import InputError
from annotation.progress import progress_bar
from classifier.evaluation import terminal
from classifier.learn.folds import text_keys
from classifier.management.file_commands import FileCommand

FEWEST = 10


class Command(FileCommand):
    help = "Cross-validate a model on a file of labelled texts. Gives the paper's tables too."
    example = "intercoder evaluate gold.csv --model paper"

    def add_arguments(self, parser: CommandParser) -> None:
        parser.add_argument("file", metavar="FILE", help="texts with labels")
        parser.add_argument("--json", action="store_true", help="print JSON")
        super().add_arguments(parser)

    def handle(self, *, file: str, **options: Any) -> None:
        variant = self.paper_variant(options)
        gold = self.read_labelled(file, options)
        if len({*text_keys(gold.examples)}) < FEWEST:
            raise InputError(f"Cross-validation needs at least {FEWEST} different labelled texts.")
        data = gold.codebook, gold.examples, gold.answers
        if variant:
            from classifier.learn.paper_tables import tables

            with progress_bar() as show:
                details = tables(*data, gold.others, variant=variant, progress=show)
            scores = details.pop("scores")
        else:
            from classifier.learn.trainer import train

            embedder = self.load_embedder()
            with progress_bar() as show:
                trained = train(*data, embedder=embedder, progress=show)
            scores, model = trained.scores, trained.model
            details = {
                "embedding": model.embedding,
                "weights": model.weights,
                "curve": trained.curve,
            }
        result = {"model": options["model"], **scores, **details}
        self.stdout.write(
            json.dumps(result, indent=2) if options["json"] else terminal.render(result)
        )
