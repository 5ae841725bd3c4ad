"""Scores the thorough model beside the quick one, or compares its settings.

`--compare` holds out a fifth of the training part, so settings are never chosen on the test part.
"""

import random
import time
from collections import Counter
from dataclasses import replace
from pathlib import Path

import numpy as np

from benchmarks import corpora
from benchmarks.corpora import Corpus
from classifier.learn import Floats, Prediction
from classifier.learn.embeddings import Embedder
from classifier.learn.folds import assign_folds
from classifier.learn.scores import indicators, score
from classifier.learn.thorough import SECOND, Recipe, default_recipe
from classifier.learn.thorough.tuning import fine_tune, fitted_here
from classifier.learn.trainer import Trained, train

IDEAS = ("definitions", "context", "neighbours", "soft_labels", "two_encoders")
# The ideas that a corpus has the data for, besides those that need none.
NEEDS = {"definitions": "valueeval", "context": "valueeval", "soft_labels": "cebab"}


def read(name: str, data: Path) -> tuple[Corpus, Corpus]:
    readers = {"sentfin": corpora.sentfin, "cebab": corpora.cebab_stars, "valueeval": _valueeval}
    return readers[name](data)


def _valueeval(data: Path) -> tuple[Corpus, Corpus]:
    """With the labels' definitions."""
    gold, test = corpora.valueeval(data)
    question = corpora.valueeval_question(data, gold.question)
    return replace(gold, question=question), replace(test, question=question)


def with_conclusions(corpus: Corpus) -> Corpus:
    """A premise's context is the conclusion that it argues about."""
    return replace(corpus, examples=[replace(e, before=e.document) for e in corpus.examples])


def cebab_votes(data: Path, corpus: Corpus) -> Floats:
    texts = {row["item_id"]: row["text"] for row in corpora._rows(data / "cebab/texts.csv")}
    stars = corpora._rows(data / "cebab/stars.csv")
    counts = Counter((texts.get(row["item_id"]), row["label"]) for row in stars)
    names = [*(label.node.name for label in corpus.question.labels), None]
    votes = np.array([[counts[e.text, name] for name in names] for e in corpus.examples])  # type: ignore[index]
    return (votes / votes.sum(axis=1, keepdims=True)).astype(np.float32)


def with_idea(recipe: Recipe, idea: str, second: str) -> Recipe:
    if idea == "two_encoders":
        return replace(recipe, encoders=(*recipe.encoders, second))
    return replace(recipe, **{idea: 0.5 if idea == "soft_labels" else True})  # type: ignore[arg-type]


def measure(
    name: str,
    gold: Corpus,
    test: Corpus,
    embedder: Embedder | None,
    recipe: Recipe | None = None,
    votes: Floats | None = None,
) -> list[Prediction]:
    start, data = time.process_time(), (gold.question, gold.examples, gold.answers)
    began = time.monotonic()
    evidence = fine_tune(*data, recipe, votes=votes) if recipe else None
    trained = train(*data, embedder=embedder, curve=False, evidence=evidence)
    took = f"{time.monotonic() - began:.0f} s, with {time.process_time() - start:.0f} s of CPU"
    print(f"{name}: trained in {took}; {_held_out(trained)}", flush=True)
    start = time.process_time()
    made = list(trained.model.predict(test.examples, embedder))
    rate = len(made) / (time.process_time() - start)
    found = score(test.question, test.answers, [one.answer for one in made])
    print(
        f"{name}: accuracy {found['accuracy']:.3f}, F {found['f']:.3f}, calibration error "
        f"{calibration_error(made, test):.3f}, log loss {log_loss(made, test):.4f}, "
        f"{rate:.1f} items a CPU second",
        flush=True,
    )
    return made


def _held_out(trained: Trained) -> str:
    weights = ", ".join(f"{name} {one:.2f}" for name, one in trained.model.weights.items() if one)
    scores = trained.scores
    return f"held out, accuracy {scores['accuracy']:.3f} and F {scores['f']:.3f}; {weights}"


