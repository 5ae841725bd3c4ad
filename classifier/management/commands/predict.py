import codecs
import csv
import sys
from collections import defaultdict
from typing import Any

from django.core.management.base import CommandParser

from annotation.codebook import LabelIds, fold
from annotation.formats import ReadOptions, read_rows
from annotation.formats.formulas import escape
from annotation.progress import progress_bar
from classifier.learn import Example
from classifier.learn.files import Labelled, examples_in
from classifier.management.file_commands import FileCommand

FOR_BOTH_FILES = ("item", "text", "document", "target", "encoding", "no_header")


class Command(FileCommand):
    help = "Learn from one file and label another. Writes CSV: item, label, confidence."
    example = "intercoder predict --train gold.csv --input texts.csv > predictions.csv"

    def add_arguments(self, parser: CommandParser) -> None:
        parser.add_argument("--train", required=True, metavar="FILE", help="texts with labels")
        parser.add_argument("--input", required=True, metavar="FILE", help="texts to label")
        super().add_arguments(parser)

    def handle(self, **options: Any) -> None:
        variant = self.paper_variant(options)
        gold = self.read_labelled(options["train"], options)
        reading = ReadOptions.from_arguments({name: options[name] for name in FOR_BOTH_FILES})
        rows = read_rows(options["input"], reading, gold.codebook, need="texts")
        inputs = examples_in(rows)
        for notice in rows.notices:
            self.notice(notice)
        if any(e.target for e in gold.examples) != any(e.target for e in inputs):
            self.notice("Only one of the two files has targets, so expect poor predictions.")

        if variant:
            from classifier.learn.paper import predict

            found = predict(gold.codebook, gold.examples, gold.answers, inputs, variant)
        else:
            found = self.predict(gold, inputs)
        if known := known_answers(gold, inputs):
            found = [(known[n], 1.0) if n in known else one for n, one in enumerate(found)]
            self.notice(
                f"Texts in both files ({len(known):,}) keep their gold; "
                "to score the model, use evaluate."
            )
        cells = {answer: escape(gold.codebook.format(answer)) for answer in {a for a, _ in found}}
        writer = csv.writer(codecs.getwriter("utf-8")(sys.stdout.buffer), lineterminator="\n")
        writer.writerow(["item", "label", "confidence"])
        for item, number in zip(rows.item.cells(), rows.item_index.tolist(), strict=True):
            answer, confidence = found[number]
            writer.writerow([escape(item), cells[answer], f"{confidence:.4f}"])

    def predict(self, gold: Labelled, inputs: list[Example]) -> list[tuple[LabelIds, float]]:
        from classifier.learn.trainer import train

        embedder = self.load_embedder()
        found: list[tuple[LabelIds, float]] = []
        with progress_bar() as show:
            model = train(
                gold.codebook,
                gold.examples,
                gold.answers,
                embedder=embedder,
                progress=show,
                curve=False,
            ).model
            for prediction in model.predict(inputs, embedder):
                if len(found) % 1000 == 0:
                    show("Labelling", len(found) / len(inputs))
                found.append((prediction.answer, prediction.confidence))
        return found


def known_answers(gold: Labelled, inputs: list[Example]) -> dict[int, LabelIds]:
    """By input, the one answer that gold gives its text and target. A model would not use it."""
    given = defaultdict(set)
    for example, answer in zip(gold.examples, gold.answers, strict=True):
        given[fold(example.text), fold(example.target)].add(answer)
    found = (given.get((fold(one.text), fold(one.target)), set()) for one in inputs)
    return {n: min(answers) for n, answers in enumerate(found) if len(answers) == 1}
