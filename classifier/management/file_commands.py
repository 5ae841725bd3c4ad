"""What `predict` and `evaluate` share: they learn from a file, with no project or database."""

from typing import TYPE_CHECKING, Any

from django.conf import settings
from django.core.management.base import CommandParser

from annotation.commands import IntercoderCommand
from annotation.errors import InputError
from annotation.formats import ReadOptions, add_read_arguments, read_codebook, read_rows
from classifier.learn import embeddings
from classifier.learn.files import Labelled, labelled_in

if TYPE_CHECKING:
    from classifier.learn.paper import Variant


class FileCommand(IntercoderCommand):
    needs_database = False

    def add_arguments(self, parser: CommandParser) -> None:
        add = parser.add_argument
        add("--codebook", help="values, headlines or a file; by default, the labels in the file")
        add("--model", choices=("default", "paper"), default="default")
        add("--principal", metavar="NAME", help="the annotator whose answers are gold")
        add = parser.add_argument_group("variants of --model paper").add_argument
        add("--k", type=int, help="how many neighbours vote (default: 25)")
        add("--weighting", choices=("vote", "iw"), help="equal votes, or by inverse distance")
        add("--instances", type=int, choices=(1, 2), help="Train 1 (default) or Train 2")
        add_read_arguments(parser)

    def read_labelled(self, file: str, options: dict[str, Any]) -> Labelled:
        codebook = read_codebook(options["codebook"]) if options["codebook"] else None
        rows = read_rows(file, ReadOptions.from_arguments(options), codebook, need="labels")
        labelled = labelled_in(rows, codebook, options["principal"])
        for notice in rows.notices:
            self.notice(notice)
        return labelled

    def paper_variant(self, options: dict[str, Any]) -> "Variant | None":
        """None for the default model."""
        chosen = {
            "k": options["k"],
            "weighting": options["weighting"],
            "train": options["instances"],
        }
        chosen = {name: value for name, value in chosen.items() if value is not None}
        if options["model"] == "paper":
            from classifier.learn.paper import Variant

            return Variant(**chosen)
        if chosen:
            raise InputError("--k, --weighting and --instances need --model paper.")
        return None

    def load_embedder(self) -> embeddings.Embedder | None:
        embedder = embeddings.load(settings.HOME / "embeddings")
        also = f"characters and {embedder.name}" if embedder else "and characters only"
        self.notice(f"Learning from words{',' if embedder else ''} {also}.")
        return embedder
