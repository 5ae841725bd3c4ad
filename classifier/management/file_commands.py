"""What `predict` and `evaluate` share: they learn from a file, with no project or database."""

from collections.abc import Mapping
from typing import TYPE_CHECKING, Any

from django.conf import settings
from django.core.management.base import CommandParser

from annotation.codebook import Codebook
from annotation.commands import IntercoderCommand
from annotation.errors import InputError
from annotation.formats import ReadOptions, add_read_arguments, read_codebook, read_variables
from annotation.formats.headers import is_remark
from annotation.projects.lifecycle import language_code
from classifier.learn import Evidence, embeddings, thorough
from classifier.learn.files import Labelled, labelled_in
from classifier.learn.folds import text_keys
from classifier.learn.languages import embedding_for
from classifier.thorough.files import tuned_on

if TYPE_CHECKING:
    from classifier.learn.paper import Variant


class FileCommand(IntercoderCommand):
    needs_database = False
    codebook: Codebook | None = None

    def add_arguments(self, parser: CommandParser) -> None:
        add = parser.add_argument
        add("--codebook", help="values, headlines or a file; by default, the labels in the file")
        add("--model", choices=("default", "thorough", "paper"), default="default")
        add("--principal", metavar="NAME", help="the annotator whose answers are gold")
        add = parser.add_argument_group("variants of --model paper").add_argument
        add("--k", type=int, help="how many neighbours vote (default: 25)")
        add("--weighting", choices=("vote", "iw"), help="equal votes, or by inverse distance")
        add("--instances", type=int, choices=(1, 2), help="Train 1 (default) or Train 2")
        add_read_arguments(parser)

    def read_labelled(self, file: str, options: dict[str, Any]) -> dict[str, Labelled]:
        """Return, by name, the gold of each question with labels in the file, or of the chosen."""
        self.codebook = read_codebook(options["codebook"]) if options["codebook"] else None
        reading = ReadOptions.from_arguments(options)
        variables = read_variables([file], reading, self.codebook, need="labels")
        found, notices = {}, []
        for name, variable in variables.items():
            question, is_alone = variable.question, len(variables) == 1
            if question and self.codebook and question not in self.codebook.with_labels:
                continue
            rows = variable.rows()
            if not is_alone and (not rows.has_answers or (not question and is_remark(name))):
                continue
            found[name] = labelled_in(rows, question, options["principal"])
            notices += [notice if is_alone else f"{name}: {notice}" for notice in rows.notices]
        if not found:
            raise InputError(f"{file} answers no question that takes labels.")
        for notice in notices:
            self.notice(notice)
        return found

    def paper_variant(self, options: dict[str, Any]) -> "Variant | None":
        """Return the variant of the paper's model that was asked for, or None for the default."""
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
        if options["model"] == "thorough":
            thorough.check_installed()
        return None

    def fine_tuned(self, gold: Labelled, options: dict[str, Any]) -> Evidence | None:
        """Return what --model thorough adds to the blend, or None for another model."""
        is_wanted = options["model"] == "thorough"
        return tuned_on(gold, options["language"] or "", self.notice) if is_wanted else None

    def load_embedder(
        self, golds: Mapping[str, Labelled], options: dict[str, Any]
    ) -> embeddings.Embedder | None:
        """Return the embedding model for the language that was named, or else for the gold's."""
        examples = max((gold.examples for gold in golds.values()), key=len)
        # By their hashes, so that the order of the rows does not matter.
        sample = (examples[n].text for n in text_keys(examples).argsort())
        embedder = embeddings.load(
            settings.HOME / "embeddings",
            cache=embeddings.VectorsInMemory() if len(golds) > 1 else None,
            default=embedding_for(language_code(options["language"] or ""), sample),
        )
        also = f"characters and {embedder.name}" if embedder else "and characters only"
        self.notice(f"Learning from words{',' if embedder else ''} {also}.")
        return embedder
