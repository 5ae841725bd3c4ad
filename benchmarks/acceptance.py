"""How much labelling it saves to accept a model's surest labels, and whether the promise holds.

The corpus is SEntFiN, whose published labels stand for people's answers. People label a random
blind sample, and the project's model learns from it and is calibrated on its held-out predictions.
Each draw takes another sample and trains again. The error is then counted on the accepted items.

    python -m benchmarks.acceptance DATA
"""

from collections import defaultdict
from typing import NamedTuple

import numpy as np

from benchmarks import corpora
from classifier.acceptance.bounds import Checked, Cut, find_cuts
from classifier.learn.embeddings import Embedder
from reliability.stats.arrays import Floats, Ints, Mask

ERROR = 0.05


class Labelled(NamedTuple):
    """What a model made of every item, none of which it had learnt from."""

    confidence: Floats
    wrong: Mask


def label_corpus(corpus: corpora.Corpus, blind: Mask, embedder: Embedder | None) -> Labelled:
    """Train on the blind items, which get held-out predictions, and predict the others."""
    sample, rest = np.flatnonzero(blind), np.flatnonzero(~blind)
    trained = corpus.take(sample).train(embedder)
    made = [*trained.held_out, *trained.model.predict(corpus.take(rest).examples, embedder)]
    in_order = [made[place] for place in np.argsort(np.r_[sample, rest])]
    wrong = [one.answer != gold for one, gold in zip(in_order, corpus.answers, strict=True)]
    return Labelled(np.array([one.confidence for one in in_order], float), np.array(wrong))


def try_cuts(model: Labelled, text: Ints, blind: Mask, fresh: Mask) -> list[tuple[Cut, int]]:
    """Return each cut of the curve, with how many of its fresh labels are in fact wrong."""
    weight = np.ones(blind.sum())
    checked = Checked(
        model.confidence[blind], model.wrong[blind].astype(float), weight, text[blind]
    )
    return [
        (cut, int(model.wrong[fresh & (model.confidence >= cut.threshold)].sum()))
        for cut in find_cuts(checked, model.confidence[fresh], text[fresh])
    ]


def outcomes(tried: list[tuple[Cut, int]], items: int) -> dict[str, float]:
    """Return what came of asking for 5% error, and whether each promise was kept."""
    found = {"every bound held": float(all(wrong <= c.bound * c.accepted for c, wrong in tried))}
    aims = {
        "corpus": lambda cut: cut.bound * cut.accepted / items,
        "accepted": lambda cut: cut.bound,
        "accepted, with no bound": lambda cut: cut.error,
    }
    for aim, promised in aims.items():
        within = [(cut.accepted, wrong) for cut, wrong in tried if promised(cut) <= ERROR]
        accepted, wrong = within[-1] if within else (0, 0)
        error = wrong / (items if aim == "corpus" else max(accepted, 1))
        found |= {
            f"5% of the {aim}: saved": accepted / items,
            f"5% of the {aim}: error": error,
            f"5% of the {aim}: held": float(error <= ERROR),
        }
    return found


def show(title: str, draws: list[dict[str, float]]) -> None:
    print(f"\n{title} ({len(draws):,} draws): mean, lowest, highest")
    by_name = defaultdict(list)
    for draw in draws:
        for name, figure in draw.items():
            by_name[name].append(figure)
    for name, figures in by_name.items():
        print(f"  {name:45}{np.mean(figures):8.1%}{min(figures):8.1%}{max(figures):8.1%}")


def main() -> None:
    parser = corpora.parser(__doc__)
    parser.add_argument("--draws", type=int, default=10, help="each trains a model")
    parser.add_argument("--share", type=float, default=0.2, help="the blind share")
    arguments = parser.parse_args()
    first, second = corpora.sentfin(arguments.data)
    corpus = corpora.Corpus(
        first.question, first.examples + second.examples, first.answers + second.answers
    )
    embedder, random = corpora.embedder(arguments), np.random.default_rng(0)
    # A headline's targets share a draw, as copies of a text do in a project.
    text = np.unique([one.text for one in corpus.examples], return_inverse=True)[1]

    def draw(share: float) -> Mask:
        return (random.random(text.max() + 1) < share)[text]

    trained, redrawn = [], defaultdict(list)
    for _ in range(arguments.draws):
        blind = draw(arguments.share)
        model = label_corpus(corpus, blind, embedder)
        figures = outcomes(try_cuts(model, text, blind, ~blind), text.size)
        trained.append({"the model alone is right": 1 - model.wrong[~blind].mean()} | figures)
        # The same model, as an outside one for a corpus of the items that it did not learn from.
        for share in (0.02, 0.05, 0.2):
            for _ in range(1_000 // arguments.draws):
                sample = draw(share)
                tried = try_cuts(model, text, sample & ~blind, ~sample & ~blind)
                redrawn[share].append(outcomes(tried, int((~blind).sum())))
    show(f"{text.size:,} items, {arguments.share:.0%} blind, the project's own model", trained)
    for share, draws in redrawn.items():
        show(f"An outside model, {share:.0%} blind", draws)


if __name__ == "__main__":
    main()
