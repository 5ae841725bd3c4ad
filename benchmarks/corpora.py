"""The public corpora of the classifier's benchmarks, read from a data folder."""

import argparse
import csv
import dbm
import json
from collections import Counter, defaultdict
from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from pathlib import Path
from typing import Any

from annotation.codebook import LabelIds, Question
from annotation.codebook.question_spec import from_names, question_from_spec
from classifier.learn import Example, Prediction, embeddings
from classifier.learn.trainer import Trained, train


@dataclass
class Corpus:
    question: Question
    examples: list[Example]
    answers: list[LabelIds]

    def take(self, chosen: Any) -> "Corpus":
        return Corpus(
            self.question, [self.examples[i] for i in chosen], [self.answers[i] for i in chosen]
        )

    def train(self, embedder: embeddings.Embedder | None) -> Trained:
        return train(self.question, self.examples, self.answers, embedder=embedder, curve=False)

    def predict(self, test: "Corpus", embedder: embeddings.Embedder | None) -> list[Prediction]:
        return list(self.train(embedder).model.predict(test.examples, embedder))


class Vectors:
    """Embeddings in memory, and in a file too if one is named."""

    def __init__(self, file: str | None) -> None:
        self.store: Any = dbm.open(file, "c") if file else {}  # noqa: SIM115

    def get_many(self, keys: Sequence[str]) -> Mapping[str, bytes]:
        return {key: self.store[key] for key in keys if key in self.store}

    def set_many(self, entries: Mapping[str, bytes]) -> None:
        for key, vector in entries.items():
            self.store[key] = vector


def parser(description: str | None) -> argparse.ArgumentParser:
    made = argparse.ArgumentParser(description=description)
    made.add_argument("data", type=Path, help="the folder that holds a folder for each corpus")
    made.add_argument("--cache", help="a file that keeps embeddings between runs")
    return made


def embedder(arguments: argparse.Namespace) -> embeddings.Embedder | None:
    found = embeddings.load(cache=Vectors(arguments.cache))
    print("Embeddings:", found.name if found else "none")
    return found


def _rows(path: Path) -> list[dict[str, str]]:
    with path.open(encoding="utf-8", newline="") as file:
        return list(csv.DictReader(file, delimiter="\t" if path.suffix == ".tsv" else ","))


def _corpus(examples: list[Example], names: list[list[str]]) -> Corpus:
    multiple = any(len(some) > 1 for some in names)
    question = from_names({name for some in names for name in some}, multiple=multiple)
    return Corpus(question, examples, [question.answer(some) for some in names])


def _split(corpus: Corpus, in_test: list[bool]) -> tuple[Corpus, Corpus]:
    train, test = ([i for i, side in enumerate(in_test) if side == s] for s in (False, True))
    return corpus.take(train), corpus.take(test)


def valueeval(data: Path) -> tuple[Corpus, Corpus]:
    """Premises only, with their conclusion as the document: the training and validation parts."""
    examples, names, in_test = [], [], []
    for part in ("training", "validation"):
        arguments = _rows(data / f"valueeval/arguments-{part}.tsv")
        examples += [Example(row["Premise"], document=row["Conclusion"]) for row in arguments]
        labels = _rows(data / f"valueeval/labels-{part}.tsv")
        names += [[name for name, cell in row.items() if cell == "1"] for row in labels]
        in_test += [part == "validation"] * len(arguments)
    return _split(_corpus(examples, names), in_test)


def valueeval_question(data: Path, plain: Question) -> Question:
    """The same labels, with the corpus's finer values as definitions and its example phrases."""
    values = json.loads((data / "valueeval/value-categories.json").read_bytes())
    labels = [
        {
            "name": label.name,
            "definition": ". ".join(values[label.name]),
            "examples": [phrase for phrases in values[label.name].values() for phrase in phrases],
        }
        for label in plain.labels
    ]
    return question_from_spec({"labels": labels, "multiple": True})


def cebab_stars(data: Path) -> tuple[Corpus, Corpus]:
    """Each review's commonest rating, in a tree. Rewrites of one review share a document."""
    groups = {"Bad": ["1", "2"], "Mixed": ["3"], "Good": ["4", "5"]}
    question = question_from_spec({"labels": [{"name": n, "labels": s} for n, s in groups.items()]})
    votes: dict[str, Counter[str]] = defaultdict(Counter)
    for row in _rows(data / "cebab/stars.csv"):
        votes[row["item_id"]][row["label"]] += 1
    rows = [row for row in _rows(data / "cebab/texts.csv") if row["item_id"] in votes]
    examples = [Example(row["text"], document=row["item_id"].split("_")[0]) for row in rows]
    answers = [question.answer([votes[row["item_id"]].most_common(1)[0][0]]) for row in rows]
    in_test = [int(example.document) % 5 == 0 for example in examples]
    return _split(Corpus(question, examples, answers), in_test)


def sentfin(data: Path) -> tuple[Corpus, Corpus]:
    """The test part is every headline whose id is divisible by 5."""
    rows = _rows(data / "sentfin/headline-target.csv")
    examples = [Example(row["headline"], row["target"]) for row in rows]
    corpus = _corpus(examples, [[row["valence"]] for row in rows])
    return _split(corpus, [int(row["headline_id"]) % 5 == 0 for row in rows])


def brighter(data: Path, language: str) -> tuple[Corpus, Corpus]:
    """The emotions that most annotators marked. The test part is every fifth text."""
    emotions: dict[str, list[str]] = defaultdict(list)
    for row in _rows(data / f"brighter/{language}_individuals.csv"):
        votes = [float(v) > 0 for name, v in row.items() if name.startswith("annotator") and v]
        marked = 2 * sum(votes) > len(votes) and row["emotion"] != "neutral"
        emotions[row.get("text") or row["text_content"]] += [row["emotion"]] * marked
    corpus = _corpus(list(map(Example, emotions)), list(emotions.values()))
    return _split(corpus, [number % 5 == 0 for number in range(len(emotions))])
