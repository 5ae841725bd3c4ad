import codecs
import csv
import sys
from collections import defaultdict
from collections.abc import Iterable, Sequence
from functools import cache, partial
from typing import TYPE_CHECKING, Any

from django.conf import settings
from django.core.management.base import CommandParser

from annotation.codebook import LabelIds, Question, fold
from annotation.codebook.levels import levels
from annotation.errors import InputError
from annotation.formats import ReadOptions, Rows, read_rows
from annotation.formats.files.formulas import escape
from annotation.progress import Progress, progress_bar
from annotation.words import printable
from classifier.learn import Evidence, Example, embeddings, model_file
from classifier.learn.embeddings import Embedder
from classifier.learn.files import Labelled, examples_in
from classifier.management.file_commands import FileCommand

if TYPE_CHECKING:
    from classifier.learn.model import Model
    from classifier.learn.paper import Variant

# An answer with its confidence, or None where the question is not asked.
Labelling = tuple[LabelIds, float] | None
ByQuestion = dict[str, tuple[Question, Sequence[Labelling]]]
FOR_TRAINING = ("codebook", "model", "principal", "k", "weighting", "instances")
FOR_BOTH_FILES = ("item", "text", "document", "target", "encoding", "no_header")


class Command(FileCommand):
    help = (
        "Label a file, with another's gold or a saved model. Writes CSV: item, label, confidence."
    )
    example = "intercoder predict --train gold.csv --input texts.csv > predictions.csv"

    def add_arguments(self, parser: CommandParser) -> None:
        source = parser.add_mutually_exclusive_group(required=True)
        source.add_argument("--train", metavar="FILE", help="texts with labels")
        source.add_argument("--from", metavar="FILE", help="a model, from export --what model")
        parser.add_argument("--input", required=True, metavar="FILE", help="texts to label")
        parser.add_argument(
            "--levels", action="store_true", help="add a column for each level of a tree"
        )
        super().add_arguments(parser)

    def handle(self, **options: Any) -> None:
        rows, made = self.from_saved(options) if options["train"] is None else self.learn(options)
        columns: list[tuple[str, list[str]]] = []
        answers: dict[int, list[LabelIds | None]] = {}
        for name, (question, found) in made.items():
            if self.codebook:
                found = _where_asked(question, found, answers)
                answers[question.id] = [one and one[0] for one in found]
            prefix = "" if len(made) == 1 else f"{name}_"
            columns.append((name if prefix else "label", _cells(question, found)))
            confidences = [f"{one[1]:.4f}" if one else "" for one in found]
            columns.append((f"{prefix}confidence", confidences))
            for level_name, level in levels(question).items() if options["levels"] else ():
                coarser = [one and (level.project(one[0]), one[1]) for one in found]
                columns.append((prefix + level_name, _cells(level.question, coarser)))

        writer = csv.writer(codecs.getwriter("utf-8")(sys.stdout.buffer), lineterminator="\n")
        writer.writerow(["item", *(escape(header) for header, _ in columns)])
        for item, number in zip(rows.item.cells(), rows.item_index.tolist(), strict=True):
            writer.writerow([escape(item), *(cells[number] for _, cells in columns)])

    def read_inputs(
        self, options: dict[str, Any], learnt: Iterable[list[Example]]
    ) -> tuple[Rows, list[Example]]:
        reading = ReadOptions.from_arguments({name: options[name] for name in FOR_BOTH_FILES})
        rows = read_rows(options["input"], reading, need="texts")
        inputs = examples_in(rows)
        for notice in rows.notices:
            self.notice(notice)
        has_targets = any(one.target for examples in learnt for one in examples)
        if has_targets != any(one.target for one in inputs):
            self.notice("Only one of the two files has targets, so expect poor predictions.")
        return rows, inputs

    def from_saved(self, options: dict[str, Any]) -> tuple[Rows, ByQuestion]:
        """Label the inputs with the models of a file."""
        given = [name for name in FOR_TRAINING if options[name] not in (None, "", "default")]
        if given:
            raise InputError(f"--{given[0]} goes only with --train: a saved model is trained.")
        saved = model_file.read(options["from"])
        self.codebook, models = saved.codebook, saved.models
        if options["question"]:
            id = saved.codebook.question(options["question"]).id
            if id not in models:
                raise InputError(f'The file has no model for "{options["question"]}".')
            models = {id: models[id]}
        rows, inputs = self.read_inputs(options, (model.examples for model in models.values()))
        vectors = embeddings.VectorsInMemory() if len(models) > 1 else None
        load = cache(partial(embeddings.load, settings.HOME / "embeddings", cache=vectors))
        made: ByQuestion = {}
        for id, model in models.items():
            question = saved.codebook.by_id[id]
            embedder = load(default=model.embedding) if model.digest else None
            if not model.fits(embedder):
                raise InputError(
                    f"This model needs the embedding model {printable(model.embedding[:200])}, as "
                    f"it was in training: give its name or folder in {embeddings.SETTING}."
                )
            with progress_bar() as show:
                found = _label(model, inputs, embedder, show)
            made[question.name] = question, [(question.resolve(one), sure) for one, sure in found]
        return rows, made

    def learn(self, options: dict[str, Any]) -> tuple[Rows, ByQuestion]:
        """Label the inputs with models that learn from the training file."""
        variant = self.paper_variant(options)
        golds = self.read_labelled(options["train"], options)
        rows, inputs = self.read_inputs(options, (gold.examples for gold in golds.values()))
        embedder = None if variant else self.load_embedder(golds, options)
        made: ByQuestion = {}
        for name, gold in golds.items():
            evidence, own_name = self.fine_tuned(gold, options), name if len(golds) > 1 else ""
            found = self.label_inputs(gold, inputs, variant, embedder, evidence, own_name)
            made[name] = gold.question, found
        return rows, made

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

    with progress_bar() as show:
        data = gold.question, gold.examples, gold.answers
        model = train(*data, embedder=embedder, evidence=evidence, progress=show, curve=False).model
        return _label(model, inputs, embedder, show)


def _label(
    model: "Model", inputs: list[Example], embedder: Embedder | None, show: Progress
) -> list[tuple[LabelIds, float]]:
    found: list[tuple[LabelIds, float]] = []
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
