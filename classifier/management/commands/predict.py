import codecs
import csv
import sys
from collections import defaultdict
from collections.abc import Sequence
from functools import cache
from typing import TYPE_CHECKING, Any

from django.core.management.base import CommandParser

from annotation.codebook import LabelIds, Question, fold
from annotation.codebook.levels import levels
from annotation.formats import ReadOptions, read_rows
from annotation.formats.files.formulas import escape
from annotation.progress import progress_bar
from classifier.learn import Evidence, Example
from classifier.learn.embeddings import Embedder
from classifier.learn.files import Labelled, examples_in
from classifier.management.file_commands import FileCommand

if TYPE_CHECKING:
    from classifier.learn.paper import Variant

# An answer with its confidence, or None where the question is not asked.
Labelling = tuple[LabelIds, float] | None
FOR_BOTH_FILES = ("item", "text", "document", "target", "encoding", "no_header")


class Command(FileCommand):
    help = "Learn from one file and label another. Writes CSV: item, label, confidence."
    example = "intercoder predict --train gold.csv --input texts.csv > predictions.csv"

    def add_arguments(self, parser: CommandParser) -> None:
        parser.add_argument("--train", required=True, metavar="FILE", help="texts with labels")
        parser.add_argument("--input", required=True, metavar="FILE", help="texts to label")
        parser.add_argument(
            "--levels", action="store_true", help="add a column for each level of a tree"
        )
        super().add_arguments(parser)

    def handle(self, **options: Any) -> None:
        variant = self.paper_variant(options)
        golds = self.read_labelled(options["train"], options)
        reading = ReadOptions.from_arguments({name: options[name] for name in FOR_BOTH_FILES})
        rows = read_rows(options["input"], reading, need="texts")
        inputs, is_alone = examples_in(rows), len(golds) == 1
        for notice in rows.notices:
            self.notice(notice)
        has_targets = any(one.target for gold in golds.values() for one in gold.examples)
        if has_targets != any(one.target for one in inputs):
            self.notice("Only one of the two files has targets, so expect poor predictions.")

        embedder = None if variant else self.load_embedder(for_several=not is_alone)
        columns: list[tuple[str, list[str]]] = []
        answers: dict[int, list[LabelIds | None]] = {}
        for name, gold in golds.items():
            evidence, own_name = self.fine_tuned(gold, options), "" if is_alone else name
            found = self.label_inputs(gold, inputs, variant, embedder, evidence, own_name)
            if self.codebook:
                found = _where_asked(gold.question, found, answers)
                answers[gold.question.id] = [one and one[0] for one in found]
            prefix = "" if is_alone else f"{name}_"
            columns.append(("label" if is_alone else name, _cells(gold.question, found)))
            confidences = [f"{one[1]:.4f}" if one else "" for one in found]
            columns.append((f"{prefix}confidence", confidences))
            for level_name, level in levels(gold.question).items() if options["levels"] else ():
                coarser = [one and (level.project(one[0]), one[1]) for one in found]
                columns.append((prefix + level_name, _cells(level.question, coarser)))

        writer = csv.writer(codecs.getwriter("utf-8")(sys.stdout.buffer), lineterminator="\n")
        writer.writerow(["item", *(escape(header) for header, _ in columns)])
        for item, number in zip(rows.item.cells(), rows.item_index.tolist(), strict=True):
            writer.writerow([escape(item), *(cells[number] for _, cells in columns)])

    def label_inputs(
        self,
        gold: Labelled,
        inputs: list[Example],
        variant: "Variant | None",
        embedder: Embedder | None,
        evidence: Evidence | None,
        name: str,
    ) -> Sequence[Labelling]:
        if variant:
            from classifier.learn.paper import predict

            found = predict(gold.question, gold.examples, gold.answers, inputs, variant)
        else:
            found = _predict(gold, inputs, embedder, evidence)
        if known := known_answers(gold, inputs):
            self.notice(
                f"{name and name + ': '}Texts in both files ({len(known):,}) keep their gold; "
                "to score the model, use evaluate."
            )
        return [(known[n], 1.0) if n in known else one for n, one in enumerate(found)]


def _predict(
    gold: Labelled, inputs: list[Example], embedder: Embedder | None, evidence: Evidence | None
) -> list[tuple[LabelIds, float]]:
    from classifier.learn.trainer import train

    found: list[tuple[LabelIds, float]] = []
    with progress_bar() as show:
        data = gold.question, gold.examples, gold.answers
        model = train(*data, embedder=embedder, evidence=evidence, progress=show, curve=False).model
        for prediction in model.predict(inputs, embedder):
            if len(found) % 1000 == 0:
                show("Labelling", len(found) / len(inputs))
            found.append((prediction.answer, prediction.confidence))
    return found


def _where_asked(
    question: Question, found: Sequence[Labelling], earlier: dict[int, list[LabelIds | None]]
) -> Sequence[Labelling]:
    """Drop each prediction that those for the earlier questions rule out."""
    conditions = [one for one in question.ask_if if one.question in earlier]
    return [
        made if all(one.is_met(earlier[one.question][n]) for one in conditions) else None
        for n, made in enumerate(found)
    ]


def _cells(question: Question, found: Sequence[Labelling]) -> list[str]:
    cell = cache(lambda answer: escape(question.format(answer)))
    return [cell(one[0]) if one else "" for one in found]


def known_answers(gold: Labelled, inputs: list[Example]) -> dict[int, LabelIds]:
    """Return, by input, the one answer that gold gives its text and target. No model uses it."""
    given = defaultdict(set)
    for example, answer in zip(gold.examples, gold.answers, strict=True):
        given[fold(example.text), fold(example.target)].add(answer)
    found = (given.get((fold(one.text), fold(one.target)), set()) for one in inputs)
    return {n: min(answers) for n, answers in enumerate(found) if len(answers) == 1}