def _right(made: list[Prediction], test: Corpus) -> np.ndarray:
    """The share of each answer's labels that are right."""
    pairs = zip(made, test.answers, strict=True)
    return np.array([np.isin(one.answer or [0], gold or [0]).mean() for one, gold in pairs])


def calibration_error(made: list[Prediction], test: Corpus) -> float:
    sure, right = np.array([one.confidence for one in made]), _right(made, test)
    tenths = np.array_split(np.argsort(sure), 10)
    return float(np.mean([abs(sure[some].mean() - right[some].mean()) for some in tenths]))


def log_loss(made: list[Prediction], test: Corpus) -> float:
    """It tells close settings apart better than F, which rare labels make noisy."""
    chances = np.array([one.probabilities for one in made])
    gold = indicators(test.question, test.answers)
    right = 1 - abs(gold - chances) if test.question.multiple else chances[gold]
    return float(-np.log(right.clip(1e-6)).mean())


def at_most(corpus: Corpus, size: int | None) -> Corpus:
    count = len(corpus.examples)
    return corpus.take(random.Random(0).sample(range(count), min(size or count, count)))


def main() -> None:
    parser = corpora.parser(__doc__)
    add = parser.add_argument
    add("corpus", choices=("sentfin", "valueeval", "cebab"))
    add("--examples", type=int, metavar="N", help="learn from a fixed draw of N")
    add("--scored", type=int, metavar="N", help="score on a fixed draw of N")
    add("--compare", nargs="*", choices=IDEAS, help="these ideas, or all that the corpus allows")
    add("--second", default=SECOND, help="the other encoder of two_encoders")
    add("--epochs", type=int)
    add("--rate", type=float)
    add("--frozen", type=float, help="the share of layers; by default, what fits in time")
    add("--folds", type=int, default=Recipe.folds)
    given = parser.parse_args()
    allowed = [idea for idea in IDEAS if NEEDS.get(idea, given.corpus) == given.corpus]
    if lacking := set(given.compare or ()) - set(allowed):
        parser.error(f"{given.corpus} has no data for {', '.join(sorted(lacking))}")
    embedder = corpora.embedder(given)
    gold, test = read(given.corpus, given.data)
    # Ideas are compared with one encoder, since a second is one of them.
    recipe = default_recipe(multiple=gold.question.multiple and given.compare is None)
    recipe = replace(recipe, epochs=given.epochs, rate=given.rate, folds=given.folds)
    if given.compare is not None:
        held = assign_folds(gold.examples, 5) == 0
        gold, test = gold.take(np.flatnonzero(~held)), gold.take(np.flatnonzero(held))
    gold, test = at_most(gold, given.examples), at_most(test, given.scored)
    recipe = fitted_here(recipe, gold.examples)
    if given.frozen is not None:
        recipe = replace(recipe, frozen=given.frozen)
    print(
        f"{len(gold.examples):,} examples, scored on {len(test.examples):,}; {recipe.name}, "
        f"with {recipe.frozen:.0%} of its layers frozen"
    )
    quick = measure("quick", gold, test, embedder)
    gain = _right(measure("thorough", gold, test, embedder, recipe), test) - _right(quick, test)
    margin = 1.96 * gain.std() / np.sqrt(len(gain))
    print(f"Gain in the share of labels that are right: {gain.mean():.3f} ± {margin:.3f}")
    for idea in () if given.compare is None else given.compare or allowed:
        parts = map(with_conclusions, (gold, test)) if idea == "context" else (gold, test)
        votes = cebab_votes(given.data, gold) if idea == "soft_labels" else None
        own_gold, own_test = parts
        measure(idea, own_gold, own_test, embedder, with_idea(recipe, idea, given.second), votes)


if __name__ == "__main__":
    main()
