import json
from typing import TYPE_CHECKING, Any

from django.core.management.base import CommandParser

from annotation.errors import InputError
from annotation.progress import Progress, progress_bar
from classifier.evaluation import terminal
from classifier.learn import Evidence
from classifier.learn.embeddings import Embedder
from classifier.learn.files import Labelled
from classifier.learn.folds import text_keys
from classifier.management.file_commands import FileCommand

if TYPE_CHECKING:
    from classifier.learn.paper import Variant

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
        golds = self.read_labelled(file, options)
        for name, gold in golds.items():
            if len({*text_keys(gold.examples)}) < FEWEST:
                fewer = f', and "{name}" has fewer' if len(golds) > 1 else ""
                raise InputError(
                    f"Cross-validation needs at least {FEWEST} different labelled texts{fewer}."
                )
        embedder = None if variant else self.load_embedder(golds, options)
        results = {}
        for name, gold in golds.items():
            evidence = self.fine_tuned(gold, options)
            with progress_bar() as show:
                found = (
                    _paper(gold, variant, show)
                    if variant
                    else _default(gold, embedder, evidence, show)
                )
            results[name] = {"model": options["model"], **found}
        (first, *others) = results.values()
        if options["json"]:
            self.stdout.write(json.dumps({"questions": results} if others else first, indent=2))
        elif others:
            self.stdout.write(terminal.render_overview(results))
        else:
            self.stdout.write(terminal.render(first, gold.question))


def _paper(gold: Labelled, variant: "Variant", progress: Progress) -> dict[str, Any]:
    from classifier.learn.paper_tables import tables

    found = tables(
        gold.question, gold.examples, gold.answers, gold.others, variant=variant, progress=progress
    )
    return {**found.pop("scores"), **found}


def _default(
    gold: Labelled, embedder: Embedder | None, evidence: Evidence | None, progress: Progress
) -> dict[str, Any]:
    from classifier.learn.trainer import train

    trained = train(
        gold.question,
        gold.examples,
        gold.answers,
        embedder=embedder,
        evidence=evidence,
        progress=progress,
    )
    model = trained.model
    return trained.scores | {
        "embedding": model.embedding,
        "weights": model.weights,
        "curve": trained.curve,
    }
