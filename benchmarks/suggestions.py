"""Scores the default suggester and the first paper's kNN on held-out parts of public corpora."""

import random
import resource
import time
from dataclasses import replace

import numpy as np

from annotation.codebook.question_spec import from_names
from annotation.codebook.spec import builtin_codebook
from benchmarks import corpora
from benchmarks.corpora import Corpus
from classifier.learn import embeddings, paper, storage
from classifier.learn.embeddings import Embedder
from classifier.learn.features import descriptions
from classifier.learn.scores import indicators, score
from classifier.learn.trainer import train


def compare(name: str, gold: Corpus, test: Corpus, embedder: Embedder | None) -> None:
    question = gold.question
    predictions = gold.predict(test, embedder)
    given = [prediction.answer for prediction in predictions]
    baseline = paper.predict(question, gold.examples, gold.answers, test.examples)
    ours = score(question, test.answers, given)
    theirs = score(question, test.answers, [answer for answer, _ in baseline])
    key = "f" if question.multiple else "accuracy"
    ratios = [label["predicted"] / max(label["gold"], 1) for label in ours["labels"].values()]
    truth, guess = indicators(question, test.answers), indicators(question, given)
    hits = (truth & guess).sum(axis=1) / np.maximum(guess.sum(axis=1), 1)
    right = np.where(guess.any(axis=1), hits, ~truth.any(axis=1))
    confidence = np.array([prediction.confidence for prediction in predictions])
    tenths = np.array_split(np.argsort(confidence), 10)
    gap = np.mean([abs(confidence[some].mean() - right[some].mean()) for some in tenths])
    print(
        f"{name}: {key} {ours[key]:.3f} (the paper's kNN {theirs[key]:.3f}), "
        f"macro F1 {ours['macro_f1']:.3f}, calibration error {gap:.3f}, "
        f"{sum(0.67 <= ratio <= 1.5 for ratio in ratios)} of {len(ratios)} labels given "
        "0.67 to 1.5 times as often as in gold",
        flush=True,
    )


def cold_start(test: Corpus, embedder: Embedder | None) -> None:
    truth = indicators(test.question, test.answers)
    predictions = test.take([]).predict(test, embedder)
    shown = np.array([prediction.suggest for prediction in predictions])
    given = indicators(test.question, [prediction.answer for prediction in predictions])[shown]
    print(
        f"ValueEval from definitions alone: suggests on {shown.mean():.0%} of items, and "
        f"{truth[shown][given].mean():.0%} of its labels are right (at random: {truth.mean():.0%})"
    )


def back_off(gold: Corpus, test: Corpus, embedder: Embedder | None) -> None:
    pairs = list(zip(gold.predict(test, embedder), test.answers, strict=True))
    whole = [made.answer == answer for made, answer in pairs if made.suggest]
    partial = [answer[0] in made.partial.labels for made, answer in pairs if made.partial]
    print(
        f"CEBaB stars as a tree: a label for {len(whole)} and a group for {len(partial)} of "
        f"{len(pairs)} items, {np.mean(whole + partial):.0%} right "
        f"(always a label: {np.mean([made.answer == answer for made, answer in pairs]):.0%})"
    )


def cost(
    source: Corpus, size: int, embedder: Embedder | None, *, tree: bool, labels: int, each: int
) -> None:
    """Copies differ by a word, and share their embedding, so that none needs embedding anew."""
    draw = random.Random(0)
    some = source.take(draw.choices(range(len(source.examples)), k=size))
    if tree or labels:
        names = [f"Label {number}" for number in range(labels)]
        headlines = builtin_codebook("headlines").question()
        question = from_names(names, multiple=each > 1) if labels else headlines
        ids = [label.id for label in question.labels]
        answers = [tuple(sorted(draw.sample(ids, each))) for _ in range(size)]
        some = Corpus(question, some.examples, answers)
    examples = [replace(e, text=f"{e.text} \n{n}") for n, e in enumerate(some.examples)]
    if embedder:
        embed = embedder.embed
        embed([*some.examples, *(text for _, text in descriptions(some.question))])
        embedder.embed = lambda examples, progress=None: embed(  # type: ignore[method-assign]
            [replace(e, text=e.text.partition(" \n")[0]) for e in examples]
        )
    start = time.perf_counter()
    model = train(some.question, examples, some.answers, embedder=embedder).model
    trained = time.perf_counter()
    new = [replace(e, text=f"{e.text}x") for e in examples[:10_000]]
    count = sum(1 for _ in model.predict(new, embedder))
    print(
        f"{size:,} examples, {len(some.question.labels)} labels, once embedded: trained in "
        f"{trained - start:.0f} s, labels {count / (time.perf_counter() - trained):.0f} "
        f"items/s, stored in {len(storage.to_bytes(model)) / 1e6:.0f} MB, "
        f"peak memory {resource.getrusage(resource.RUSAGE_SELF).ru_maxrss / 1e6:.2f} GB"
    )


def main() -> None:
    parser = corpora.parser(__doc__)
    parser.add_argument("--cost", type=int, metavar="N", help="instead, time N training examples")
    parser.add_argument("--tree", action="store_true", help="with --cost: 81 random labels")
    parser.add_argument("--labels", type=int, default=0, help="with --cost: so many, at random")
    parser.add_argument("--each", type=int, default=1, help="with --labels: so many an example")
    arguments = parser.parse_args()
    embedder = corpora.embedder(arguments)
    gold, test = corpora.valueeval(arguments.data)
    if arguments.cost:
        labels = {"tree": arguments.tree, "labels": arguments.labels, "each": arguments.each}
        cost(gold, arguments.cost, embedder, **labels)
        return
    compare("ValueEval", gold, test, embedder)
    for seed in range(3):
        few = gold.take(random.Random(seed).sample(range(len(gold.examples)), 200))
        compare(f"ValueEval from 200 examples, draw {seed + 1}", few, test, embedder)
    defined = corpora.valueeval_question(arguments.data, test.question)
    cold_start(replace(test, question=defined), embedder)
    back_off(*corpora.cebab_stars(arguments.data), embedder)
    compare("SEntFiN", *corpora.sentfin(arguments.data), embedder)
    multilingual = embeddings.load(default=embeddings.MULTILINGUAL_MODEL)
    compare("BRIGHTER Afrikaans", *corpora.brighter(arguments.data, "afr"), multilingual)
    compare("BRIGHTER Romanian", *corpora.brighter(arguments.data, "ron"), multilingual)


if __name__ == "__main__":
    main()
