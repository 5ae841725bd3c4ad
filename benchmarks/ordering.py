"""What labelling uncertain and novel items first saves against labelling in random order."""

import random

import numpy as np

from benchmarks import corpora
from benchmarks.corpora import Corpus
from classifier.learn.embeddings import Embedder
from classifier.learn.scores import score

SIZES = (100, 200, 350, 500, 750, 1000)
POOL, TEST = 3_000, 1_500


def simulate(
    pool: Corpus, test: Corpus, embedder: Embedder | None, *, ordered: bool
) -> list[float]:
    """The score on the test part at each of SIZES. The pool is in random order to begin with."""
    order, figures = list(range(len(pool.examples))), []
    for size in SIZES:
        model = pool.take(order[:size]).train(embedder).model
        given = [prediction.answer for prediction in model.predict(test.examples, embedder)]
        scores = score(pool.question, test.answers, given)
        figures.append(scores["f" if pool.question.multiple else "accuracy"])
        if ordered and size != SIZES[-1]:
            rest = order[size:]
            priorities = [p.priority for p in model.predict(pool.take(rest).examples, embedder)]
            order[size:] = [rest[place] for place in np.argsort(priorities)[::-1]]
    return figures


def main() -> None:
    parser = corpora.parser(__doc__)
    parser.add_argument("--runs", type=int, default=1)
    arguments = parser.parse_args()
    embedder = corpora.embedder(arguments)
    print(f"{'Items labelled':<30}", *(f"{size:>6}" for size in SIZES))
    for name, load in (("SEntFiN accuracy", corpora.sentfin), ("ValueEval F", corpora.valueeval)):
        gold, test = load(arguments.data)
        test = test.take(random.Random(0).sample(range(len(test.examples)), TEST))
        draws = [random.Random(seed) for seed in range(arguments.runs)]
        pools = [gold.take(draw.sample(range(len(gold.examples)), POOL)) for draw in draws]
        curves = []
        for order in ("random", "ordered"):
            runs = [simulate(pool, test, embedder, ordered=order == "ordered") for pool in pools]
            curves.append(np.mean(runs, axis=0))
            print(f"{name + ', ' + order:<30}", *(f"{f:6.3f}" for f in curves[-1]), flush=True)
        goal, ordered = curves[0][-1], np.maximum.accumulate(curves[1])
        if ordered[-1] < goal:
            print(f"  Ordering saves nothing by {SIZES[-1]} items.")
        else:
            needed = np.interp(goal, ordered, SIZES)
            print(f"  {needed:.0f} ordered items do as well as {SIZES[-1]} random ones.")


if __name__ == "__main__":
    main()
